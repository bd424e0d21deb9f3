/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/graph.h"

#include <fnmatch.h>

#include <spa/param/audio/format-utils.h>

#include "ctl/common/util.h"
#include "spa-plugin/meters.h"

/* Of nodes, devices, links and metadata alike, in the oldest PipeWire that is supported. */
#define INTERFACE_VERSION 3

const char *object_get(const struct object *object, const char *key)
{
	return object ? pw_properties_get(object->props, key) : NULL;
}

bool object_is(const struct object *object, const char *key)
{
	return object && pw_properties_get_bool(object->props, key, false);
}

const char *node_name(const struct object *node)
{
	return node ? or_else(object_get(node, PW_KEY_NODE_NAME), "") : NULL;
}

struct object *graph_first(const struct graph *graph, enum kind kind)
{
	struct object *object;

	graph_for_each(object, graph, kind)
		return object;
	return NULL;
}

struct object *graph_find(const struct graph *graph, uint32_t id)
{
	struct object *object;

	spa_list_for_each(object, &graph->objects, link)
		if (object->id == id)
			return object;
	return NULL;
}

struct object *graph_sink_named(const struct graph *graph, const char *name)
{
	struct object *sink;

	graph_for_each(sink, graph, KIND_SINK)
		if (name && name[0] && same(node_name(sink), name))
			return sink;
	return NULL;
}

struct object *stream_peer(const struct object *stream)
{
	struct object *link;

	if (!stream)
		return NULL;
	graph_for_each(link, stream->graph, KIND_LINK) {
		struct object *peer =
			link->from == stream->id ? graph_find(stream->graph, link->to) : NULL;

		if (peer && peer->kind == KIND_SINK)
			return peer;
	}
	return NULL;
}

bool stream_established(const struct object *stream)
{
	const struct object *link;

	graph_for_each(link, stream->graph, KIND_LINK)
		if (link->from == stream->id && !link->established)
			return false;
	return stream_peer(stream);
}

struct object *sink_card(const struct object *sink)
{
	uint32_t id;

	if (!sink || pw_properties_fetch_uint32(sink->props, PW_KEY_DEVICE_ID, &id) < 0)
		return NULL;
	return graph_find(sink->graph, id);
}

const struct route *sink_route(const struct object *sink)
{
	const struct object *card = sink_card(sink);
	int32_t device;

	if (!card || pw_properties_fetch_int32(sink->props, "card.profile.device", &device) < 0)
		return NULL;
	for (uint32_t i = 0; i < card->n_routes; i++)
		if (card->routes[i].device == device)
			return &card->routes[i];
	return NULL;
}

void graph_sync(struct graph *graph)
{
	graph->awaited = pw_core_sync(graph->core, PW_ID_CORE, graph->awaited);
	graph->busy = true;
}

static void on_node_info(void *data, const struct pw_node_info *info)
{
	struct object *node = data;

	if (info->change_mask & PW_NODE_CHANGE_MASK_PROPS)
		pw_properties_update(node->props, info->props);
	if (info->change_mask & PW_NODE_CHANGE_MASK_STATE)
		node->state = info->state;
}

static void on_node_param(void *data, UNUSED int seq, uint32_t id, UNUSED uint32_t index,
                          UNUSED uint32_t next, const struct spa_pod *param)
{
	struct object *node = data;
	const struct host_context *context = node->graph->context;
	struct spa_audio_info_raw format = { 0 };
	struct meter meters[MAX_METERS];

	if (!param || !spa_pod_is_object(param))
		return;
	if (node->kind == KIND_METERS) {
		size_t count = pod_read_meters(param, meters);

		if (count > 0)
			context->events->meters(context->data, meters, count);
	} else if (id == SPA_PARAM_Props) {
		node->reports++;
		pod_read_volume(param, &node->volume);
		pod_read_controls(param, &node->controls);
	} else if (id == SPA_PARAM_Format && spa_format_audio_raw_parse(param, &format) >= 0) {
		node->rate = format.rate;
	}
}

/* A subscription misses some changes of route, so they are asked for on each notice. */
static void on_card_info(void *data, const struct pw_device_info *info)
{
	struct object *card = data;

	for (uint32_t i = 0; i < info->n_params; i++) {
		if (!(info->change_mask & PW_DEVICE_CHANGE_MASK_PARAMS) ||
		    info->params[i].id != SPA_PARAM_Route ||
		    !(info->params[i].flags & SPA_PARAM_INFO_READ))
			continue;
		pw_device_enum_params((struct pw_device *)card->proxy, 0, SPA_PARAM_Route, 0,
		                      UINT32_MAX, NULL);
		graph_sync(card->graph);
	}
}

