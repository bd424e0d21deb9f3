/* SPDX-License-Identifier: MIT */
/*
 * The control side of a sound card, for tests: one output with two routes, each with a volume.
 * Usage: test-card [SINK]. As a card's mixer would, it applies the route's volume to that node.
 * After SIGUSR1 it says that nothing is plugged in, and after the next that something is.
 */
#include <signal.h>

#include <pipewire/pipewire.h>
#include <spa/monitor/device.h>
#include <spa/monitor/utils.h>
#include <spa/node/node.h>
#include <spa/param/props.h>
#include <spa/pod/builder.h>
#include <spa/pod/iter.h>
#include <spa/pod/parser.h>
#include <spa/utils/string.h>

#define UNUSED __attribute__((unused))
#define CHANNELS 2

static struct route {
	const char *name, *description;
	float gains[CHANNELS];
	bool mute;
} routes[] = {
	{ "speaker", "Speaker", { 0.125f, 0.125f }, false },
	{ "headphones", "Headphones", { 0.008f, 0.008f }, false },
};

static int selected;
static struct spa_hook_list listeners;
static struct spa_param_info params[] = {
	{ .id = SPA_PARAM_Route, .flags = SPA_PARAM_INFO_READWRITE },
	{ .id = SPA_PARAM_EnumRoute },
};
static uint32_t availability = SPA_PARAM_AVAILABILITY_yes;
static const char *sink_name;
static struct pw_node *sink;

static struct spa_pod *build_props(struct spa_pod_builder *builder, uint32_t id)
{
	const struct route *route = &routes[selected];

	/* clang-format off */
	return spa_pod_builder_add_object(builder,
		SPA_TYPE_OBJECT_Props, id,
		SPA_PROP_mute, SPA_POD_Bool(route->mute),
		SPA_PROP_channelVolumes,
			SPA_POD_Array(sizeof(float), SPA_TYPE_Float, CHANNELS, route->gains));
	/* clang-format on */
}

static void apply_volume(void)
{
	uint8_t buffer[256];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));

	if (sink)
		pw_node_set_param(sink, SPA_PARAM_Props, 0, build_props(&builder, SPA_PARAM_Props));
}

static void on_global(void *data, uint32_t id, UNUSED uint32_t permissions, const char *type,
                      UNUSED uint32_t version, const struct spa_dict *props)
{
	struct pw_registry *registry = data;

	if (!sink_name || !spa_streq(type, PW_TYPE_INTERFACE_Node) ||
	    !spa_streq(spa_dict_lookup(props, PW_KEY_NODE_NAME), sink_name))
		return;
	sink = pw_registry_bind(registry, id, type, PW_VERSION_NODE, 0);
	apply_volume();
}

static void announce(void)
{
	struct spa_device_info info = {
		.version = SPA_VERSION_DEVICE_INFO,
		.change_mask = SPA_DEVICE_CHANGE_MASK_PARAMS,
		.params = params,
		.n_params = SPA_N_ELEMENTS(params),
	};

	params[0].flags ^= SPA_PARAM_INFO_SERIAL;
	spa_device_emit_info(&listeners, &info);
}

static void toggle_plug(UNUSED void *data, UNUSED int number)
{
	availability = availability == SPA_PARAM_AVAILABILITY_no ? SPA_PARAM_AVAILABILITY_yes
	                                                         : SPA_PARAM_AVAILABILITY_no;
	params[1].flags = (params[1].flags | SPA_PARAM_INFO_READ) ^ SPA_PARAM_INFO_SERIAL;
	announce();
}

static int add_listener(UNUSED void *object, struct spa_hook *listener,
                        const struct spa_device_events *events, void *data)
{
	spa_hook_list_append(&listeners, listener, events, data);
	announce();
	return 0;
}

static int sync_card(UNUSED void *object, int seq)
{
	spa_device_emit_result(&listeners, seq, 0, 0, NULL);
	return 0;
}

