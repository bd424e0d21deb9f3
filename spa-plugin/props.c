/* SPDX-License-Identifier: MIT */
#include "spa-plugin/props.h"

#include <math.h>
#include <stdio.h>

#include <spa/param/param.h>
#include <spa/param/props.h>
#include <spa/pod/iter.h>
#include <spa/utils/string.h>

#define NAME_BYTES (PROPS_MAX_PREFIX_BYTES + 64)

static void add_name(struct spa_pod_builder *b, const char *prefix, enum velour_param id)
{
	char name[NAME_BYTES];

	snprintf(name, sizeof(name), "%s%s", prefix, velour_params[id].key);
	spa_pod_builder_string(b, name);
}

static void add_value(struct spa_pod_builder *b, enum velour_param id, float value)
{
	switch (velour_params[id].kind) {
	case VELOUR_KIND_TOGGLE:
		spa_pod_builder_bool(b, value != 0);
		break;
	case VELOUR_KIND_CHOICE:
	case VELOUR_KIND_COUNTER:
		spa_pod_builder_int(b, (int32_t)value);
		break;
	default:
		spa_pod_builder_float(b, value);
	}
}

struct spa_pod *props_build_info(struct spa_pod_builder *b, enum velour_param id)
{
	const struct velour_param_info *param = &velour_params[id];
	struct spa_pod_frame object, range;

	spa_pod_builder_push_object(b, &object, SPA_TYPE_OBJECT_PropInfo, SPA_PARAM_PropInfo);
	spa_pod_builder_prop(b, SPA_PROP_INFO_name, 0);
	add_name(b, CONTROL_PREFIX, id);
	spa_pod_builder_prop(b, SPA_PROP_INFO_description, 0);
	spa_pod_builder_string(b, param->help);
	spa_pod_builder_prop(b, SPA_PROP_INFO_type, 0);
	spa_pod_builder_push_choice(
		b, &range, param->kind == VELOUR_KIND_TOGGLE ? SPA_CHOICE_Enum : SPA_CHOICE_Range,
		0);
	add_value(b, id, param->def);
	add_value(b, id, param->min);
	add_value(b, id, param->max);
	spa_pod_builder_pop(b, &range);
	spa_pod_builder_prop(b, SPA_PROP_INFO_params, 0);
	spa_pod_builder_bool(b, true);
	return spa_pod_builder_pop(b, &object);
}

void props_begin(struct props_writer *writer, struct spa_pod_builder *builder)
{
	writer->builder = builder;
	spa_pod_builder_push_object(builder, &writer->object, SPA_TYPE_OBJECT_Props,
	                            SPA_PARAM_Props);
	spa_pod_builder_prop(builder, SPA_PROP_params, 0);
	spa_pod_builder_push_struct(builder, &writer->list);
}

void props_add_bool(struct props_writer *writer, const char *name, bool value)
{
	spa_pod_builder_string(writer->builder, name);
	spa_pod_builder_bool(writer->builder, value);
}

void props_add_float(struct props_writer *writer, const char *name, float value)
{
	spa_pod_builder_string(writer->builder, name);
	spa_pod_builder_float(writer->builder, value);
}

void props_add_text(struct props_writer *writer, const char *name, const char *text)
{
	spa_pod_builder_string(writer->builder, name);
	spa_pod_builder_string(writer->builder, text);
}

void props_add_curve(struct props_writer *writer, const char *name, const float *curve,
                     uint32_t count)
{
	spa_pod_builder_string(writer->builder, name);
	spa_pod_builder_array(writer->builder, sizeof(float), SPA_TYPE_Float, count, curve);
}

struct spa_pod *props_end(struct props_writer *writer)
{
	spa_pod_builder_pop(writer->builder, &writer->list);
	return spa_pod_builder_pop(writer->builder, &writer->object);
}

static void add_row(struct props_writer *writer, const char *prefix, enum velour_param id,
                    float value)
{
	if (isnan(value))
		return;
	add_name(writer->builder, prefix, id);
	add_value(writer->builder, id, value);
}

void props_add_values(struct props_writer *writer, const char *prefix,
                      const float values[VELOUR_N_PARAMS])
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		add_row(writer, prefix, id, values[id]);
}

