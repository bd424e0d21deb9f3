/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/card.h"

#include <spa/monitor/utils.h>
#include <spa/node/node.h>
#include <spa/pod/parser.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/timer.h"
#include "ctl/common/util.h"
#include "ctl/graph/pods.h"
#include "ctl/graph/requests.h"
#include "ctl/graph/topology.h"

#define PARAM_BYTES 2048
#define PROFILE 0
#define PORT_NUMBERS (1 << 29)

enum {
	PARAM_ENUM_PROFILE,
	PARAM_PROFILE,
	PARAM_ENUM_ROUTE,
	PARAM_ROUTE
};

int32_t own_port_number(const char *device)
{
	return (int32_t)(PORT_NUMBERS +
	                 hash_bytes(HASH_START, device, strlen(device)) % PORT_NUMBERS);
}

static const struct own_port *find_port(const struct own_card *card, int32_t number)
{
	for (uint32_t i = 0; i < card->n_ports; i++)
		if (card->ports[i].number == number)
			return &card->ports[i];
	return NULL;
}

static void announce(struct own_card *card)
{
	struct spa_device_info info = {
		.version = SPA_VERSION_DEVICE_INFO,
		.change_mask = SPA_DEVICE_CHANGE_MASK_PARAMS,
		.params = card->params,
		.n_params = N_ITEMS(card->params),
	};

	spa_device_emit_info(&card->listeners, &info);
}

static int add_listener(void *data, struct spa_hook *listener,
                        const struct spa_device_events *events, void *listener_data)
{
	struct own_card *card = data;

	spa_hook_list_append(&card->listeners, listener, events, listener_data);
	announce(card);
	return 0;
}

/*
 * If a client quits while it reads a card's new routes, PipeWire serves the old ones to the others.
 * pactl quits as soon as its change is confirmed, so that waits until the server has the new routes
 * of the device and of this card.
 */
static int sync_card(void *data, int seq)
{
	struct own_card *card = data;

	if (card->has_passed_on)
		*(int *)must(pw_array_add(&card->held, sizeof(seq))) = seq;
	else
		spa_device_emit_result(&card->listeners, seq, 0, 0, NULL);
	card->has_passed_on = false;
	return 0;
}

void own_card_release_mixers(struct own_card *card)
{
	const int *held = card->held.data;

	if (card->announced_usec)
		return;
	for (size_t i = 0; i < pw_array_get_len(&card->held, int); i++)
		spa_device_emit_result(&card->listeners, held[i], 0, 0, NULL);
	pw_array_reset(&card->held);
}

/* clang-format off */
static struct spa_pod *build_profile(struct spa_pod_builder *builder, uint32_t id)
{
	return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamProfile, id,
		SPA_PARAM_PROFILE_index, SPA_POD_Int(PROFILE),
		SPA_PARAM_PROFILE_name, SPA_POD_String("effects"),
		SPA_PARAM_PROFILE_description, SPA_POD_String("Effects"));
}

static struct spa_pod *build_route(struct spa_pod_builder *builder, uint32_t id,
                                   const struct own_port *port)
{
	struct spa_pod *props = pod_volume(builder, &port->volume);
	int32_t profile = PROFILE;

	return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamRoute, id,
		SPA_PARAM_ROUTE_index, SPA_POD_Int(port->number),
		SPA_PARAM_ROUTE_direction, SPA_POD_Id(SPA_DIRECTION_OUTPUT),
		SPA_PARAM_ROUTE_device, SPA_POD_Int(port->number),
		SPA_PARAM_ROUTE_name, SPA_POD_String(path_of("effects-%d", port->number).text),
		SPA_PARAM_ROUTE_description, SPA_POD_String("Effects"),
		SPA_PARAM_ROUTE_priority, SPA_POD_Int(0),
		SPA_PARAM_ROUTE_available, SPA_POD_Id(SPA_PARAM_AVAILABILITY_no),
		SPA_PARAM_ROUTE_props, SPA_POD_Pod(props),
		SPA_PARAM_ROUTE_profiles, SPA_POD_Array(sizeof(int32_t), SPA_TYPE_Int, 1, &profile),
		SPA_PARAM_ROUTE_devices,
			SPA_POD_Array(sizeof(int32_t), SPA_TYPE_Int, 1, &port->number));
}
/* clang-format on */

