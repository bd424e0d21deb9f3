/* SPDX-License-Identifier: MIT */
#include "ctl/graph/registry.h"

#include <pipewire/extensions/metadata.h>
#include <pipewire/impl-module.h>
#include <spa/param/audio/format-utils.h>
#include <spa/utils/string.h>

#include "base/text.h"
#include "ctl/common/util.h"
#include "ctl/graph/pods.h"
#include "spa-plugin/meters.h"

static struct registry *registry_of(const struct object *object)
{
	return SPA_CONTAINER_OF(object->graph, struct registry, graph);
}

static void await_answers(struct registry *registry)
{
	registry->last_sync = pw_core_sync(registry->core, PW_ID_CORE, registry->last_sync);
	registry->busy = true;
}

void registry_await_request(struct registry *registry)
{
	await_answers(registry);
	registry->last_request = registry->last_sync;
	registry->requesting = true;
}

static bool is_meters(const struct node *node)
{
	return node->role == NODE_OTHER && text_ends_with(node->name, METERS_NODE_SUFFIX);
}

/* Apps' params are of no use here, and there may be hundreds of apps. */
static void subscribe(struct node *node)
{
	struct registry *registry = registry_of(&node->object);
	uint32_t params[3], count = 0;

	if (node->role == NODE_SINK) {
		params[count++] = SPA_PARAM_EnumFormat;
		params[count++] = SPA_PARAM_Format;
	}
	if ((node->role == NODE_SINK && (node->group || registry->events->follows_devices)) ||
	    node_get(node, KEY_DEVICE) || (is_meters(node) && registry->events->meters))
		params[count++] = SPA_PARAM_Props;
	if (count == 0)
		return;
	pw_node_subscribe_params((struct pw_node *)node->object.proxy, params, count);
	await_answers(registry);
}

static void on_node_info(void *data, const struct pw_node_info *info)
{
	struct node *node = data;
	bool is_first = !node->described;

	if (info->change_mask & PW_NODE_CHANGE_MASK_STATE)
		node_set_state(node, info->state);
	if (info->change_mask & PW_NODE_CHANGE_MASK_PROPS)
		node_describe(node, info->props);
	if (is_first && node->described)
		subscribe(node);
}

static void on_node_param(void *data, UNUSED int seq, uint32_t id, UNUSED uint32_t index,
                          UNUSED uint32_t next, const struct spa_pod *param)
{
	struct node *node = data;
	const struct registry *registry = registry_of(&node->object);
	struct spa_audio_info_raw format = { 0 };
	uint32_t type, subtype;

	if (!param || !spa_pod_is_object(param))
		return;
	if (is_meters(node) && registry->events->meters) {
		registry->events->meters(registry->data, node, param);
	} else if (id == SPA_PARAM_Props) {
		pod_read_volume(param, node);
		pod_read_controls(param, node);
	} else if (id == SPA_PARAM_EnumFormat && spa_format_parse(param, &type, &subtype) >= 0) {
		node->takes_encoded |= subtype != SPA_MEDIA_SUBTYPE_raw;
	} else if (id == SPA_PARAM_Format && spa_format_audio_raw_parse(param, &format) >= 0) {
		node->rate = format.rate;
	}
}

/* A subscription misses some changes of route, so they are asked for on each notice. */
static void on_card_info(void *data, const struct pw_device_info *info)
{
	struct object *card = data;

	for (uint32_t i = 0; i < info->n_params; i++) {
		uint32_t id = info->params[i].id;

		if (!(info->change_mask & PW_DEVICE_CHANGE_MASK_PARAMS) ||
		    (id != SPA_PARAM_Route && id != SPA_PARAM_EnumRoute) ||
		    !(info->params[i].flags & SPA_PARAM_INFO_READ))
			continue;
		pw_device_enum_params((struct pw_device *)card->proxy, 0, id, 0, UINT32_MAX, NULL);
		await_answers(registry_of(card));
	}
}

