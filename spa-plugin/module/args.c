/* SPDX-License-Identifier: MIT */
#include "spa-plugin/module/args.h"

#include <math.h>
#include <unistd.h>

#include <spa/param/audio/raw.h>
#include <spa/utils/json.h>

#define KEY_CONTROL "control"
#define KEY_FILES "files"
#define KEY_BYTES 256

#define refuse(...)                                                                                \
	({                                                                                         \
		pw_log_error("velour: " __VA_ARGS__);                                              \
		-EINVAL;                                                                           \
	})

static const char *const stream_keys[] = {
	[SPA_DIRECTION_INPUT] = "capture.props",
	[SPA_DIRECTION_OUTPUT] = "playback.props",
};

/* NAN unless the whole token is a number, or true or false for a toggle. */
static float parse_value(const struct velour_param_info *param, const char *token, int length)
{
	char *end;
	bool flag;

	if (param->kind == VELOUR_KIND_TOGGLE && spa_json_parse_bool(token, length, &flag) > 0)
		return flag;

	float value = spa_strtof(token, &end);

	return end == token + length ? value : NAN;
}

static int parse_control(struct spa_json *json, enum velour_param id, float *value)
{
	const struct velour_param_info *param = &velour_params[id];
	const char *token;
	int length = spa_json_next(json, &token);

	if (length <= 0)
		return refuse("control %s has no value", param->key);
	*value = parse_value(param, token, length);
	if (velour_param_clamp(id, *value) != *value)
		return refuse("control %s = %.*s: needs a %s number from %g to %g", param->key,
		              length, token, param->kind < VELOUR_KIND_LINEAR ? "whole" : "plain",
		              param->min, param->max);
	return 0;
}

static int parse_controls(float values[VELOUR_N_PARAMS], const char *text)
{
	const char *previous = "the start", *token;
	struct spa_json outer, json;
	char key[KEY_BYTES];
	int length, res;

	spa_json_init(&outer, text, strlen(text));
	if (spa_json_enter_object(&outer, &json) <= 0)
		return refuse("%s needs a block in { }", KEY_CONTROL);
	while ((length = spa_json_next(&json, &token)) > 0) {
		int id = spa_json_parse_stringn(token, length, key, sizeof(key)) > 0
		                 ? velour_param_find(key)
		                 : -ENOENT;

		/* The 5 of "4,5" arrives here, so say what came before it. */
		if (id < 0)
			return refuse("unknown control %.*s after %s", length, token, previous);
		if ((res = parse_control(&json, (enum velour_param)id, &values[id])) < 0)
			return res;
		previous = velour_params[id].key;
	}
	return length < 0 ? refuse("%s cannot be read after %s", KEY_CONTROL, previous) : 0;
}

static int parse_files(struct velour_files *files, const char *text)
{
	struct spa_json outer, json;
	char key[KEY_BYTES];

	spa_json_init(&outer, text, strlen(text));
	if (spa_json_enter_object(&outer, &json) <= 0)
		return refuse("%s needs a block in { }", KEY_FILES);
	while (spa_json_get_string(&json, key, sizeof(key)) > 0) {
		int id = velour_asset_find(key);

		if (id < 0)
			return refuse("unknown file %s", key);
		if (spa_json_get_string(&json, files->path[id], VELOUR_PATH_BYTES) <= 0)
			return refuse("the file %s needs a path of under %d bytes", key,
			              VELOUR_PATH_BYTES);
	}
	return 0;
}

static int parse_layout(struct args *args)
{
	const char *position = pw_properties_get(args->all, SPA_KEY_AUDIO_POSITION);
	const char *channels = pw_properties_get(args->all, PW_KEY_AUDIO_CHANNELS);
	uint32_t count;

	if (positions_parse(&args->positions, position) < 0)
		return refuse(SPA_KEY_AUDIO_POSITION " = %s: " POSITIONS_RULE, position);
	if (channels &&
	    !(spa_atou32(channels, &count, 10) && count == args->positions.layout.channels))
		return refuse(PW_KEY_AUDIO_CHANNELS " = %s, but " SPA_KEY_AUDIO_POSITION " has %u",
		              channels, args->positions.layout.channels);
	return 0;
}

