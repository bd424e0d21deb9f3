/* SPDX-License-Identifier: MIT */
/*
 * A copy of the parts of PipeWire's graph that matter to playback. It is plain data: registry.h
 * keeps it in step with a server, and a test can build one by hand.
 */
#pragma once

#include <pipewire/pipewire.h>

#include "base/fault.h"
#include "ctl/common/names.h"
#include "dsp/params.h"

#define MAX_PORTS 64
#define POSITION_BYTES 8
#define PREFIX_BYTES 64

/* Properties of an instance's two nodes, which velourd writes into its config. */
#define KEY_DEVICE "velour.device" /* the node.name of the device that it was made for */
#define KEY_ROUTE "velour.route"   /* the route that the device was set to, or empty */
#define KEY_SPEC "velour.spec"     /* differs for each config, layout, route and installation */
/* The device.api of the card that velourd makes for its instances. */
#define OWN_CARD_API "velour.instances"
/* Which of its card's outputs a sink is. */
#define KEY_CARD_DEVICE "card.profile.device"
/* The object.path of a link that the router has made. */
#define HAND_LINK_PATH "velour:link"

enum object_kind {
	OBJECT_NODE,
	OBJECT_PORT,
	OBJECT_LINK,
	OBJECT_CARD,
	OBJECT_CLIENT,
	OBJECT_STORE,
};

/* The metadata objects. Only a session manager that has smart filters makes "filters". */
enum store {
	STORE_DEFAULT,
	STORE_FILTERS,
	STORE_SETTINGS,
	N_STORES,
};

/* The first member of each of the structs below. */
struct object {
	enum object_kind kind;
	uint32_t id;
	uint64_t serial;             /* unlike the id, never used again */
	struct pw_properties *props; /* NULL for ports and links */
	struct pw_proxy *proxy;      /* NULL unless it is bound */
	struct spa_hook listener;
	struct graph *graph;
};

/* The audio.channel of each of a node's ports in one direction. Names may repeat. */
struct channel_map {
	uint32_t count;
	char name[MAX_PORTS][POSITION_BYTES];
};

/* As mixers set it. */
struct volume {
	uint32_t count;
	float gain[MAX_PORTS];
	bool muted;
};

enum node_role {
	NODE_OTHER,
	NODE_SINK,
	NODE_HIDDEN_SINK, /* part of a device, which apps are not meant to play to */
	NODE_PLAYBACK,
	NODE_CAPTURE,
};

/* Velour's controls, as a sink reports them. */
struct controls {
	char prefix[PREFIX_BYTES]; /* "velour:", or what the config calls the plugin */
	struct sound sound;
	struct fault problem; /* why it plays without one of its files; or empty */
	uint32_t rate;        /* that it is tuned for; 0 if it doesn't say */
};

/* Where the session manager has last linked a stream. The router keeps this up to date. */
struct session_target {
	uint64_t sink;            /* its serial; 0 until one is known */
	char device[NAME_BYTES];  /* if that sink is an instance, the device that it is for */
	uint64_t link;            /* the serial of the newest link seen */
	struct channel_map ports; /* of that sink; none if they were not seen */
	uint64_t expected;        /* what session_expected_sink() gave when that link came */
	bool detached;            /* those links are gone, so the stream's links are up to us */
	bool was_detached;        /* now or earlier */
	uint64_t recorded;        /* at the last plan, `sink` if it was detached, or else 0 */
	uint64_t reread_for;      /* the last `sink` for which the metadata was read again */
	uint64_t awaited_since_usec, lost_since_usec, due_since_usec, unexplained_since_usec;
	uint64_t cut_early_usec;   /* when a link was cut that it may take for a failure */
	const char *logged_reason; /* of the last decision, with its target's serial */
	uint64_t logged_target;
};

struct node {
	struct object object;
	struct spa_list in_graph, in_sinks, in_grouped, in_fed, in_touched;
	bool described; /* all of its properties have arrived */
	enum node_role role;
	const char *name;  /* never NULL */
	const char *group; /* node.link-group, which the nodes of one filter share; or NULL */
	enum pw_node_state state;
	struct spa_list ports[2]; /* audio ports in order, by enum spa_direction */
	struct spa_list links[2];
	struct pw_properties *metadata[N_STORES];
	uint64_t visit; /* for walks along links */

	bool takes_encoded; /* a sink that offers passthrough */
	bool volume_known, volume_changed;
	struct volume channels;
	uint32_t rate;
	struct controls *controls; /* NULL unless it is a Velour's sink */

	/* velourd's memory of an instance */
	uint64_t retired_usec; /* when it was replaced */
	uint64_t vacated_usec; /* when its last stream left after that; 0 if it had none */
	/* Its CPU time when a write went out that it has yet to answer. */
	uint64_t written_cpu_nsec;

	/* The router's memory */
	struct session_target session;
	uint64_t uncovered_since_usec;    /* a device that is waiting for its instance */
	uint64_t arrived_usec;            /* when a sink was first seen */
	uint64_t picked_usec;             /* an instance that the user has picked as the default */
	uint64_t cpu_nsec, progress_usec; /* its process's CPU time, and when that last moved */
	bool stalled;                     /* a stream whose program has stopped */
	uint64_t parking_since_usec, left_out_since_usec;
	uint64_t woken_usec;    /* when that process was last asked for a sign of life */
	uint64_t waiting_links; /* a hash of those that may wait for an instance */
	bool is_watched;        /* an instance that has yet to show a sign of life */
	uint64_t tapped_sink;   /* for a screen share's recorder, the instance that it had taken */
	uint64_t unlinked_since_usec;
	unsigned prompts;
	unsigned idle_plans; /* since it was last touched */
};

