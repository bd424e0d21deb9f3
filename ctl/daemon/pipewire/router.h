/* SPDX-License-Identifier: MIT */
/* velourd's side of velour-router: keeps one running, and gives it its assignments. */
#pragma once

#include "ctl/common/timer.h"
#include "ctl/daemon/child.h"
#include "ctl/daemon/context.h"
#include "ctl/graph/assignments.h"
#include "ctl/graph/registry.h"

struct router {
	struct registry *registry;
	uint32_t client; /* its id, if it is still there */
	uint64_t generation, fingerprint;
	struct child starting;
	struct timer pause, check;
	pid_t checked_pid;
	uint64_t cpu_nsec; /* when it was last woken */
	bool probe_again;
	struct fault failure; /* why none can be started, or empty */
};

int router_init(struct router *router, struct registry *registry, const struct context *context);
void router_free(struct router *router);

/* To be called for each new object in the graph. */
void router_notice(struct router *router, struct object *object);

/* Returns whether the router has carried these out. Their generation and cookie are set here. */
bool router_assign(struct router *router, struct assignments *assignments);
/* Lets it end, as soon as it has no links left to look after. */
void router_dismiss(struct router *router);
