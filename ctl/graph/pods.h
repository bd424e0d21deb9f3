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
/* Adds one of the routes that a card offers to its `sockets` and `plugged`. */
void pod_read_socket(const struct spa_pod *param, struct card *card);

struct spa_pod *pod_switch(struct spa_pod_builder *builder, const char *name, bool on);
struct spa_pod *pod_mono_input(struct spa_pod_builder *builder);
struct spa_pod *pod_volume(struct spa_pod_builder *builder, const struct volume *volume);
/* Gives the route these Props, for the session manager to save. */
struct spa_pod *pod_route(struct spa_pod_builder *builder, const struct route *route,
                          const struct spa_pod *props);

struct volume volume_full(uint32_t channels);
/* Of its loudest channel, to a tenth; 0 if it has none. */
float volume_db(const struct volume *volume);
bool volume_equal(const struct volume *a, const struct volume *b);