struct port {
	struct object object;
	struct spa_list in_node;
	struct node *node;
	enum spa_direction direction;
	uint32_t number;
	char position[POSITION_BYTES];
	uint64_t session_ports; /* a bit for each port of the session target that it was given */
};

struct link {
	struct object object;
	/* Each by enum spa_direction. A port is NULL if it carries no plain audio. */
	struct spa_list in_node[2];
	struct node *node[2];
	struct port *port[2];
	uint32_t client; /* its owner; 0 for a link that lingers */
	bool by_hand;    /* the router made it */
	bool accepted;   /* the session manager made it, and has seen that it works */
	enum pw_link_state state;
	uint64_t seen_usec;
};

/* The output that a card has selected for one of its nodes: speakers, headphones. */
struct route {
	int32_t index, device;
	struct volume volume; /* with no channels if it has none */
	char name[NAME_BYTES], description[NAME_BYTES];
};

struct card {
	struct object object;
	struct route *routes;
	uint32_t n_routes;
	bool has_answered; /* set with each route that is read, for its reader to clear */
	/* A bit for each card.profile.device that has a route, and for each with one available. */
	uint64_t sockets, plugged;
};

static inline uint64_t card_device_bit(int32_t device)
{
	return device >= 0 && device < 64 ? UINT64_C(1) << device : 0;
}

struct graph {
	struct pw_array objects; /* pointers, by id */
	struct spa_list nodes, sinks, grouped;
	struct spa_list fed;     /* nodes that something is linked into */
	struct spa_list touched; /* nodes that a change may bear on, until node_settle() */
	struct object *stores[N_STORES];
	struct pw_properties *metadata[N_STORES]; /* of the core */
	uint32_t cookie;                          /* differs for each run of the server */
	uint32_t quantum_limit;
	char version[NAME_BYTES]; /* the server's */
	uint64_t visits;

	/* The router's memory */
	uint64_t bindings_fingerprint;
	uint64_t next_default; /* the serial of a new device that is about to become it; or 0 */
	bool session_is_busy;  /* so it may not yet have read the server's news */
};

#define graph_for_each_node(node, graph) spa_list_for_each(node, &(graph)->nodes, in_graph)
#define graph_for_each_sink(sink, graph) spa_list_for_each(sink, &(graph)->sinks, in_sinks)
#define graph_for_each_grouped(node, graph) spa_list_for_each(node, &(graph)->grouped, in_grouped)
#define graph_for_each_fed(node, graph) spa_list_for_each(node, &(graph)->fed, in_fed)
#define graph_for_each_touched(node, next, graph)                                                  \
	spa_list_for_each_safe(node, next, &(graph)->touched, in_touched)
#define node_for_each_port(port, node, side) spa_list_for_each(port, &(node)->ports[side], in_node)
#define node_for_each_link(link, node, side)                                                       \
	spa_list_for_each(link, &(node)->links[side], in_node[side])

void graph_init(struct graph *graph);
void graph_clear(struct graph *graph);

/* Takes a global, with the properties that the registry gives. NULL if it is of no interest. */
struct object *graph_add(struct graph *graph, uint32_t id, const char *type,
                         const struct spa_dict *props);
void graph_remove(struct graph *graph, uint32_t id);
/* Takes a node's own properties, of which the registry gives only a few. */
void node_describe(struct node *node, const struct spa_dict *props);
void node_set_state(struct node *node, enum pw_node_state state);
void link_set_state(struct link *link, enum pw_link_state state);
/* Marks a change that may bear on every node, or on one. */
void graph_touch(struct graph *graph);
void node_touch(struct node *node);
void node_settle(struct node *node);
/* A NULL value removes the key, and a NULL key all of the subject's keys. */
void graph_set_metadata(struct graph *graph, enum store store, uint32_t subject, const char *key,
                        const char *value);
void graph_clear_metadata(struct graph *graph, enum store store);

/* These give NULL, false or 0 if there is no answer. */
struct object *graph_find(const struct graph *graph, uint32_t id, enum object_kind kind);
struct node *graph_sink_named(const struct graph *graph, const char *name);
struct node *graph_sink_by_serial(const struct graph *graph, uint64_t serial);
const char *graph_metadata(const struct graph *graph, enum store store, const char *key);
const char *node_metadata(const struct node *node, enum store store, const char *key);
const char *node_get(const struct node *node, const char *key);
bool node_flag(const struct node *node, const char *key);
struct object *node_client(const struct node *node);
/* A property of the node, or else of its client. */
const char *node_or_client_get(const struct node *node, const char *key);
pid_t client_pid(const struct object *client);
pid_t node_pid(const struct node *node);
/* Whether it is the one that a velourd serves for its instances. sink_card() leaves that out. */
bool card_is_own(const struct object *card);
struct card *sink_card(const struct node *sink);
const struct route *sink_route(const struct node *sink);
/* What mixers show. A card may have applied its route's volume without telling the node. */
const struct volume *sink_volume(const struct node *sink);
/* Whether its card says that nothing is plugged into any of its sockets. */
bool sink_is_unplugged(const struct node *sink);
/* The client that keeps the defaults. */
struct object *graph_session_manager(const struct graph *graph);
bool graph_server_is_before(const struct graph *graph, const char *version);

void node_channel_map(const struct node *node, enum spa_direction side,
                      struct channel_map *positions);
uint32_t node_count_ports(const struct node *node, enum spa_direction side);
struct port *node_port_at(const struct node *node, enum spa_direction side, uint32_t index);
/* Its place among its node's ports of the same direction. */
uint32_t port_index(const struct port *port);
/* Whether the session manager made it, rather than a patchbay, a JACK client or the router. */
bool link_by_session(const struct link *link);
