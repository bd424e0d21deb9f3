/* SPDX-License-Identifier: MIT */
/*
 * An excluded stream gets the device as its target, in a form that leaves no trace in the outputs
 * that WirePlumber saves for apps:
 *
 * - by name, where WirePlumber saves only what is given by number;
 * - under target.node, which gives way to any target that the user sets or has saved;
 * - and taken back by clearing the whole subject, which WirePlumber doesn't take for a choice.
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

static bool is_diverted(const struct object *stream)
{
	return is_set(stream->target_node) && !isdigit((unsigned char)stream->target_node[0]);
}

/* Whether the app or the user has said where the stream goes. */
static bool has_own_target(const struct object *stream)
{
	if (stream->target_object[0])
		return is_set(stream->target_object);
	if (stream->target_node[0])
		return is_set(stream->target_node) && !is_diverted(stream);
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
	bool inside = stream_peer(stream) == scene->sink;

	if (same(stream->target_node, node_name(scene->device)) ||
	    (has_own_target(stream) && !inside))
		return;
	/* A target.object would hold it in Velour. */
	if (stream->target_object[0])
		metadata_set(scene->graph, KIND_DEFAULTS, stream->id, NULL, NULL, NULL);
	metadata_set(scene->graph, KIND_DEFAULTS, stream->id, KEY_TARGET_NODE, NULL,
	             node_name(scene->device));
}

static void undivert(struct object *stream, const struct scene *scene)
{
	if (!is_diverted(stream) || stream->target_object[0])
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

bool apps_settled(const struct scene *scene)
{
	const struct object *stream;

	graph_for_each(stream, scene->graph, KIND_STREAM) {
		const struct object *peer = stream_peer(stream);

		if (!stream_is_app(stream) || !is_movable(stream) || has_own_target(stream))
			continue;
		if (stream_excluded(stream) ? peer == scene->sink : peer == scene->device)
			return false;
	}
	return true;
}
