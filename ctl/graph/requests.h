/* SPDX-License-Identifier: MIT */
/* Changes to PipeWire's graph. Each leaves the registry busy until the server has dealt with it. */
#pragma once

#include "ctl/graph/registry.h"

void registry_set_props(struct registry *registry, const struct node *node,
                        const struct spa_pod *props);
/* As a mixer does it: on the sink's route if it has one. */
void registry_set_volume(struct registry *registry, const struct node *sink,
                         const struct spa_pod *props);
/* Sets the controls of a Velour's sink that are not NAN, and its files unless that is NULL. */
void registry_set_controls(struct registry *registry, const struct node *sink,
                           const float values[VELOUR_N_PARAMS], const struct velour_files *files);
void registry_set_metadata(struct registry *registry, enum store store, uint32_t subject,
                           const char *key, const char *type, const char *value);
/* The link outlives this process. */
void registry_link(struct registry *registry, const struct port *output, const struct port *input,
                   const char *path);
/* A client that has frozen holds up neither of these two. */
void registry_suspend(struct registry *registry, const struct node *node);
/* Makes the client's process run for a moment, if it can. */
void registry_wake(struct registry *registry, struct object *client);
/* A node with one input that leads nowhere, and that no policy knows. It goes with the proxy. */
struct pw_proxy *registry_add_silent_node(struct registry *registry, const char *name);
void registry_unlink(struct registry *registry, const struct link *link);