static int enum_params(UNUSED void *object, int seq, uint32_t id, uint32_t start,
                       UNUSED uint32_t count, UNUSED const struct spa_pod *filter)
{
	uint8_t buffer[1024];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
	const struct route *route = &routes[selected];
	struct spa_result_device_params result = { .id = id, .next = 1 };
	int32_t device = 0;

	if ((id != SPA_PARAM_Route && id != SPA_PARAM_EnumRoute) || start > 0)
		return 0;

	struct spa_pod *props = build_props(&builder, SPA_PARAM_Route);

	/* clang-format off */
	result.param = spa_pod_builder_add_object(&builder,
		SPA_TYPE_OBJECT_ParamRoute, id,
		SPA_PARAM_ROUTE_index, SPA_POD_Int(selected),
		SPA_PARAM_ROUTE_direction, SPA_POD_Id(SPA_DIRECTION_OUTPUT),
		SPA_PARAM_ROUTE_device, SPA_POD_Int(0),
		SPA_PARAM_ROUTE_name, SPA_POD_String(route->name),
		SPA_PARAM_ROUTE_description, SPA_POD_String(route->description),
		SPA_PARAM_ROUTE_available, SPA_POD_Id(availability),
		SPA_PARAM_ROUTE_devices, SPA_POD_Array(sizeof(device), SPA_TYPE_Int, 1, &device),
		SPA_PARAM_ROUTE_props, SPA_POD_Pod(props));
	/* clang-format on */
	spa_device_emit_result(&listeners, seq, 0, SPA_RESULT_TYPE_DEVICE_PARAMS, &result);
	return 0;
}

static int set_param(UNUSED void *object, uint32_t id, UNUSED uint32_t flags,
                     const struct spa_pod *param)
{
	struct spa_pod *props = NULL, *gains = NULL;
	int index = 0;

	if (id != SPA_PARAM_Route ||
	    spa_pod_parse_object(param, SPA_TYPE_OBJECT_ParamRoute, NULL, SPA_PARAM_ROUTE_index,
	                         SPA_POD_Int(&index), SPA_PARAM_ROUTE_props,
	                         SPA_POD_OPT_Pod(&props)) < 0)
		return -EINVAL;
	selected = index != 0;
	if (props)
		spa_pod_parse_object(props, SPA_TYPE_OBJECT_Props, NULL, SPA_PROP_mute,
		                     SPA_POD_OPT_Bool(&routes[selected].mute),
		                     SPA_PROP_channelVolumes, SPA_POD_OPT_Pod(&gains));
	if (gains)
		spa_pod_copy_array(gains, SPA_TYPE_Float, routes[selected].gains, CHANNELS);
	apply_volume();
	announce();
	return 0;
}

int main(int argc, char *argv[])
{
	static const struct pw_registry_events events = { PW_VERSION_REGISTRY_EVENTS,
		                                          .global = on_global };
	static struct spa_hook listener;
	static const struct spa_device_methods methods = {
		SPA_VERSION_DEVICE_METHODS, add_listener, sync_card, enum_params, set_param,
	};
	struct spa_device card = { SPA_INTERFACE_INIT(SPA_TYPE_INTERFACE_Device, SPA_VERSION_DEVICE,
		                                      &methods, NULL) };
	struct spa_dict_item props[] = {
		{ PW_KEY_MEDIA_CLASS, "Audio/Device" },
		{ PW_KEY_DEVICE_NAME, "card" },
	};

	pw_init(NULL, NULL);
	spa_hook_list_init(&listeners);

	struct pw_main_loop *loop = pw_main_loop_new(NULL);

	pw_loop_add_signal(pw_main_loop_get_loop(loop), SIGUSR1, toggle_plug, NULL);

	struct pw_context *context = pw_context_new(pw_main_loop_get_loop(loop), NULL, 0);
	struct pw_core *core = pw_context_connect(context, NULL, 0);

	if (!core ||
	    !pw_core_export(core, SPA_TYPE_INTERFACE_Device, &SPA_DICT_INIT_ARRAY(props), &card, 0))
		return 1;

	struct pw_registry *registry = pw_core_get_registry(core, PW_VERSION_REGISTRY, 0);

	sink_name = argc > 1 ? argv[1] : NULL;
	pw_registry_add_listener(registry, &listener, &events, registry);
	return pw_main_loop_run(loop);
}
