/* SPDX-License-Identifier: MIT */
/*
 * An instance waits for its slowest input, so a stalled app has to leave it. But if a running
 * stream loses its last link, the server completes no other link until that stream's client has
 * answered. So the app is first linked to a silent node of the router's, which no mixer lists.
 */
#pragma once

#include "ctl/router/plan.h"

#define PARKING_NAME "velour-router.stopped-apps"

bool node_is_parking(const struct node *node);
/* Whether the stream's links have to stay as they are until it is linked to that node. */
bool parking_is_pending(struct plan *plan, struct node *stream);
/* Returns whether any stream is pending. */
bool plan_parking(struct plan *plan, struct graph *graph);
