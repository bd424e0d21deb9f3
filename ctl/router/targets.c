/* SPDX-License-Identifier: MIT */
#include "ctl/router/targets.h"

#include <json.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"

/* A session manager that restarts links every stream anew, so the key names its run as well. */
static struct path key_of(const struct node *stream)
{
	const struct graph *graph = stream->object.graph;
	const struct object *store = graph->stores[STORE_DEFAULT];

	return path_of("%u/%llu/%llu", graph->cookie, store ? (unsigned long long)store->serial : 0,
	               (unsigned long long)stream->object.serial);
}

void targets_save(const struct graph *graph)
{
	const struct node *stream;
	struct fault fault;
	json_object *root = must(json_object_new_object());

	graph_for_each_node(stream, graph) {
		if (!stream->session.detached)
			continue;

		json_object *target = must(json_object_new_object());

		json_object_object_add(target, "sink",
		                       json_object_new_uint64(stream->session.sink));
		json_object_object_add(target, "device",
		                       json_object_new_string(stream->session.device));
		json_object_object_add(root, key_of(stream).text, target);
	}
	if (runtime_write(RUNTIME_TARGETS, json_object_to_json_string(root), &fault) < 0)
		log_fault(&fault);
	json_object_put(root);
}

void targets_load(struct graph *graph)
{
	json_object *root = json_object_from_file(runtime_path(RUNTIME_TARGETS).text);
	struct node *stream;

	graph_for_each_node(stream, graph) {
		json_object *target = json_object_object_get(root, key_of(stream).text);

		if (!target)
			continue;
		stream->session.sink =
			json_object_get_uint64(json_object_object_get(target, "sink"));
		COPY_TEXT(stream->session.device,
		          json_object_get_string(json_object_object_get(target, "device")));
		stream->session.detached = true;
	}
	json_object_put(root);
}
