/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/pods.h"

#include <math.h>

#include <spa/param/param.h>
#include <spa/param/props.h>
#include <spa/pod/iter.h>
#include <spa/pod/parser.h>

#include "ctl/common/util.h"
#include "settings/value.h"

/* No other plugin is likely to have a control of this name. */
#define TELLING_KEY "suppress.selectivity"
/* A host works out LADSPA's logarithmic defaults to within this ratio. */
#define DEFAULT_TOLERANCE 1e-5f
/* The limits that a sink starts with. */
#define USUAL_MIN_GAIN 0.0f
#define USUAL_MAX_GAIN 10.0f

static const struct spa_pod *find_value(const struct spa_pod *object, uint32_t key)
{
	const struct spa_pod_prop *prop = spa_pod_find_prop(object, NULL, key);

	return prop ? &prop->value : NULL;
}

void pod_read_volume(const struct spa_pod *props, struct volume *volume)
{
	const struct spa_pod *gains = find_value(props, SPA_PROP_channelVolumes);
	const struct spa_pod *positions = find_value(props, SPA_PROP_channelMap);
	const struct spa_pod *mute = find_value(props, SPA_PROP_mute);

	if (gains)
		volume->count =
			spa_pod_copy_array(gains, SPA_TYPE_Float, volume->gains, MAX_VOLUMES);
	if (positions)
		spa_pod_copy_array(positions, SPA_TYPE_Id, volume->positions, MAX_VOLUMES);
	if (mute)
		spa_pod_get_bool(mute, &volume->mute);
}

/* `params` is a struct of names and values in turn. */
struct pairs {
	struct spa_pod_parser parser;
	struct spa_pod_frame frame;
	const char *name;
	struct spa_pod *value;
};

static bool pairs_open(struct pairs *pairs, const struct spa_pod *props)
{
	const struct spa_pod *params = find_value(props, SPA_PROP_params);

	if (!params)
		return false;
	spa_pod_parser_pod(&pairs->parser, params);
	return spa_pod_parser_push_struct(&pairs->parser, &pairs->frame) >= 0;
}

static bool pairs_next(struct pairs *pairs)
{
	return spa_pod_parser_get_string(&pairs->parser, &pairs->name) >= 0 &&
	       spa_pod_parser_get_pod(&pairs->parser, &pairs->value) >= 0;
}

static float read_number(const struct spa_pod *pod)
{
	float single;
	int32_t whole;
	bool on;

	if (spa_pod_get_float(pod, &single) >= 0)
		return single;
	if (spa_pod_get_int(pod, &whole) >= 0)
		return (float)whole;
	if (spa_pod_get_bool(pod, &on) >= 0)
		return on ? 1 : 0;
	return NAN;
}

static bool find_prefix(const struct spa_pod *props, char prefix[PREFIX_BYTES])
{
	struct pairs pairs;

	if (!pairs_open(&pairs, props))
		return false;
	while (pairs_next(&pairs)) {
		const char *colon = strrchr(pairs.name, ':');
		size_t length = colon ? (size_t)(colon + 1 - pairs.name) : 0;

		if (same(pairs.name + length, TELLING_KEY) && length < PREFIX_BYTES) {
			copy_text(prefix, length + 1, pairs.name);
			return true;
		}
	}
	return false;
}

void pod_read_controls(const struct spa_pod *props, struct controls *controls)
{
	struct pairs pairs;

	if (!find_prefix(props, controls->prefix) || !pairs_open(&pairs, props))
		return;
	controls->found = true;
	values_clear(controls->values);

	size_t skip = strlen(controls->prefix);

	while (pairs_next(&pairs)) {
		int id = strncmp(pairs.name, controls->prefix, skip) == 0
		                 ? velour_param_find(pairs.name + skip)
		                 : -ENOENT;

		if (id < 0)
			continue;

		float value = velour_param_clamp((enum velour_param)id, read_number(pairs.value));
		float usual = velour_params[id].def;

		controls->values[id] =
			fabsf(value - usual) <= DEFAULT_TOLERANCE * fabsf(usual) ? usual : value;
	}
}

bool pod_read_route(const struct spa_pod *param, struct route *route)
{
	uint32_t direction = SPA_DIRECTION_INPUT, available = SPA_PARAM_AVAILABILITY_unknown;
	const char *name = NULL, *description = NULL;
	struct spa_pod *props = NULL;

	*route = (struct route){ 0 };
	/* clang-format off */
	if (spa_pod_parse_object(param, SPA_TYPE_OBJECT_ParamRoute, NULL,
		SPA_PARAM_ROUTE_index, SPA_POD_Int(&route->index),
		SPA_PARAM_ROUTE_direction, SPA_POD_Id(&direction),
		SPA_PARAM_ROUTE_device, SPA_POD_Int(&route->device),
		SPA_PARAM_ROUTE_name, SPA_POD_String(&name),
		SPA_PARAM_ROUTE_description, SPA_POD_OPT_String(&description),
		SPA_PARAM_ROUTE_available, SPA_POD_OPT_Id(&available),
		SPA_PARAM_ROUTE_props, SPA_POD_OPT_PodObject(&props)) < 0)
		return false;
	/* clang-format on */
	COPY_TEXT(route->name, name);
	COPY_TEXT(route->description, or_else(description, name));
	route->unplugged = available == SPA_PARAM_AVAILABILITY_no;
	if (props)
		pod_read_volume(props, &route->volume);
	return direction == SPA_DIRECTION_OUTPUT;
}

