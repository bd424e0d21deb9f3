/* SPDX-License-Identifier: MIT */
/* The policy for streams: which go through an instance, and which around it. */
#pragma once

#include "ctl/router/bindings.h"

void plan_streams(struct plan *plan, struct graph *graph, const struct bindings *bindings);
