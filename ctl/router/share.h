/* SPDX-License-Identifier: MIT */
/*
 * A chat app that shares the desktop's sound takes every stream that is linked to the device, but
 * for its own. If that is an instance's output, the callers hear themselves. So apps go around
 * Velour during a share, unless that would be louder. Then the share gets the apps from here.
 */
#pragma once

#include "ctl/router/bindings.h"

void plan_share(struct plan *plan, struct graph *graph, const struct bindings *bindings);
