/* SPDX-License-Identifier: MIT */
#include "ctl/graph/pods.h"

#include <math.h>

#include <spa/param/audio/format-utils.h>
#include <spa/param/param.h>
#include <spa/param/props.h>
#include <spa/pod/iter.h>
#include <spa/pod/parser.h>

#include "ctl/common/util.h"
#include "dsp/engine.h"
#include "settings/value.h"
#include "spa-plugin/props.h"

/* No other plugin is likely to have a control of this name. */
#define TELLING_KEY "suppress.selectivity"
/* A host works out LADSPA's logarithmic defaults to within this ratio. */
#define DEFAULT_TOLERANCE 1e-5f
/* Ports run at the graph's rate, but their format has to name one. */
#define ANY_RATE 48000

static const struct spa_pod *find_value(const struct spa_pod *object, uint32_t key)
{
	const struct spa_pod_prop *prop = spa_pod_find_prop(object, NULL, key);

	return prop ? &prop->value : NULL;
}

/* Returns whether it has the channels' gains. */
static bool read_channels(const struct spa_pod *props, struct volume *volume)
{
	const struct spa_pod *gains = find_value(props, SPA_PROP_channelVolumes);
	const struct spa_pod *mute = find_value(props, SPA_PROP_mute);

	if (mute)
		spa_pod_get_bool(mute, &volume->muted);
	if (gains)
		volume->count = spa_pod_copy_array(gains, SPA_TYPE_Float, volume->gain, MAX_PORTS);
	return gains;
}

void pod_read_volume(const struct spa_pod *props, struct node *node)
{
	const struct spa_pod *overall = find_value(props, SPA_PROP_volume);
	float gain = 1;

	if (!read_channels(props, &node->channels))
		return;
	if (overall)
		spa_pod_get_float(overall, &gain);
	node->volume_known = true;
	node->volume_changed = gain != 1;
	for (uint32_t c = 0; c < node->channels.count; c++)
		node->volume_changed |= node->channels.gain[c] != 1;
}

static bool find_prefix(const struct spa_pod *props, char prefix[PREFIX_BYTES])
{
	struct props_reader reader = props_open(props);

	for (struct prop prop; props_next(&reader, &prop);) {
		const char *colon = strrchr(prop.name, ':');
		size_t length = colon ? (size_t)(colon + 1 - prop.name) : 0;

		if (same(prop.name + length, TELLING_KEY) && length < PREFIX_BYTES) {
			copy_text(prefix, length + 1, prop.name);
			return true;
		}
	}
	return false;
}

/* All zeros if there is none. */
static struct prop find_prop(const struct spa_pod *props, const char *name)
{
	struct props_reader reader = props_open(props);

	for (struct prop prop; props_next(&reader, &prop);)
		if (same(prop.name, name))
			return prop;
	return (struct prop){ 0 };
}

void pod_read_controls(const struct spa_pod *props, struct node *node)
{
	char prefix[PREFIX_BYTES];

	if (!find_prefix(props, prefix))
		return;
	if (!node->controls)
		node->controls = must(calloc(1, sizeof(*node->controls)));

	float *values = node->controls->sound.values;
	const char *problem = find_prop(props, PROP_PROBLEM).text;
	float rate = find_prop(props, PROP_RATE).number;

	COPY_TEXT(node->controls->prefix, prefix);
	COPY_TEXT(node->controls->problem.text, problem);
	node->controls->rate = rate > 0 && rate <= VELOUR_MAX_RATE ? (uint32_t)rate : 0;
	/*
	 * The node that reports a problem is also the one that leaves out the rows that are not in
	 * use.
	 */
	if (problem)
		velour_param_defaults(values);
	else
		values_clear(values);
	props_parse(props, prefix, values);
	props_parse_files(props, &node->controls->sound.files);
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (fabsf(values[id] - velour_params[id].def) <=
		    DEFAULT_TOLERANCE * fabsf(velour_params[id].def))
			values[id] = velour_params[id].def;
}