static void on_card_param(void *data, UNUSED int seq, uint32_t id, UNUSED uint32_t index,
                          UNUSED uint32_t next, const struct spa_pod *param)
{
	struct object *card = data;
	struct route route;
	uint32_t at = 0;

	if (id != SPA_PARAM_Route || !param || !pod_read_route(param, &route))
		return;
	while (at < card->n_routes && card->routes[at].device != route.device)
		at++;
	if (at == card->n_routes) {
		struct route *routes = reallocarray(card->routes, at + 1, sizeof(route));

		if (!routes)
			return;
		card->routes = routes;
		card->n_routes++;
	}
	card->routes[at] = route;
}

static void on_link_info(void *data, const struct pw_link_info *info)
{
	struct object *link = data;

	link->from = info->output_node_id;
	link->to = info->input_node_id;
	link->established = info->state >= PW_LINK_STATE_PAUSED;
}

static void listen_to_node(struct object *node)
{
	static const struct pw_node_events events = {
		.version = PW_VERSION_NODE_EVENTS,
		.info = on_node_info,
		.param = on_node_param,
	};
	uint32_t params[] = { SPA_PARAM_Props, SPA_PARAM_Format };

	pw_proxy_add_object_listener(node->proxy, &node->listener, &events, node);
	if (node->kind != KIND_STREAM)
		pw_node_subscribe_params((struct pw_node *)node->proxy, params,
		                         node->kind == KIND_SINK ? 2 : 1);
}

static void bind_object(struct object *object, const char *type)
{
	static const struct pw_device_events card_events = {
		.version = PW_VERSION_DEVICE_EVENTS,
		.info = on_card_info,
		.param = on_card_param,
	};
	static const struct pw_link_events link_events = {
		.version = PW_VERSION_LINK_EVENTS,
		.info = on_link_info,
	};

	object->proxy =
		pw_registry_bind(object->graph->registry, object->id, type, INTERFACE_VERSION, 0);
	if (!object->proxy) {
		object->graph->lost = true;
		return;
	}
	if (same(type, PW_TYPE_INTERFACE_Node))
		listen_to_node(object);
	else if (object->kind == KIND_CARD)
		pw_proxy_add_object_listener(object->proxy, &object->listener, &card_events,
		                             object);
	else if (object->kind == KIND_LINK)
		pw_proxy_add_object_listener(object->proxy, &object->listener, &link_events,
		                             object);
	else
		metadata_listen(object);
	graph_sync(object->graph);
}

static bool classify(const char *type, const struct spa_dict *props, enum kind *kind)
{
	static const struct {
		const char *type, *key, *pattern;
		enum kind kind;
	} kinds[] = {
		{ PW_TYPE_INTERFACE_Node, PW_KEY_MEDIA_CLASS, "Audio/Sink", KIND_SINK },
		{ PW_TYPE_INTERFACE_Node, PW_KEY_MEDIA_CLASS, "Audio/Duplex", KIND_SINK },
		{ PW_TYPE_INTERFACE_Node, PW_KEY_MEDIA_CLASS, "Stream/Output/Audio", KIND_STREAM },
		{ PW_TYPE_INTERFACE_Node, PW_KEY_NODE_NAME, "*" METERS_NODE_SUFFIX, KIND_METERS },
		{ PW_TYPE_INTERFACE_Device, PW_KEY_MEDIA_CLASS, "Audio/Device", KIND_CARD },
		{ PW_TYPE_INTERFACE_Link, NULL, NULL, KIND_LINK },
		{ PW_TYPE_INTERFACE_Metadata, PW_KEY_METADATA_NAME, "default", KIND_DEFAULTS },
		{ PW_TYPE_INTERFACE_Metadata, PW_KEY_METADATA_NAME, "filters", KIND_FILTERS },
		{ PW_TYPE_INTERFACE_Metadata, PW_KEY_METADATA_NAME, "settings", KIND_SETTINGS },
	};

	for (size_t i = 0; i < N_ITEMS(kinds); i++) {
		*kind = kinds[i].kind;
		if (same(type, kinds[i].type) &&
		    (!kinds[i].key ||
		     fnmatch(kinds[i].pattern, or_else(spa_dict_lookup(props, kinds[i].key), ""),
		             0) == 0))
			return true;
	}
	return false;
}

