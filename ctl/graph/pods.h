/* SPDX-License-Identifier: MIT */
/* Reads and builds the params of nodes and cards. */
#pragma once

#include <spa/pod/builder.h>

#include "ctl/graph/graph.h"

/* A node sends its Props in several parts, so these change only what the part mentions. */
void pod_read_volume(const struct spa_pod *props, struct node *node);
void pod_read_controls(const struct spa_pod *props, struct node *node);

/* False unless it is an output's route. */
bool pod_read_route(const struct spa_pod *param, struct route *route);

struct spa_pod *pod_switch(struct spa_pod_builder *builder, const char *name, bool on);
/* Also unmutes. */
struct spa_pod *pod_full_volume(struct spa_pod_builder *builder, uint32_t channels);
