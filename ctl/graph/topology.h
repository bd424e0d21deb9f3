/* SPDX-License-Identifier: MIT */
/* What the nodes of a graph are to a listener, and where their sound ends up. */
#pragma once

#include "ctl/graph/graph.h"
#include "settings/apps.h"

#define KEY_DEFAULT_SINK "default.audio.sink"
#define KEY_CONFIGURED_SINK "default.configured.audio.sink"
#define KEY_TARGET_NODE "target.node"
#define KEY_SMART "filter.smart"
#define KEY_SMART_TARGET "filter.smart.target"
#define KEY_SMART_DISABLED "filter.smart.disabled"

/* The sink of an instance that velourd has started. */
bool sink_is_instance(const struct node *sink);
/* That, or the sink of a Velour that the user runs from a config of their own. */
bool sink_is_velour(const struct node *sink);
/* An output that sound leaves the computer by, as opposed to a filter on the way to one. */
bool sink_is_device(const struct node *sink);
/* Another program's smart filter, which the session manager puts in front of a device. */
bool sink_is_foreign_smart(const struct node *sink);
/* The name of the effects program that owns this sink and makes its own links, or NULL. */
const char *sink_effects_program(const struct node *sink);
/* An empty socket. The default is taken to be in use, since cards can be wrong about that. */
bool sink_is_vacant(const struct node *sink);
/* Without a pick, the session manager makes the highest the default. */
int32_t sink_priority(const struct node *sink);
/* Whether anything but an instance's own nodes is linked into it. */
bool sink_is_fed(const struct node *sink);

bool node_is_jack(const struct node *node);
/* The first node of this role in a filter's group, or NULL. */
struct node *filter_member(const struct node *node, enum node_role role);
/* The first sink that a playback stream is linked to, or NULL. */
struct node *stream_sink(const struct node *stream);
/* The target that a stream's own properties name, or NULL. */
const char *stream_own_target(const struct node *stream);
/* The sink that a mixer has moved it to, or NULL. */
struct node *stream_chosen_sink(const struct node *stream);
/* Whether it can be moved to the sink with the ports that it has. */
bool stream_fits(const struct node *stream, const struct node *sink);
/* Whether the session manager would take this target for the sink. */
bool target_names(const char *target, const struct node *sink);

#define SHARE_REASON "a screen share takes the apps that play to the device"
/* The virtual microphone of a chat app that is sharing the desktop's sound, or NULL. */
struct node *graph_screen_share(const struct graph *graph);

bool stream_is_call(const struct node *stream);
/* Why a stream has to go straight to its device, in a few words; or NULL. */
const char *stream_bypass_reason(const struct node *stream, const struct app_rules *rules);
bool stream_is_excluded(const struct node *stream, const struct app_rules *rules);

/*
 * The sink that Velour plays into for a device: the device, or the first of the smart filters that
 * are bound to it. Those tune or protect speakers, so nothing may be boosted after them.
 */
struct node *device_entry(struct node *device);

/* The sink that one of the keys KEY_DEFAULT_SINK and KEY_CONFIGURED_SINK names, or NULL. */
struct node *graph_default_sink(const struct graph *graph, const char *key);

/* The device that this key's sink is, or leads to; or else the one of highest priority. */
struct node *graph_device_of_default(const struct graph *graph, const char *key);
/* That of the default which is in effect. */
struct node *graph_default_device(const struct graph *graph);

bool graph_has_combined_output(const struct graph *graph);

/* An instance is of no use without its server, but would not end by itself. */
void graph_kill_instances(const struct graph *graph);

/* A way from a node to a device. */
struct trace {
	struct node *device;
	const struct node *velour; /* the first Velour on the way, or NULL */
	const struct node *filter; /* the first other sink on the way, or NULL */
};

/* Follows links and filters from a node, and visits each device that it reaches. */
void graph_trace(struct node *from, void (*visit)(void *data, const struct trace *trace),
                 void *data);
/* The first device that a node reaches, which may be the node itself. */
struct trace graph_trace_first(struct node *from);
