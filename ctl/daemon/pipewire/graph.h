/* SPDX-License-Identifier: MIT */
/* A live copy of the parts of PipeWire's graph that matter to playback. */
#pragma once

#include <pipewire/pipewire.h>

#include <pipewire/extensions/metadata.h>

#include "ctl/daemon/pipewire/keepsake.h"
#include "ctl/daemon/pipewire/pods.h"

#define KEY_DEFAULT_SINK "default.audio.sink"
#define KEY_CONFIGURED_SINK "default.configured.audio.sink"
#define KEY_TARGET_NODE "target.node"
#define KEY_TARGET_OBJECT "target.object"
#define KEY_SMART "filter.smart"
#define KEY_SMART_DISABLED "filter.smart.disabled"

enum kind {
	KIND_SINK,
	KIND_STREAM, /* a playing app, or a filter's output */
	KIND_METERS,
	KIND_CARD,
	KIND_LINK,
	KIND_DEFAULTS, /* the metadata "default", which the session manager makes */
	KIND_FILTERS,  /* the metadata "filters", made only by one that has smart filters */
	KIND_SETTINGS,
};

struct object {
	struct spa_list link;
	struct graph *graph;
	uint32_t id;
	enum kind kind;
	struct pw_proxy *proxy;
	struct spa_hook listener;
	struct pw_properties *props;

	/* Nodes */
	enum pw_node_state state;
	struct volume volume;
	struct controls controls;
	uint32_t rate;
	unsigned reports; /* how many Props it has sent */
	char target_node[NAME_BYTES], target_object[NAME_BYTES];
	bool smart_disabled, had_own_target;
	struct keepsake keepsake;

	/* Cards */
	struct route *routes;
	uint32_t n_routes;

	/* Links */
	uint32_t from, to;
	bool established;
};

struct graph {
	const struct host_context *context;
	struct pw_core *core;
	struct pw_registry *registry;
	struct spa_hook core_listener, registry_listener;
	struct spa_list objects;
	uint32_t cookie; /* differs for each run of the server */
	int awaited;     /* the last sync's number */
	bool busy, known, lost;

	char default_sink[NAME_BYTES], configured_sink[NAME_BYTES];
	uint32_t clock_rate, forced_rate;
};

#define graph_for_each(object, graph, wanted)                                                      \
	spa_list_for_each(object, &(graph)->objects, link)                                         \
		if ((object)->kind == (wanted))

int graph_connect(struct graph *graph, struct pw_context *pipewire,
                  const struct host_context *context);
void graph_disconnect(struct graph *graph);

/* Makes the graph busy until the server has dealt with all that was sent. */
void graph_sync(struct graph *graph);

/*
 * PipeWire tells no one else of a change to metadata that comes while some client is binding it.
 * If that client quits midway, this lasts until the session manager restarts.
 */
void graph_reread_defaults(struct graph *graph);

/* Each of these takes NULL for an object, and gives NULL if there is no answer. */
const char *object_get(const struct object *object, const char *key);
const char *node_name(const struct object *node);
struct object *graph_first(const struct graph *graph, enum kind kind);
struct object *graph_find(const struct graph *graph, uint32_t id);
struct object *graph_sink_named(const struct graph *graph, const char *name);
/* The sink that a stream is linked to. */
struct object *stream_peer(const struct object *stream);
/* Whether it has links, all of which are ready to carry sound. */
bool stream_established(const struct object *stream);
/* A sink's card, and the route that the card has given it. */
struct object *sink_card(const struct object *sink);
const struct route *sink_route(const struct object *sink);

bool object_is(const struct object *object, const char *key);

/* A NULL value removes the key, and a NULL key all of the subject's keys. */
void metadata_set(struct graph *graph, enum kind store, uint32_t subject, const char *key,
                  const char *type, const char *value);

/* A string member of a JSON object, or "". The object may be NULL. */
void json_member(const char *object, const char *wanted, char text[NAME_BYTES]);

/* For graph.c: starts following a store of metadata. */
void metadata_listen(struct object *store);
