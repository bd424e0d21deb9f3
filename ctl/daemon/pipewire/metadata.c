/* SPDX-License-Identifier: MIT */
/* PipeWire's metadata: the default sink, streams' targets, smart filters and the clock's rate. */
#include <spa/utils/json.h>
#include <spa/utils/string.h>

#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/graph.h"

void json_member(const char *object, const char *wanted, char text[NAME_BYTES])
{
	struct spa_json top, members;
	char key[NAME_BYTES];
	const char *skipped;

	text[0] = '\0';
	spa_json_init(&top, or_else(object, ""), object ? strlen(object) : 0);
	if (spa_json_enter_object(&top, &members) <= 0)
		return;
	while (spa_json_get_string(&members, key, sizeof(key)) > 0) {
		if (same(key, wanted))
			spa_json_get_string(&members, text, NAME_BYTES);
		else
			spa_json_next(&members, &skipped);
	}
}

/* A NULL key stands for all of them. */
static bool concerns(const char *key, const char *wanted)
{
	return !key || same(key, wanted);
}

static void note_default(struct graph *graph, uint32_t subject, const char *key, const char *value)
{
	struct object *node = graph_find(graph, subject);

	if (subject == PW_ID_CORE && concerns(key, KEY_DEFAULT_SINK))
		json_member(value, "name", graph->default_sink);
	if (subject == PW_ID_CORE && concerns(key, KEY_CONFIGURED_SINK))
		json_member(value, "name", graph->configured_sink);
	if (node && concerns(key, KEY_TARGET_NODE))
		COPY_TEXT(node->target_node, value);
	if (node && concerns(key, KEY_TARGET_OBJECT))
		COPY_TEXT(node->target_object, value);
}

static void note(struct object *store, uint32_t subject, const char *key, const char *value)
{
	struct graph *graph = store->graph;
	struct object *node = graph_find(graph, subject);

	if (store->kind == KIND_DEFAULTS)
		note_default(graph, subject, key, value);
	else if (store->kind == KIND_FILTERS && node && concerns(key, KEY_SMART_DISABLED))
		node->smart_disabled = spa_atob(value);
	else if (store->kind == KIND_SETTINGS && same(key, "clock.rate"))
		spa_atou32(value, &graph->clock_rate, 10);
	else if (store->kind == KIND_SETTINGS && same(key, "clock.force-rate"))
		spa_atou32(or_else(value, "0"), &graph->forced_rate, 10);
}

static int on_property(void *data, uint32_t subject, const char *key, UNUSED const char *type,
                       const char *value)
{
	note(data, subject, key, value);
	return 0;
}

void metadata_listen(struct object *store)
{
	static const struct pw_metadata_events events = {
		.version = PW_VERSION_METADATA_EVENTS,
		.property = on_property,
	};

	pw_proxy_add_object_listener(store->proxy, &store->listener, &events, store);
}

/* The copy changes at once. No sync covers the echo, and until then we would write again. */
void metadata_set(struct graph *graph, enum kind store, uint32_t subject, const char *key,
                  const char *type, const char *value)
{
	struct object *object = graph_first(graph, store);

	if (!object)
		return;
	pw_metadata_set_property((struct pw_metadata *)object->proxy, subject, key,
	                         value ? type : NULL, value);
	note(object, subject, key, value);
	graph_sync(graph);
}
