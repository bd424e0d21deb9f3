/* SPDX-License-Identifier: MIT */
/* The policy for instances: each is linked to its device, and offered to the session manager. */
#pragma once

#include "ctl/router/plan.h"

/* A device, and the Velour that it has been assigned. */
struct binding {
	struct node *device;
	struct node *entry; /* see device_entry() */
	struct node *sink;  /* NULL if there is none, or none that fits */
	bool usable;        /* sound that goes into the sink reaches the device */
	bool smart;         /* the session manager sends streams into the sink by itself */
	bool outdated;      /* the sink has the settings of a route that the device has left */
	bool holding;       /* no sound may reach the device until it has a sink that is right */
	bool relinking;     /* the session manager is about to link its streams anew */
};

struct bindings {
	struct binding *list;
	size_t count;
	const struct assignments *assignments;
	const struct node *share; /* see graph_screen_share() */
};

void bindings_find(struct bindings *bindings, struct plan *plan, struct graph *graph,
                   const struct assignments *assignments);
void bindings_free(struct bindings *bindings);

/* Each gives NULL if there is none. */
const struct binding *binding_at_entry(const struct bindings *bindings, const struct node *entry);
const struct binding *binding_of_sink(const struct bindings *bindings, const struct node *sink);

void plan_instances(struct plan *plan, struct graph *graph, const struct bindings *bindings);
