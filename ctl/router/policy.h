/* SPDX-License-Identifier: MIT */
/* The whole routing policy: a graph goes in, and a plan comes out. */
#pragma once

#include "ctl/router/plan.h"

/* Also brings the router's memory, which the graph's nodes hold, up to date. */
void plan_make(struct plan *plan, struct graph *graph, const struct assignments *assignments,
               uint64_t now_usec);
