/* SPDX-License-Identifier: MIT */
/* A connection to PipeWire that keeps a graph in step with the server. It holds no policy. */
#pragma once

#include <systemd/sd-event.h>

#include "ctl/graph/graph.h"

/* Of every interface that is used here, in the oldest PipeWire that is supported. */
#define REGISTRY_INTERFACE_VERSION 3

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
/* Keeps it busy until the server has dealt with all that has been sent. */
void registry_await_request(struct registry *registry);