static bool holds_sound_down(enum velour_param id, float from, float to)
{
	return id == VELOUR_RISE_TRIGGER ||
	       ((id == VELOUR_AUDITION_GAIN || id == VELOUR_BYPASS_GAIN) && to < from);
}

void props_add_change(struct props_writer *writer, const char *prefix,
                      const float from[VELOUR_N_PARAMS], const float to[VELOUR_N_PARAMS])
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (holds_sound_down(id, from[id], to[id]))
			add_row(writer, prefix, id, to[id]);
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (!holds_sound_down(id, from[id], to[id]))
			add_row(writer, prefix, id, to[id]);
}

void props_add_files(struct props_writer *writer, const struct velour_files *files)
{
	char name[NAME_BYTES];

	for (int id = 0; id < VELOUR_N_ASSETS; id++) {
		snprintf(name, sizeof(name), CONTROL_PREFIX "%s", velour_assets[id].key);
		props_add_text(writer, name, files->path[id]);
	}
}

static float number_in(const struct spa_pod *pod)
{
	float value;
	double real;
	int32_t whole;
	int64_t wide;
	bool flag;

	if (spa_pod_get_float(pod, &value) == 0)
		return value;
	if (spa_pod_get_double(pod, &real) == 0)
		return (float)real;
	if (spa_pod_get_int(pod, &whole) == 0)
		return (float)whole;
	if (spa_pod_get_long(pod, &wide) == 0)
		return (float)wide;
	return spa_pod_get_bool(pod, &flag) == 0 ? (float)flag : NAN;
}

struct props_reader props_open(const struct spa_pod *props)
{
	const struct spa_pod_prop *params = spa_pod_find_prop(props, NULL, SPA_PROP_params);

	if (!params || !spa_pod_is_struct(&params->value))
		return (struct props_reader){ 0 };
	return (struct props_reader){ &params->value, SPA_POD_BODY_CONST(&params->value) };
}

static const struct spa_pod *next_item(struct props_reader *reader)
{
	const struct spa_pod *item = reader->next;

	if (!item || !spa_pod_is_inside(SPA_POD_BODY_CONST(reader->list),
	                                SPA_POD_BODY_SIZE(reader->list), item))
		return NULL;
	reader->next = spa_pod_next(item);
	return item;
}

bool props_next(struct props_reader *reader, struct prop *prop)
{
	const struct spa_pod *name = next_item(reader), *value = next_item(reader);

	*prop = (struct prop){ 0 };
	if (!value || spa_pod_get_string(name, &prop->name) < 0)
		return false;
	prop->number = number_in(value);
	spa_pod_get_string(value, &prop->text);
	if (spa_pod_is_array(value) && SPA_POD_ARRAY_VALUE_TYPE(value) == SPA_TYPE_Float &&
	    SPA_POD_ARRAY_VALUE_SIZE(value) == sizeof(float))
		prop->curve = spa_pod_get_array(value, &prop->count);
	return true;
}

unsigned props_parse(const struct spa_pod *props, const char *prefix, float values[VELOUR_N_PARAMS])
{
	struct props_reader reader = props_open(props);
	size_t skip = strlen(prefix);
	unsigned count = 0;

	for (struct prop prop; props_next(&reader, &prop);) {
		int id = strncmp(prop.name, prefix, skip) == 0 ? velour_param_find(prop.name + skip)
		                                               : -ENOENT;

		if (id < 0 || isnan(prop.number))
			continue;
		values[id] = velour_param_clamp((enum velour_param)id, prop.number);
		count++;
	}
	return count;
}

void props_parse_files(const struct spa_pod *props, struct velour_files *files)
{
	struct props_reader reader = props_open(props);
	size_t skip = strlen(CONTROL_PREFIX);

	for (struct prop prop; props_next(&reader, &prop);) {
		int id = prop.text && strncmp(prop.name, CONTROL_PREFIX, skip) == 0
		                 ? velour_asset_find(prop.name + skip)
		                 : -ENOENT;

		if (id >= 0 && strlen(prop.text) < VELOUR_PATH_BYTES)
			snprintf(files->path[id], VELOUR_PATH_BYTES, "%s", prop.text);
	}
}