static int enum_params(void *data, int seq, uint32_t id, uint32_t start, uint32_t most,
                       UNUSED const struct spa_pod *filter)
{
	struct own_card *card = data;
	bool is_route = id == SPA_PARAM_EnumRoute || id == SPA_PARAM_Route;

	if (!is_route && id != SPA_PARAM_EnumProfile && id != SPA_PARAM_Profile)
		return -ENOENT;
	for (uint32_t i = start; i < (is_route ? card->n_ports : 1) && i - start < most; i++) {
		uint8_t buffer[PARAM_BYTES];
		struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
		struct spa_result_device_params result = {
			.id = id,
			.index = i,
			.next = i + 1,
			.param = is_route ? build_route(&builder, id, &card->ports[i])
			                  : build_profile(&builder, id),
		};

		spa_device_emit_result(&card->listeners, seq, 0, SPA_RESULT_TYPE_DEVICE_PARAMS,
		                       &result);
	}
	return 0;
}

/* Mixers ask for their change to be saved. WirePlumber, which sets a new port to 40 %, does not. */
static int set_param(void *data, uint32_t id, UNUSED uint32_t flags, const struct spa_pod *param)
{
	struct own_card *card = data;
	struct spa_pod *props = NULL;
	int32_t number = 0;
	bool save = false;

	/* clang-format off */
	if (id != SPA_PARAM_Route || !param ||
	    spa_pod_parse_object(param, SPA_TYPE_OBJECT_ParamRoute, NULL,
		SPA_PARAM_ROUTE_index, SPA_POD_Int(&number),
		SPA_PARAM_ROUTE_props, SPA_POD_PodObject(&props),
		SPA_PARAM_ROUTE_save, SPA_POD_Bool(&save)) < 0)
		return 0;
	/* clang-format on */

	const struct own_port *port = find_port(card, number);
	const struct node *device =
		port ? graph_sink_named(&card->registry->graph, port->device) : NULL;

	card->has_passed_on = device && props && save;
	if (card->has_passed_on)
		registry_set_volume(card->registry, device, props);
	return 0;
}

/* A device has its port before its instance appears, and until that has gone. */
static void add_port(struct own_card *card, const struct node *sink)
{
	const char *name = sink_is_instance(sink) ? node_get(sink, KEY_DEVICE) : sink->name;
	const struct node *device = graph_sink_named(sink->object.graph, name);

	if (find_port(card, own_port_number(name)))
		return;
	card->ports = must(reallocarray(card->ports, card->n_ports + 1, sizeof(*card->ports)));

	struct own_port *port = memset(&card->ports[card->n_ports++], 0, sizeof(*port));

	port->number = own_port_number(name);
	COPY_TEXT(port->device, name);
	port->volume = device && sink_volume(device)->count > 0
	                       ? *sink_volume(device)
	                       : volume_full(node_count_ports(sink, SPA_DIRECTION_INPUT));
}

static void export_card(struct own_card *card)
{
	static const struct spa_device_methods methods = {
		SPA_VERSION_DEVICE_METHODS, add_listener, sync_card, enum_params, set_param,
	};
	static const struct spa_dict_item props[] = {
		{ PW_KEY_MEDIA_CLASS, "Audio/Device" },
		{ PW_KEY_DEVICE_API, OWN_CARD_API },
		{ PW_KEY_DEVICE_NAME, OWN_CARD_API },
		{ PW_KEY_DEVICE_DESCRIPTION, "Velour" },
	};

	card->device.iface =
		SPA_INTERFACE_INIT(SPA_TYPE_INTERFACE_Device, SPA_VERSION_DEVICE, &methods, card);
	card->params[PARAM_ENUM_PROFILE] =
		SPA_PARAM_INFO(SPA_PARAM_EnumProfile, SPA_PARAM_INFO_READ);
	card->params[PARAM_PROFILE] = SPA_PARAM_INFO(SPA_PARAM_Profile, SPA_PARAM_INFO_READWRITE);
	card->params[PARAM_ENUM_ROUTE] = SPA_PARAM_INFO(SPA_PARAM_EnumRoute, SPA_PARAM_INFO_READ);
	card->params[PARAM_ROUTE] = SPA_PARAM_INFO(SPA_PARAM_Route, SPA_PARAM_INFO_READWRITE);
	spa_hook_list_init(&card->listeners);
	pw_array_init(&card->held, sizeof(int));
	card->core = pw_context_connect(card->registry->context,
	                                pw_properties_new(PW_KEY_APP_NAME, "velour-card", NULL), 0);
	if (card->core)
		card->proxy = pw_core_export(card->core, SPA_TYPE_INTERFACE_Device,
		                             &SPA_DICT_INIT_ARRAY(props), &card->device, 0);
}

