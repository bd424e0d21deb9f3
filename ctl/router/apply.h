/* SPDX-License-Identifier: MIT */
/* Sends a plan to the server, with a line in the debug log for each step. */
#pragma once

#include "ctl/graph/registry.h"
#include "ctl/router/plan.h"

void plan_apply(const struct plan *plan, struct registry *registry);

/* The same for equal plans, so that one that keeps failing can be told. */
uint64_t plan_fingerprint(const struct plan *plan);
