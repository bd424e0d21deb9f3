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
	/* WirePlumber looks at its links again only when some target changes. */
	if (scene->output) {
		metadata_set(scene->graph, KIND_DEFAULTS, scene->output->id, KEY_TARGET_NODE, NULL,
		             "-1");
		metadata_set(scene->graph, KIND_DEFAULTS, scene->output->id, KEY_TARGET_NODE, NULL,
		             NULL);
	}
}

void apps_route(const struct scene *scene)
{
	struct object *stream;

	graph_for_each(stream, scene->graph, KIND_STREAM) {
		if (!stream_is_app(stream))
			continue;
		if (!stream_excluded(stream))
			undivert(stream, scene);
		else if (scene->device)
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

bool apps_settled(const struct scene *scene)
{
	const struct object *stream;

	graph_for_each(stream, scene->graph, KIND_STREAM) {
		const struct object *wrong = stream_excluded(stream) ? scene->sink : scene->device;

		if (stream_is_app(stream) && is_movable(stream) && !has_own_target(stream) &&
		    (!stream_established(stream) || stream_peer(stream) == wrong))
			return false;
	}
	return !apps_have_keepsakes(scene->graph);
}
