/* SPDX-License-Identifier: MIT */
/* The policy for streams: which go through an instance, and which around it. */
#pragma once

#include "ctl/router/bindings.h"

/* Takes note of where the session manager has linked each stream. */
void streams_observe(struct plan *plan, struct graph *graph);

void plan_streams(struct plan *plan, struct graph *graph, const struct bindings *bindings);
