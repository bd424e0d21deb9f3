/* SPDX-License-Identifier: MIT */
/* Tells where the sound really goes, by following links through every filter on the way. */
#pragma once

#include "ctl/daemon/host.h"
#include "ctl/graph/graph.h"

/*
 * Completes the flow of each device in the view. One that has a Velour comes in as FLOW_IDLE, if
 * new apps would play through it, or else as FLOW_AROUND.
 */
void flow_complete(struct view *view, const struct graph *graph, const struct app_rules *rules);

int flow_each_app(const struct graph *graph, const struct app_rules *rules, app_visitor *visit,
                  void *data);
