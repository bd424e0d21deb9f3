/* SPDX-License-Identifier: MIT */
#include "spa-plugin/props.h"

#include <stdio.h>

#include <spa/param/param.h>
#include <spa/param/props.h>
#include <spa/pod/iter.h>
#include <spa/utils/string.h>

#include "spa-plugin/interface.h"

#define NAME_BYTES 64

static void add_name(struct spa_pod_builder *b, enum velour_param id)
{
	char name[NAME_BYTES];

	snprintf(name, sizeof(name), CONTROL_PREFIX "%s", velour_params[id].key);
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
	add_name(b, id);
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

struct spa_pod *props_build(struct spa_pod_builder *b, const float values[VELOUR_N_PARAMS])
{
	struct spa_pod_frame object, params;

	spa_pod_builder_push_object(b, &object, SPA_TYPE_OBJECT_Props, SPA_PARAM_Props);
	spa_pod_builder_prop(b, SPA_PROP_params, 0);
	spa_pod_builder_push_struct(b, &params);
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		add_name(b, id);
		add_value(b, id, values[id]);
	}
	spa_pod_builder_pop(b, &params);
	return spa_pod_builder_pop(b, &object);
}

static bool get_number(const struct spa_pod *pod, float *value)
{
	double real;
	int32_t whole;
	int64_t wide;
	bool flag;

	if (spa_pod_get_double(pod, &real) == 0)
		*value = (float)real;
	else if (spa_pod_get_int(pod, &whole) == 0)
		*value = (float)whole;
	else if (spa_pod_get_long(pod, &wide) == 0)
		*value = (float)wide;
	else if (spa_pod_get_bool(pod, &flag) == 0)
		*value = flag;
	else
		return spa_pod_get_float(pod, value) == 0;
	return true;
}

void props_for_each(const struct spa_pod *props,
                    void (*found)(void *data, const char *name, float value), void *data)
{
	const struct spa_pod_prop *params = spa_pod_find_prop(props, NULL, SPA_PROP_params);
	const struct spa_pod *item;
	const char *name = NULL;
	float value;

	if (!params || !spa_pod_is_struct(&params->value))
		return;
	SPA_POD_STRUCT_FOREACH(&params->value, item) {
		if (!name) {
			if (spa_pod_get_string(item, &name) < 0)
				return;
			continue;
		}
		if (get_number(item, &value))
			found(data, name, value);
		name = NULL;
	}
}

static void take_control(void *data, const char *name, float value)
{
	float *values = data;
	int id = spa_strstartswith(name, CONTROL_PREFIX)
	                 ? velour_param_find(name + strlen(CONTROL_PREFIX))
	                 : -ENOENT;

	if (id >= 0)
		values[id] = velour_param_clamp((enum velour_param)id, value);
}

void props_parse(const struct spa_pod *props, float values[VELOUR_N_PARAMS])
{
	props_for_each(props, take_control, values);
}
