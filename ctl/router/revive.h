/* SPDX-License-Identifier: MIT */
/* Brings back a velourd that is dead or stalled, while sound is being held back for it. */
#pragma once

#include "ctl/common/timer.h"
#include "ctl/graph/registry.h"

struct reviver {
	struct registry *registry;
	char *program; /* velourd's path */
	struct timer timer;
	uint32_t client;   /* velourd's id, if it is still there */
	uint64_t cpu_nsec; /* of velourd, when it was last woken */
	unsigned silences; /* how often in a row it has not woken */
};

int reviver_init(struct reviver *reviver, sd_event *loop, struct registry *registry, char *program);
/* To be called for each new object in the graph. */
void reviver_notice(struct reviver *reviver, const struct object *object);
void reviver_update(struct reviver *reviver, bool is_needed);
