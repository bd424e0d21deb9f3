/* SPDX-License-Identifier: MIT */
/*
 * What the routing policy decides. Making a plan sends nothing, so a test can make one for any
 * graph. docs/routing.md has the rules, and docs/controller.md the design.
 */
#pragma once

#include "ctl/graph/assignments.h"
#include "ctl/graph/graph.h"

/* A time in the router's memory for a wait that is over. 0 means that none has begun. */
#define LONG_AGO_USEC 1

enum action_kind {
	ACTION_UNLINK,
	ACTION_LINK,
	ACTION_METADATA,
	ACTION_FULL_VOLUME,
	ACTION_SUSPEND,
	ACTION_REREAD,
};

struct action {
	enum action_kind kind;
	const char *reason;
	const struct link *link;           /* ACTION_UNLINK */
	const struct port *output, *input; /* ACTION_LINK */
	bool marked;                       /* as the router's to look after */
	const struct node *node;           /* the others; NULL for the core's metadata */
	enum store store;
	const char *key, *type;
	char *value;
};

struct plan {
	struct action *actions; /* in the order in which they are to be sent */
	size_t count, room;
	uint64_t now_usec;
	uint64_t wake_usec; /* when to plan again even if nothing happens; 0 for never */
	unsigned timers;    /* how many waits that stands for */
	bool waiting;       /* something is not yet as assigned */
	bool needs_service; /* sound is being held back until velourd has acted */
	bool needs_parking; /* see parking.h */
	bool retargeted;    /* what targets.h records has changed */
	bool prompted;
};

void plan_free(struct plan *plan);