static void on_card_param(void *data, UNUSED int seq, uint32_t id, uint32_t index,
                          UNUSED uint32_t next, const struct spa_pod *param)
{
	struct card *card = data;
	struct route route;
	uint32_t at = 0;

	if (!param || !spa_pod_is_object(param))
		return;
	if (id == SPA_PARAM_EnumRoute && index == 0)
		card->sockets = card->plugged = 0;
	if (id == SPA_PARAM_EnumRoute)
		pod_read_socket(param, card);
	if (id != SPA_PARAM_Route || !pod_read_route(param, &route))
		return;
	while (at < card->n_routes && card->routes[at].device != route.device)
		at++;
	if (at == card->n_routes)
		card->routes = must(reallocarray(card->routes, ++card->n_routes, sizeof(route)));
	card->routes[at] = route;
	card->has_answered = true;
}

static void on_link_info(void *data, const struct pw_link_info *info)
{
	link_set_state(data, info->state);
}

static void on_client_info(void *data, const struct pw_client_info *info)
{
	if (info->change_mask & PW_CLIENT_CHANGE_MASK_PROPS)
		pw_properties_update(((struct object *)data)->props, info->props);
}

static int on_property(void *data, uint32_t subject, const char *key, UNUSED const char *type,
                       const char *value)
{
	struct object *object = data;

	for (enum store store = 0; store < N_STORES; store++)
		if (object->graph->stores[store] == object)
			graph_set_metadata(object->graph, store, subject, key, value);
	return 0;
}

void registry_bind(struct registry *registry, struct object *object)
{
	static const struct pw_node_events node = { .info = on_node_info, .param = on_node_param };
	static const struct pw_link_events link = { .info = on_link_info };
	static const struct pw_device_events card = { .info = on_card_info,
		                                      .param = on_card_param };
	static const struct pw_client_events client = { .info = on_client_info };
	static const struct pw_metadata_events store = { .property = on_property };
	static const struct {
		const char *type;
		const void *events;
	} interfaces[] = {
		[OBJECT_NODE] = { PW_TYPE_INTERFACE_Node, &node },
		[OBJECT_LINK] = { PW_TYPE_INTERFACE_Link, &link },
		[OBJECT_CARD] = { PW_TYPE_INTERFACE_Device, &card },
		[OBJECT_CLIENT] = { PW_TYPE_INTERFACE_Client, &client },
		[OBJECT_STORE] = { PW_TYPE_INTERFACE_Metadata, &store },
	};

	if (!object || object->proxy)
		return;
	object->proxy =
		must(pw_registry_bind(registry->proxy, object->id, interfaces[object->kind].type,
	                              REGISTRY_INTERFACE_VERSION, 0));
	pw_proxy_add_object_listener(object->proxy, &object->listener,
	                             interfaces[object->kind].events, object);
	await_answers(registry);
}

void registry_reread(struct registry *registry, enum store store)
{
	struct object *object = registry->graph.stores[store];

	if (!object)
		return;
	spa_hook_remove(&object->listener);
	pw_proxy_destroy(object->proxy);
	object->proxy = NULL;
	graph_clear_metadata(&registry->graph, store);
	registry_bind(registry, object);
	registry_await_request(registry);
}

static void on_global(void *data, uint32_t id, UNUSED uint32_t permissions, const char *type,
                      UNUSED uint32_t version, const struct spa_dict *props)
{
	struct registry *registry = data;
	struct object *object = props ? graph_add(&registry->graph, id, type, props) : NULL;

	if (!object)
		return;
	/* Only its client names a native app's program. It goes first, to be known with the node.
	 */
	if (object->kind == OBJECT_NODE)
		registry_bind(registry, node_client((struct node *)object));
	if (object->kind == OBJECT_STORE)
		registry_bind(registry, graph_session_manager(&registry->graph));
	/* Reading the card of a stalled velourd would hold up this connection. */
	if (object->kind == OBJECT_NODE || object->kind == OBJECT_STORE ||
	    (object->kind == OBJECT_CARD && !card_is_own(object)))
		registry_bind(registry, object);
	/* Ports come one by one, and a device's layout is read only once all are there. */
	if (object->kind == OBJECT_PORT && ((struct port *)object)->node->role == NODE_SINK)
		await_answers(registry);
	if (registry->events->added)
		registry->events->added(registry->data, object);
}

static void on_global_remove(void *data, uint32_t id)
{
	graph_remove(&((struct registry *)data)->graph, id);
}

