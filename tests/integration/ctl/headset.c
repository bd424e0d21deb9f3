/* SPDX-License-Identifier: MIT */
/*
 * The control side of a Bluetooth headset, for tests: a profile for music, and one with a
 * microphone. It prints the name of each profile that it is switched to.
 */
#include <pipewire/pipewire.h>
#include <spa/monitor/device.h>
#include <spa/monitor/utils.h>
#include <spa/pod/builder.h>
#include <spa/pod/parser.h>
#include <stdio.h>

#define UNUSED __attribute__((unused))

enum {
	MUSIC,
	CALL,
	PROFILES
};

static const struct {
	const char *name;
	int priority;
} profiles[PROFILES] = {
	[MUSIC] = { "a2dp-sink", 16 },
	[CALL] = { "headset-head-unit", 1 },
};

static int selected = MUSIC;
static struct spa_hook_list listeners;
static struct spa_param_info params[] = {
	{ .id = SPA_PARAM_Profile, .flags = SPA_PARAM_INFO_READWRITE },
	{ .id = SPA_PARAM_EnumProfile, .flags = SPA_PARAM_INFO_READ },
	{ .id = SPA_PARAM_EnumRoute, .flags = SPA_PARAM_INFO_READ },
	{ .id = SPA_PARAM_Route, .flags = SPA_PARAM_INFO_READWRITE },
};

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

static int add_listener(UNUSED void *object, struct spa_hook *listener,
                        const struct spa_device_events *events, void *data)
{
	spa_hook_list_append(&listeners, listener, events, data);
	announce();
	return 0;
}

static int sync_headset(UNUSED void *object, int seq)
{
	spa_device_emit_result(&listeners, seq, 0, 0, NULL);
	return 0;
}

static struct spa_pod *build_profile(struct spa_pod_builder *builder, uint32_t id, int index)
{
	/* clang-format off */
	return spa_pod_builder_add_object(builder,
		SPA_TYPE_OBJECT_ParamProfile, id,
		SPA_PARAM_PROFILE_index, SPA_POD_Int(index),
		SPA_PARAM_PROFILE_name, SPA_POD_String(profiles[index].name),
		SPA_PARAM_PROFILE_priority, SPA_POD_Int(profiles[index].priority),
		SPA_PARAM_PROFILE_available, SPA_POD_Id(SPA_PARAM_AVAILABILITY_yes));
	/* clang-format on */
}

static struct spa_pod *build_microphone_route(struct spa_pod_builder *builder)
{
	const int32_t profile = CALL, device = 0;

	/* clang-format off */
	return spa_pod_builder_add_object(builder,
		SPA_TYPE_OBJECT_ParamRoute, SPA_PARAM_EnumRoute,
		SPA_PARAM_ROUTE_index, SPA_POD_Int(0),
		SPA_PARAM_ROUTE_direction, SPA_POD_Id(SPA_DIRECTION_INPUT),
		SPA_PARAM_ROUTE_name, SPA_POD_String("headset-input"),
		SPA_PARAM_ROUTE_description, SPA_POD_String("Headset"),
		SPA_PARAM_ROUTE_priority, SPA_POD_Int(0),
		SPA_PARAM_ROUTE_profiles, SPA_POD_Array(sizeof(profile), SPA_TYPE_Int, 1, &profile),
		SPA_PARAM_ROUTE_devices, SPA_POD_Array(sizeof(device), SPA_TYPE_Int, 1, &device));
	/* clang-format on */
}

/* NULL past the last one. */
static struct spa_pod *build_param(struct spa_pod_builder *builder, uint32_t id, uint32_t index)
{
	if (id == SPA_PARAM_EnumProfile && index < PROFILES)
		return build_profile(builder, id, (int)index);
	if (id == SPA_PARAM_Profile && index == 0)
		return build_profile(builder, id, selected);
	if (id == SPA_PARAM_EnumRoute && index == 0)
		return build_microphone_route(builder);
	return NULL;
}

static int enum_params(UNUSED void *object, int seq, uint32_t id, uint32_t start,
                       UNUSED uint32_t count, UNUSED const struct spa_pod *filter)
{
	for (uint32_t index = start;; index++) {
		uint8_t buffer[1024];
		struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
		struct spa_result_device_params result = { id, index, index + 1,
			                                   build_param(&builder, id, index) };

		if (!result.param)
			return 0;
		spa_device_emit_result(&listeners, seq, 0, SPA_RESULT_TYPE_DEVICE_PARAMS, &result);
	}
}

static int set_param(UNUSED void *object, uint32_t id, UNUSED uint32_t flags,
                     const struct spa_pod *param)
{
	int index = selected;

	if (id != SPA_PARAM_Profile)
		return 0;
	if (spa_pod_parse_object(param, SPA_TYPE_OBJECT_ParamProfile, NULL, SPA_PARAM_PROFILE_index,
	                         SPA_POD_Int(&index)) < 0 ||
	    index < 0 || index >= PROFILES)
		return -EINVAL;
	if (index == selected)
		return 0;
	selected = index;
	puts(profiles[selected].name);
	announce();
	return 0;
}

int main(void)
{
	static const struct spa_device_methods methods = {
		SPA_VERSION_DEVICE_METHODS, add_listener, sync_headset, enum_params, set_param,
	};
	struct spa_device headset = { SPA_INTERFACE_INIT(SPA_TYPE_INTERFACE_Device,
		                                         SPA_VERSION_DEVICE, &methods, NULL) };
	struct spa_dict_item props[] = {
		{ PW_KEY_MEDIA_CLASS, "Audio/Device" },
		{ PW_KEY_DEVICE_API, "bluez5" },
		{ PW_KEY_DEVICE_NAME, "bluez_card.AA" },
		{ PW_KEY_DEVICE_DESCRIPTION, "Headset" },
	};

	setlinebuf(stdout);
	pw_init(NULL, NULL);
	spa_hook_list_init(&listeners);

	struct pw_main_loop *loop = pw_main_loop_new(NULL);
	struct pw_context *context = pw_context_new(pw_main_loop_get_loop(loop), NULL, 0);
	struct pw_core *core = pw_context_connect(context, NULL, 0);

	if (!core || !pw_core_export(core, SPA_TYPE_INTERFACE_Device, &SPA_DICT_INIT_ARRAY(props),
	                             &headset, 0))
		return 1;
	return pw_main_loop_run(loop);
}