static bool same_ports(const struct own_card *card, const struct own_port *earlier, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (!find_port(card, earlier[i].number))
			return false;
	return count == card->n_ports;
}

static bool same_volumes(const struct own_card *card, const struct own_port *earlier)
{
	for (uint32_t i = 0; i < card->n_ports; i++)
		if (!volume_equal(&find_port(card, earlier[i].number)->volume, &earlier[i].volume))
			return false;
	return true;
}

/* The card as the server shows it to others; NULL until it does. */
static struct card *find_served(const struct own_card *card)
{
	return (struct card *)graph_find(&card->registry->graph, own_card_id(card), OBJECT_CARD);
}

static bool server_has_volumes(const struct own_card *card)
{
	const struct card *served = find_served(card);
	uint32_t count = 0;

	for (uint32_t i = 0; served && i < served->n_routes; i++) {
		const struct own_port *port = find_port(card, served->routes[i].device);

		count += port && volume_equal(&port->volume, &served->routes[i].volume);
	}
	return count == card->n_ports;
}

static void announce_routes(struct own_card *card)
{
	struct card *served = find_served(card);

	if (served)
		served->has_answered = false;
	card->params[PARAM_ROUTE].flags ^= SPA_PARAM_INFO_SERIAL;
	announce(card);
}

void own_card_end_wait(struct own_card *card)
{
	log_debug("stop waiting for the server to show the card's routes");
	card->announced_usec = 0;
	announce_routes(card);
}

/* WirePlumber 0.5.18 can release a mixer that we hold, and the server then keeps the old routes. */
static void check_served(struct own_card *card)
{
	const struct card *served = find_served(card);

	if (server_has_volumes(card))
		card->announced_usec = 0;
	else if (card->announced_usec && served && served->has_answered && !card->registry->busy)
		announce_routes(card);
}

void own_card_update(struct own_card *card, struct registry *registry)
{
	AUTO_FREE struct own_port *earlier = card->ports;
	uint32_t count = card->n_ports;
	const struct node *sink;

	card->registry = registry;
	card->ports = NULL;
	card->n_ports = 0;
	graph_for_each_sink(sink, &registry->graph)
		if (sink_is_instance(sink) || sink_is_device(sink))
			add_port(card, sink);
	if (!card->core) {
		export_card(card);
		return;
	}
	registry_bind(registry, (struct object *)find_served(card));
	if (!same_ports(card, earlier, count)) {
		card->params[PARAM_ENUM_ROUTE].flags ^= SPA_PARAM_INFO_SERIAL;
	} else if (same_volumes(card, earlier)) {
		check_served(card);
		return;
	}
	announce_routes(card);
	card->announced_usec = timer_now_usec();
}

void own_card_remove(struct own_card *card)
{
	if (card->proxy)
		pw_proxy_destroy(card->proxy);
	if (card->core)
		pw_core_disconnect(card->core);
	pw_array_clear(&card->held);
	free(card->ports);
	*card = (struct own_card){ 0 };
}

bool own_card_is_pending(const struct own_card *card)
{
	return card->proxy && pw_proxy_get_bound_id(card->proxy) == SPA_ID_INVALID;
}

uint32_t own_card_id(const struct own_card *card)
{
	return card->proxy && !own_card_is_pending(card) ? pw_proxy_get_bound_id(card->proxy) : 0;
}