static void on_core_info(void *data, const struct pw_core_info *info)
{
	struct graph *graph = &((struct registry *)data)->graph;

	graph->cookie = info->cookie;
	COPY_TEXT(graph->version, info->version);
	if (info->props)
		spa_atou32(spa_dict_lookup(info->props, "default.clock.quantum-limit"),
		           &graph->quantum_limit, 10);
}

static void on_core_done(void *data, uint32_t id, int seq)
{
	struct registry *registry = data;

	if (id == PW_ID_CORE && seq == registry->last_request)
		registry->requesting = false;
	if (id == PW_ID_CORE && seq == registry->last_sync) {
		registry->busy = false;
		registry->known = true;
	}
}

/* Other errors are about objects that went away while a request was on its way to them. */
static void on_core_error(void *data, uint32_t id, UNUSED int seq, int res,
                          UNUSED const char *message)
{
	if (id == PW_ID_CORE && (res == -EPIPE || res == -ECONNRESET))
		((struct registry *)data)->lost = true;
}

int registry_connect(struct registry *registry, const char *client_name)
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

	if (registry->core)
		return 0;
	registry->core = pw_context_connect(
		registry->context, pw_properties_new(PW_KEY_APP_NAME, client_name, NULL), 0);
	if (!registry->core)
		return -errno;
	pw_core_add_listener(registry->core, &registry->core_listener, &core_events, registry);
	registry->proxy = must(pw_core_get_registry(registry->core, PW_VERSION_REGISTRY, 0));
	pw_registry_add_listener(registry->proxy, &registry->listener, &registry_events, registry);
	await_answers(registry);
	return 0;
}

static void disconnect(struct registry *registry)
{
	if (!registry->core)
		return;
	graph_clear(&registry->graph);
	spa_hook_remove(&registry->listener);
	pw_proxy_destroy((struct pw_proxy *)registry->proxy);
	spa_hook_remove(&registry->core_listener);
	pw_core_disconnect(registry->core);
	registry->core = NULL;
	registry->known = registry->requesting = registry->lost = false;
}

static int on_readable(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
                       void *data)
{
	struct registry *registry = data;

	pw_loop_iterate(registry->loop, 0);
	if (registry->lost && registry->events->lost)
		registry->events->lost(registry->data);
	if (registry->lost)
		disconnect(registry);
	registry->events->changed(registry->data);
	return 0;
}

/* A client's usual config loads audio modules, which are of no use here. */
int registry_init(struct registry *registry, sd_event *loop, const struct registry_events *events,
                  void *data)
{
	*registry = (struct registry){ .events = events, .data = data };
	graph_init(&registry->graph);
	pw_init(NULL, NULL);
	if (!getenv("PIPEWIRE_DEBUG"))
		pw_log_set_level(SPA_LOG_LEVEL_ERROR);
	registry->loop = pw_loop_new(NULL);
	if (!registry->loop)
		return -errno;
	pw_loop_enter(registry->loop);
	registry->context = pw_context_new(
		registry->loop,
		pw_properties_new(PW_KEY_CONFIG_NAME, "null", "support.dbus", "false", NULL), 0);
	if (!registry->context ||
	    !pw_context_load_module(registry->context, "libpipewire-module-protocol-native", NULL,
	                            NULL) ||
	    !pw_context_load_module(registry->context, "libpipewire-module-metadata", NULL, NULL) ||
	    !pw_context_load_module(registry->context, "libpipewire-module-client-device", NULL,
	                            NULL))
		return -ENOPKG;

	int res = sd_event_add_io(loop, &registry->source, pw_loop_get_fd(registry->loop), EPOLLIN,
	                          on_readable, registry);

	if (res < 0)
		return res;
	/* The server's news goes before calls, so that an answer knows of every earlier change. */
	return sd_event_source_set_priority(registry->source, SD_EVENT_PRIORITY_IMPORTANT);
}

void registry_free(struct registry *registry)
{
	disconnect(registry);
	sd_event_source_disable_unref(registry->source);
	if (registry->context)
		pw_context_destroy(registry->context);
	if (registry->loop) {
		pw_loop_leave(registry->loop);
		pw_loop_destroy(registry->loop);
	}
	pw_deinit();
}
