/* SPDX-License-Identifier: MIT */
/*
 * An excluded stream gets the device as its target, in a form that leaves no trace in the outputs
 * that WirePlumber saves for apps:
 *
 * - by name, where WirePlumber saves only what is given by number;
 * - under target.node, which gives way to any target that the user sets or has saved;
 * - and taken back by clearing the whole subject, which WirePlumber doesn't take for a choice.
 *
 * keepsake.h deals with the app that has a saved output, which is unplugged.
 */
#include <ctype.h>

#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/routing.h"

bool stream_is_app(const struct object *stream)
{
	return !object_get(stream, PW_KEY_NODE_LINK_GROUP);
}

const char *stream_app_name(const struct object *stream)
{
	return or_else(object_get(stream, PW_KEY_APP_NAME), node_name(stream));
}

bool stream_excluded(const struct object *stream)
{
	const char *names[] = {
		object_get(stream, PW_KEY_APP_NAME),
		object_get(stream, PW_KEY_APP_PROCESS_BINARY),
		node_name(stream),
	};

	return app_excluded(stream->graph->context->state, names, N_ITEMS(names),
	                    same(object_get(stream, PW_KEY_MEDIA_ROLE), "Communication"));
}

static bool is_set(const char *target)
{
	return target && target[0] && !same(target, "-1");
}

static bool is_name(const char *target)
{
	return is_set(target) && !isdigit((unsigned char)target[0]);
}

/* The device that we have sent a stream to, or NULL. It is known again after a restart. */
static const char *diversion(const struct object *stream)
{
	if (stream->target_object[0])
		return is_name(stream->target_object) && stream->target_node[0]
		               ? stream->target_object
		               : NULL;
	return is_name(stream->target_node) ? stream->target_node : NULL;
}

/* Whether the app or the user has said where the stream goes. */
static bool has_own_target(const struct object *stream)
{
	if (stream->target_object[0] || stream->target_node[0])
		return !diversion(stream) && is_set(stream->target_object[0] ? stream->target_object
		                                                             : stream->target_node);
	return is_set(object_get(stream, PW_KEY_TARGET_OBJECT)) ||
	       is_set(object_get(stream, "node.target"));
}

static bool is_movable(const struct object *stream)
{
	return object_is(stream, PW_KEY_NODE_AUTOCONNECT) &&
	       !object_is(stream, PW_KEY_NODE_DONT_RECONNECT) &&
	       !object_is(stream, "node.dont-move");
}

static void divert(struct object *stream, const struct scene *scene)
{
	bool inside = stream_peer(stream) == scene->sink, own = has_own_target(stream);

	if (own && !inside) {
		stream->had_own_target = true;
		return;
	}
	/* The user has just taken their choice back, which WirePlumber's file is slow to show. */
	if (stream->had_own_target && !own)
		keepsake_forget(&stream->keepsake);
	stream->had_own_target = false;

	const char *saved = keepsake_output(stream);
	const struct object *preferred = graph_sink_named(scene->graph, saved);
	const char *device =
		node_name(preferred && preferred != scene->sink ? preferred : scene->device);

	/* WirePlumber is about to send a new stream to its saved output by itself. */
	if (same(diversion(stream), device) || (preferred && !inside && !diversion(stream)))
		return;
	metadata_set(scene->graph, KIND_DEFAULTS, stream->id, KEY_TARGET_NODE, NULL, device);
	if (saved[0] || stream->target_object[0])
		metadata_set(scene->graph, KIND_DEFAULTS, stream->id, KEY_TARGET_OBJECT, NULL,
		             device);
	if (saved[0])
		keepsake_start(stream);
}

static void undivert(struct object *stream, const struct scene *scene)
{
	if (!diversion(stream) || keepsake_pending(&stream->keepsake))
		return;
	metadata_set(scene->graph, KIND_DEFAULTS, stream->id, NULL, NULL, NULL);
	output_prompt(scene);
}

static bool is_linked(const struct object *stream, const struct object *sink)
{
	const struct object *link;

	graph_for_each(link, stream->graph, KIND_LINK)
		if (link->from == stream->id && link->to == sink->id && link->established)
			return true;
	return false;
}

/* WirePlumber 0.4 can lose track of a link in a move. The device would get the sound twice. */
static void cut_double_links(const struct object *stream, const struct scene *scene)
{
	const struct object *link, *wrong = stream_excluded(stream) ? scene->sink : scene->device;

	if (!is_linked(stream, scene->sink) || !is_linked(stream, scene->device))
		return;
	graph_for_each(link, scene->graph, KIND_LINK)
		if (link->from == stream->id && link->to == wrong->id)
			pw_registry_destroy(scene->graph->registry, link->id);
	graph_sync(scene->graph);
}

void apps_route(const struct scene *scene)
{
	struct object *stream;

	graph_for_each(stream, scene->graph, KIND_STREAM) {
		if (!stream_is_app(stream))
			continue;
		if (scene->sink && scene->device)
			cut_double_links(stream, scene);
		if (!stream_excluded(stream))
			undivert(stream, scene);
		else if (scene->device && scene->sink)
			divert(stream, scene);
	}
}

void apps_release(const struct scene *scene)
{
	struct object *stream;

	graph_for_each(stream, scene->graph, KIND_STREAM)
		if (stream_is_app(stream))
			undivert(stream, scene);
}

bool apps_have_keepsakes(const struct graph *graph)
{
	const struct object *stream;

	graph_for_each(stream, graph, KIND_STREAM)
		if (keepsake_pending(&stream->keepsake))
			return true;
	return false;
}

/* An app may reach Velour, or the default sink, through other filters. */
static bool is_in_place(const struct object *stream, const struct scene *scene)
{
	const struct object *peer = stream_peer(stream);

	if (!stream_established(stream))
		return false;
	if (stream_excluded(stream))
		return peer != scene->sink;
	if (scene->sink && output_captures(scene))
		return peer != scene->device && object_get(peer, PW_KEY_NODE_LINK_GROUP);
	return peer != scene->sink &&
	       (same(node_name(peer), scene->graph->default_sink) || object_is(peer, KEY_SMART));
}

bool apps_settled(const struct scene *scene)
{
	const struct graph *graph = scene->graph;
	const struct object *stream;

	if (graph_sink_named(graph, graph->configured_sink) &&
	    !same(graph->configured_sink, graph->default_sink) && !scene->smart)
		return false;
	graph_for_each(stream, graph, KIND_STREAM)
		if (stream_is_app(stream) && is_movable(stream) && !has_own_target(stream) &&
		    !is_in_place(stream, scene))
			return false;
	return true;
}