static void on_global(void *data, uint32_t id, UNUSED uint32_t permissions, const char *type,
                      UNUSED uint32_t version, const struct spa_dict *props)
{
	struct graph *graph = data;
	enum kind kind;

	if (!props || !classify(type, props, &kind))
		return;

	struct object *object = calloc(1, sizeof(*object));
	struct pw_properties *copy = object ? pw_properties_new_dict(props) : NULL;

	if (!copy) {
		free(object);
		graph->lost = true;
		return;
	}
	*object = (struct object){ .graph = graph, .id = id, .kind = kind, .props = copy };
	spa_list_append(&graph->objects, &object->link);
	bind_object(object, type);
}

static void unbind_object(struct object *object)
{
	if (object->proxy) {
		spa_hook_remove(&object->listener);
		pw_proxy_destroy(object->proxy);
	}
}

void graph_reread_defaults(struct graph *graph)
{
	struct object *store = graph_first(graph, KIND_DEFAULTS), *stream;

	if (!store)
		return;
	graph->default_sink[0] = graph->configured_sink[0] = '\0';
	graph_for_each(stream, graph, KIND_STREAM)
		stream->target_node[0] = stream->target_object[0] = '\0';
	unbind_object(store);
	bind_object(store, PW_TYPE_INTERFACE_Metadata);
}

static void object_free(struct object *object)
{
	spa_list_remove(&object->link);
	unbind_object(object);
	keepsake_free(&object->keepsake);
	pw_properties_free(object->props);
	free(object->routes);
	free(object);
}

static void on_global_remove(void *data, uint32_t id)
{
	struct graph *graph = data;
	struct object *object = graph_find(graph, id);

	if (!object)
		return;
	if (object->kind == KIND_DEFAULTS)
		graph->default_sink[0] = graph->configured_sink[0] = '\0';
	object_free(object);
}

static void on_core_info(void *data, const struct pw_core_info *info)
{
	struct graph *graph = data;

	graph->cookie = info->cookie;
}

static void on_core_done(void *data, uint32_t id, int seq)
{
	struct graph *graph = data;

	if (id == PW_ID_CORE && seq == graph->awaited) {
		graph->busy = false;
		graph->known = true;
	}
}

/* Other errors are about objects that went away while a request was on its way to them. */
static void on_core_error(void *data, uint32_t id, UNUSED int seq, int res,
                          UNUSED const char *message)
{
	struct graph *graph = data;

	if (id == PW_ID_CORE && (res == -EPIPE || res == -ECONNRESET))
		graph->lost = true;
}

int graph_connect(struct graph *graph, struct pw_context *pipewire,
                  const struct host_context *context)
{
	static const struct pw_core_events core_events = {
		.version = PW_VERSION_CORE_EVENTS,
		.info = on_core_info,
		.done = on_core_done,
		.error = on_core_error,
	};
	static const struct pw_registry_events registry_events = {
		.version = PW_VERSION_REGISTRY_EVENTS,
		.global = on_global,
		.global_remove = on_global_remove,
	};

	*graph = (struct graph){ .context = context };
	spa_list_init(&graph->objects);
	graph->core = pw_context_connect(pipewire, NULL, 0);
	if (!graph->core)
		return -errno;
	pw_core_add_listener(graph->core, &graph->core_listener, &core_events, graph);
	graph->registry = pw_core_get_registry(graph->core, PW_VERSION_REGISTRY, 0);
	if (!graph->registry) {
		graph_disconnect(graph);
		return -ENOMEM;
	}
	pw_registry_add_listener(graph->registry, &graph->registry_listener, &registry_events,
	                         graph);
	graph_sync(graph);
	return 0;
}

void graph_disconnect(struct graph *graph)
{
	struct object *object, *next;

	if (!graph->core)
		return;
	spa_list_for_each_safe(object, next, &graph->objects, link)
		object_free(object);
	if (graph->registry) {
		spa_hook_remove(&graph->registry_listener);
		pw_proxy_destroy((struct pw_proxy *)graph->registry);
	}
	spa_hook_remove(&graph->core_listener);
	pw_core_disconnect(graph->core);
	graph->core = NULL;
}