/* Any argument that isn't ours is a property of both streams. Those all have a dot in them. */
static int share_properties(struct args *args)
{
	const struct spa_dict_item *item;

	spa_dict_for_each(item, &args->all->dict) {
		if (spa_streq(item->key, KEY_CONTROL) || spa_streq(item->key, KEY_FILES) ||
		    spa_streq(item->key, stream_keys[0]) || spa_streq(item->key, stream_keys[1]))
			continue;
		if (!strchr(item->key, '.') || spa_streq(item->key, "filter.graph"))
			return refuse("unknown argument %s", item->key);
		pw_properties_set(args->stream[SPA_DIRECTION_INPUT], item->key, item->value);
		if (!spa_streq(item->key, PW_KEY_NODE_NAME))
			pw_properties_set(args->stream[SPA_DIRECTION_OUTPUT], item->key,
			                  item->value);
	}
	return 0;
}

static int parse_stream(struct args *args, enum spa_direction direction)
{
	const char *text = pw_properties_get(args->all, stream_keys[direction]);

	if (text && *text != '{')
		return refuse("%s needs a block in { }", stream_keys[direction]);
	if (text)
		pw_properties_update_string(args->stream[direction], text, strlen(text));
	return 0;
}

static struct pw_properties *new_stream_properties(void)
{
	/* The two run at the graph's rate, so that a block in is a block out. */
	return pw_properties_new(PW_KEY_NODE_VIRTUAL, "true", PW_KEY_NODE_DESCRIPTION, "Velour",
	                         PW_KEY_MEDIA_NAME, "Velour", "resample.disable", "true", NULL);
}

static void set_defaults(struct args *args)
{
	struct pw_properties *sink = args->stream[SPA_DIRECTION_INPUT];
	struct pw_properties *output = args->stream[SPA_DIRECTION_OUTPUT];

	pw_properties_set(sink, PW_KEY_NODE_NAME, "velour");
	pw_properties_set(sink, PW_KEY_MEDIA_CLASS, "Audio/Sink");
	pw_properties_set(sink, "velour.engine", "native");
	pw_properties_set(output, PW_KEY_NODE_PASSIVE, "true");
	/* One group shares a clock; one link group keeps our output from being fed back to us. */
	for (int i = 0; i < 2; i++) {
		pw_properties_setf(args->stream[i], PW_KEY_NODE_GROUP, "velour-%d-%p", getpid(),
		                   (void *)args);
		pw_properties_set(args->stream[i], PW_KEY_NODE_LINK_GROUP,
		                  pw_properties_get(args->stream[i], PW_KEY_NODE_GROUP));
	}
}

/* The streams get AUX0, AUX1 and so on, which PipeWire links in order. The roles stay. */
static void number_channels(struct args *args)
{
	for (uint32_t c = 0; c < args->positions.layout.channels; c++)
		args->positions.id[c] = SPA_AUDIO_CHANNEL_AUX0 + c;
	for (int i = 0; i < 2; i++)
		pw_properties_set(args->stream[i], SPA_KEY_AUDIO_POSITION, NULL);
	pw_properties_set(args->stream[SPA_DIRECTION_OUTPUT], PW_KEY_STREAM_DONT_REMIX, "true");
}

int args_parse(struct args *args, const char *text)
{
	const char *controls, *name, *files;
	int res;

	args->all = pw_properties_new_string(text ? text : "");
	args->stream[SPA_DIRECTION_INPUT] = new_stream_properties();
	args->stream[SPA_DIRECTION_OUTPUT] = new_stream_properties();
	if (!args->all || !args->stream[0] || !args->stream[1])
		return -ENOMEM;
	set_defaults(args);
	files = pw_properties_get(args->all, KEY_FILES);
	if ((res = parse_layout(args)) < 0 || (res = share_properties(args)) < 0)
		return res;
	if (positions_are_ambiguous(&args->positions))
		number_channels(args);
	if ((res = parse_stream(args, SPA_DIRECTION_INPUT)) < 0 ||
	    (res = parse_stream(args, SPA_DIRECTION_OUTPUT)) < 0)
		return res;

	name = pw_properties_get(args->stream[SPA_DIRECTION_INPUT], PW_KEY_NODE_NAME);
	if (!name)
		return refuse("the sink needs a %s", PW_KEY_NODE_NAME);
	if (!pw_properties_get(args->stream[SPA_DIRECTION_OUTPUT], PW_KEY_NODE_NAME))
		pw_properties_setf(args->stream[SPA_DIRECTION_OUTPUT], PW_KEY_NODE_NAME,
		                   "%s.output", name);

	if (files && (res = parse_files(&args->files, files)) < 0)
		return res;
	velour_param_defaults(args->values);
	controls = pw_properties_get(args->all, KEY_CONTROL);
	return controls ? parse_controls(args->values, controls) : 0;
}

void args_clear(struct args *args)
{
	pw_properties_free(args->all);
	pw_properties_free(args->stream[SPA_DIRECTION_INPUT]);
	pw_properties_free(args->stream[SPA_DIRECTION_OUTPUT]);
}