size_t pod_read_meters(const struct spa_pod *props, struct meter meters[MAX_METERS])
{
	struct pairs pairs;
	size_t count = 0;

	if (!pairs_open(&pairs, props))
		return 0;
	while (count < MAX_METERS && pairs_next(&pairs)) {
		struct meter meter = { .name = pairs.name, .count = 1 };

		if (spa_pod_is_float(pairs.value))
			meter.values = SPA_POD_BODY(pairs.value);
		else if (spa_pod_is_array(pairs.value) &&
		         SPA_POD_ARRAY_VALUE_TYPE(pairs.value) == SPA_TYPE_Float)
			meter.values = spa_pod_get_array(pairs.value, &meter.count);
		if (meter.values)
			meters[count++] = meter;
	}
	return count;
}

static void open_params(struct spa_pod_builder *builder, struct spa_pod_frame frames[2])
{
	spa_pod_builder_push_object(builder, &frames[0], SPA_TYPE_OBJECT_Props, SPA_PARAM_Props);
	spa_pod_builder_prop(builder, SPA_PROP_params, 0);
	spa_pod_builder_push_struct(builder, &frames[1]);
}

static struct spa_pod *close_params(struct spa_pod_builder *builder, struct spa_pod_frame frames[2])
{
	spa_pod_builder_pop(builder, &frames[1]);
	return spa_pod_builder_pop(builder, &frames[0]);
}

static void add_param(struct spa_pod_builder *builder, const char *name, float value)
{
	spa_pod_builder_string(builder, name);
	spa_pod_builder_float(builder, value);
}

struct spa_pod *pod_controls(struct spa_pod_builder *builder, const char *prefix,
                             const float values[VELOUR_N_PARAMS])
{
	struct spa_pod_frame frames[2];
	char name[NAME_BYTES];

	open_params(builder, frames);
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]) &&
		    snprintf(name, sizeof(name), "%s%s", prefix, velour_params[id].key) > 0)
			add_param(builder, name, values[id]);
	return close_params(builder, frames);
}

struct spa_pod *pod_switch(struct spa_pod_builder *builder, const char *name, bool on)
{
	struct spa_pod_frame frames[2];

	open_params(builder, frames);
	spa_pod_builder_string(builder, name);
	spa_pod_builder_bool(builder, on);
	return close_params(builder, frames);
}

static void add_gains(struct spa_pod_builder *builder, uint32_t key, const struct volume *volume)
{
	spa_pod_builder_prop(builder, key, 0);
	spa_pod_builder_array(builder, sizeof(float), SPA_TYPE_Float, volume->count, volume->gains);
}

static void add_volume(struct spa_pod_builder *builder, const struct volume *volume)
{
	add_gains(builder, SPA_PROP_channelVolumes, volume);
	spa_pod_builder_prop(builder, SPA_PROP_mute, 0);
	spa_pod_builder_bool(builder, volume->mute);
}

static struct spa_pod *volume_object(struct spa_pod_builder *builder, uint32_t id,
                                     const struct volume *volume)
{
	struct spa_pod_frame frame;

	spa_pod_builder_push_object(builder, &frame, SPA_TYPE_OBJECT_Props, id);
	add_volume(builder, volume);
	return spa_pod_builder_pop(builder, &frame);
}

struct spa_pod *pod_volume(struct spa_pod_builder *builder, const struct volume *volume)
{
	return volume_object(builder, SPA_PARAM_Props, volume);
}

struct spa_pod *pod_route_volume(struct spa_pod_builder *builder, const struct route *route,
                                 const struct volume *volume)
{
	struct spa_pod_frame frame;

	spa_pod_builder_push_object(builder, &frame, SPA_TYPE_OBJECT_ParamRoute, SPA_PARAM_Route);
	spa_pod_builder_add(builder, SPA_PARAM_ROUTE_index, SPA_POD_Int(route->index),
	                    SPA_PARAM_ROUTE_device, SPA_POD_Int(route->device), 0);
	spa_pod_builder_prop(builder, SPA_PARAM_ROUTE_props, 0);
	volume_object(builder, SPA_PARAM_Route, volume);
	spa_pod_builder_add(builder, SPA_PARAM_ROUTE_save, SPA_POD_Bool(true), 0);
	return spa_pod_builder_pop(builder, &frame);
}

static struct volume full_volume(uint32_t channels)
{
	struct volume volume = { .count = channels };

	for (uint32_t c = 0; c < channels; c++)
		volume.gains[c] = 1;
	return volume;
}

/* Leaves the Props open for more. */
static void limit_gain(struct spa_pod_builder *builder, struct spa_pod_frame frames[2], float min,
                       float max)
{
	open_params(builder, frames);
	add_param(builder, "channelmix.min-volume", min);
	add_param(builder, "channelmix.max-volume", max);
	spa_pod_builder_pop(builder, &frames[1]);
}

/*
 * From PipeWire 0.3.72, the limits hold the gain at 1 for good. Before that, soft volumes do, but
 * only until the next change of volume; and from 0.3.82, filter-chain drops them.
 */
struct spa_pod *pod_show_volume(struct spa_pod_builder *builder, uint32_t channels,
                                const struct volume *shown)
{
	struct volume full = full_volume(channels);
	struct spa_pod_frame frames[2];

	limit_gain(builder, frames, 1, 1);
	if (shown)
		add_volume(builder, shown);
	add_gains(builder, SPA_PROP_softVolumes, &full);
	return spa_pod_builder_pop(builder, &frames[0]);
}

struct spa_pod *pod_apply_volume(struct spa_pod_builder *builder, uint32_t channels)
{
	struct volume full = full_volume(channels);
	struct spa_pod_frame frames[2];

	limit_gain(builder, frames, USUAL_MIN_GAIN, USUAL_MAX_GAIN);
	add_volume(builder, &full);
	return spa_pod_builder_pop(builder, &frames[0]);
}