bool pod_read_route(const struct spa_pod *param, struct route *route)
{
	uint32_t direction = SPA_DIRECTION_INPUT;
	const char *name = NULL, *description = NULL;
	const struct spa_pod *props = find_value(param, SPA_PARAM_ROUTE_props);

	*route = (struct route){ 0 };
	/* clang-format off */
	if (spa_pod_parse_object(param, SPA_TYPE_OBJECT_ParamRoute, NULL,
		SPA_PARAM_ROUTE_index, SPA_POD_Int(&route->index),
		SPA_PARAM_ROUTE_direction, SPA_POD_Id(&direction),
		SPA_PARAM_ROUTE_device, SPA_POD_Int(&route->device),
		SPA_PARAM_ROUTE_name, SPA_POD_String(&name),
		SPA_PARAM_ROUTE_description, SPA_POD_OPT_String(&description)) < 0)
		return false;
	/* clang-format on */
	if (props && spa_pod_is_object(props))
		read_channels(props, &route->volume);
	COPY_TEXT(route->name, name);
	COPY_TEXT(route->description, or_else(description, name));
	return direction == SPA_DIRECTION_OUTPUT;
}

void pod_read_socket(const struct spa_pod *param, struct card *card)
{
	const struct spa_pod *list = find_value(param, SPA_PARAM_ROUTE_devices);
	const struct spa_pod *availability = find_value(param, SPA_PARAM_ROUTE_available);
	uint32_t available = SPA_PARAM_AVAILABILITY_unknown;
	int32_t devices[MAX_PORTS];

	if (availability)
		spa_pod_get_id(availability, &available);
	for (uint32_t i = list ? spa_pod_copy_array(list, SPA_TYPE_Int, devices, MAX_PORTS) : 0;
	     i-- > 0;) {
		card->sockets |= card_device_bit(devices[i]);
		if (available != SPA_PARAM_AVAILABILITY_no)
			card->plugged |= card_device_bit(devices[i]);
	}
}

struct spa_pod *pod_switch(struct spa_pod_builder *builder, const char *name, bool on)
{
	struct props_writer writer;

	props_begin(&writer, builder);
	props_add_bool(&writer, name, on);
	return props_end(&writer);
}

struct volume volume_full(uint32_t channels)
{
	struct volume volume = { .count = SPA_MIN(channels, (uint32_t)MAX_PORTS) };

	for (uint32_t c = 0; c < volume.count; c++)
		volume.gain[c] = 1;
	return volume;
}

float volume_db(const struct volume *volume)
{
	float loudest = volume->count > 0 ? 0 : 1;

	for (uint32_t c = 0; c < volume->count; c++)
		loudest = fmaxf(loudest, volume->gain[c]);
	return roundf(200 * log10f(loudest)) / 10;
}

bool volume_equal(const struct volume *a, const struct volume *b)
{
	for (uint32_t c = 0; c < a->count; c++)
		if (a->gain[c] != b->gain[c])
			return false;
	return a->count == b->count && a->muted == b->muted;
}

/* clang-format off */
struct spa_pod *pod_mono_input(struct spa_pod_builder *builder)
{
	struct spa_audio_info_raw mono = { .format = SPA_AUDIO_FORMAT_F32P, .rate = ANY_RATE,
	                                   .channels = 1, .position = { SPA_AUDIO_CHANNEL_MONO } };
	struct spa_pod *format = spa_format_audio_raw_build(builder, SPA_PARAM_Format, &mono);

	return spa_pod_builder_add_object(builder,
		SPA_TYPE_OBJECT_ParamPortConfig, SPA_PARAM_PortConfig,
		SPA_PARAM_PORT_CONFIG_direction, SPA_POD_Id(SPA_DIRECTION_INPUT),
		SPA_PARAM_PORT_CONFIG_mode, SPA_POD_Id(SPA_PARAM_PORT_CONFIG_MODE_dsp),
		SPA_PARAM_PORT_CONFIG_format, SPA_POD_Pod(format));
}

struct spa_pod *pod_volume(struct spa_pod_builder *builder, const struct volume *volume)
{
	return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_Props, SPA_PARAM_Props,
		SPA_PROP_volume, SPA_POD_Float(1.0f),
		SPA_PROP_mute, SPA_POD_Bool(volume->muted),
		SPA_PROP_channelVolumes,
			SPA_POD_Array(sizeof(float), SPA_TYPE_Float, volume->count, volume->gain));
}

struct spa_pod *pod_route(struct spa_pod_builder *builder, const struct route *route,
                          const struct spa_pod *props)
{
	return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamRoute, SPA_PARAM_Route,
		SPA_PARAM_ROUTE_index, SPA_POD_Int(route->index),
		SPA_PARAM_ROUTE_device, SPA_POD_Int(route->device),
		SPA_PARAM_ROUTE_props, SPA_POD_Pod(props),
		SPA_PARAM_ROUTE_save, SPA_POD_Bool(true));
}
/* clang-format on */
