/* SPDX-License-Identifier: MIT */
/* A connection to PipeWire that keeps a graph in step with the server. It holds no policy. */
#pragma once

#include <systemd/sd-event.h>

#include "ctl/graph/graph.h"

struct registry_events {
	/* Called once the server's news has been taken in, and when the connection is lost. */
	void (*changed)(void *data);
	/* Each of these may be NULL. */
	void (*added)(void *data, struct object *object);
	void (*lost)(void *data); /* while the graph still shows what there was */
	void (*meters)(void *data, const struct node *node, const struct spa_pod *props);
	bool follows_devices; /* reads their volumes too */
};

struct registry {
	struct graph graph;
	const struct registry_events *events;
	void *data;
	struct pw_loop *loop;
	struct pw_context *context;
	sd_event_source *source;
	struct pw_core *core; /* NULL without a connection */
	struct pw_registry *proxy;
	struct spa_hook core_listener, listener;
	int last_sync, last_request;
	bool known;      /* the graph has been read in full */
	bool busy;       /* answers are on their way, so the graph may lack details */
	bool requesting; /* it doesn't yet show what we have asked for */
	bool lost;
};

int registry_init(struct registry *registry, sd_event *loop, const struct registry_events *events,
                  void *data);
void registry_free(struct registry *registry);

/* Does nothing if there is a connection. */
int registry_connect(struct registry *registry, const char *client_name);

/* For a link's state, or a client's properties. It takes NULL, and an object that is bound. */
void registry_bind(struct registry *registry, struct object *object);
/* Reads a metadata store anew. */
void registry_reread(struct registry *registry, enum store store);

/* Requests. Each leaves the registry busy until the server has dealt with it. */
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
