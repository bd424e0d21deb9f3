/* SPDX-License-Identifier: MIT */
/*
 * The text of the saved state. It is JSON because names can be any text of any length, which INI
 * cannot hold, and because a file that was cut short never parses.
 *
 * Every member but "version" may be missing, and unknown ones are skipped, so a release can add
 * members and keys and keep the version.
 */
#include <errno.h>
#include <json.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "settings/state.h"
#include "settings/value.h"

#define FORMAT_VERSION 1

/* Keeps the first error, so that each step needs no check of its own. */
struct reader {
	int res;
	struct fault *fault;
};

static void damaged(struct reader *r, const char *name)
{
	if (r->res == 0)
		r->res = fault_set(r->fault, 1, "\"%s\" is damaged, and is left out", name);
}

static void require_memory(struct reader *r, bool had_memory)
{
	if (!had_memory && r->res >= 0)
		r->res = fault_set(r->fault, -ENOMEM, "out of memory");
}

/* NULL if it is missing, or is of another type, which loses that member alone. */
static json_object *member(struct reader *r, json_object *object, const char *name, json_type type)
{
	json_object *value = NULL;

	if (!json_object_object_get_ex(object, name, &value) || json_object_is_type(value, type) ||
	    (type == json_type_double && json_object_is_type(value, json_type_int)))
		return value;
	damaged(r, name);
	return NULL;
}

static const char *text_member(struct reader *r, json_object *object, const char *name)
{
	return json_object_get_string(member(r, object, name, json_type_string));
}

static void read_text(struct reader *r, json_object *object, const char *name, char **field)
{
	require_memory(r, state_set_text(field, text_member(r, object, name)) == 0);
}

static void read_values(struct reader *r, json_object *object, const char *name, float *values)
{
	json_object *all = member(r, object, name, json_type_object);

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		json_object *value = member(r, all, velour_params[id].key, json_type_double);

		if (value && !(velour_params[id].flags & VELOUR_UNSAVED))
			values[id] = velour_param_clamp(id, (float)json_object_get_double(value));
	}
}

/*
 * A preset sets hundreds of unused bands. A profile that is "whole" has them without listing them.
 */
static bool is_implied(enum velour_param id)
{
	return velour_params[id].flags & VELOUR_SPARSE &&
	       velour_scope_of(velour_params[id].flags) == VELOUR_SCOPE_PRESET;
}

static void read_profile(struct reader *r, json_object *object, struct profile *profile)
{
	read_text(r, object, "preset", &profile->preset);
	for (enum velour_param id = 0;
	     json_object_get_boolean(member(r, object, "whole", json_type_boolean)) &&
	     id < VELOUR_N_PARAMS;
	     id++)
		if (is_implied(id))
			profile->values[id] = velour_params[id].def;
	read_values(r, object, "values", profile->values);

	json_object *files = member(r, object, "files", json_type_object);

	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		read_text(r, files, velour_assets[id].key, &profile->files[id]);
}

static void read_correction(struct reader *r, json_object *object, const char *id,
                            struct state *state)
{
	struct correction *correction = state_put_correction(state, id);

	require_memory(r, correction);
	if (correction) {
		read_text(r, object, "eq_source", &correction->eq_source);
		read_text(r, object, "ir_source", &correction->ir_source);
		read_profile(r, object, &correction->profile);
	}
}

static void read_device(struct reader *r, json_object *object, const char *id, struct state *state)
{
	struct device_rule *rule = state_put_device(state, id);

	require_memory(r, rule);
	if (rule) {
		read_text(r, object, "bound", &rule->bound);
		rule->is_ordinary =
			json_object_get_boolean(member(r, object, "ordinary", json_type_boolean));
		read_profile(r, object, &rule->profile);
	}
}

static void read_app(struct reader *r, json_object *object, const char *name, struct state *state)
{
	json_object *excluded = member(r, object, "excluded", json_type_boolean);

	if (excluded)
		require_memory(r, app_rules_set(&state->apps, name,
		                                json_object_get_boolean(excluded)) == 0);
}

static void read_rules(struct reader *r, json_object *root, const char *list, struct state *state,
                       void (*read_rule)(struct reader *, json_object *, const char *,
                                         struct state *))
{
	json_object *rules = member(r, root, list, json_type_array);

	for (size_t i = 0; rules && r->res >= 0 && i < json_object_array_length(rules); i++) {
		json_object *rule = json_object_array_get_idx(rules, i);
		const char *name = text_member(r, rule, "name");

		if (name)
			read_rule(r, rule, name, state);
		else
			damaged(r, list);
	}
}

static void read_config(struct reader *r, json_object *object, const char *name,
                        struct config_values *config)
{
	config->seen = json_object_object_get(object, name) != NULL;
	read_values(r, object, name, config->values);
}

/* The first release kept one "config", that of the engine in use, with filter-chain as default. */
static void read_configs(struct reader *r, json_object *root, struct state *state)
{
	json_object *configs = member(r, root, "configs", json_type_object);

	if (!configs)
		read_config(r, root, "config", state_config(state, state->engine));
	for (int i = 0; configs && i < N_ENGINES; i++)
		read_config(r, configs, state_engines[i], &state->configs[i]);
}

static void read_state(struct reader *r, json_object *root, struct state *state)
{
	int version = json_object_get_int(member(r, root, "version", json_type_int));

	if (version > FORMAT_VERSION)
		r->res = fault_set(r->fault, -EBADMSG, "a newer Velour wrote it");
	else if (version != FORMAT_VERSION)
		r->res = fault_set(r->fault, -EBADMSG, "\"version\" is damaged");
	read_text(r, root, "engine", &state->engine);
	read_text(r, root, "output", &state->output);
	read_profile(r, root, &state->ordinary);
	read_rules(r, root, "devices", state, read_device);
	read_rules(r, root, "corrections", state, read_correction);
	read_rules(r, root, "apps", state, read_app);
	read_configs(r, root, state);
}

int state_parse(const char *text, size_t length, struct state *state, struct fault *fault)
{
	struct reader r = { .fault = fault };
	json_tokener *tokener = json_tokener_new();

	state_init(state);
	require_memory(&r, tokener);
	if (!tokener)
		return r.res;

	json_object *root = json_tokener_parse_ex(tokener, text, (int)length);

	if (root && json_tokener_get_parse_end(tokener) == length)
		read_state(&r, root, state);
	else
		r.res = fault_set(fault, -EBADMSG, "it is cut short or is not JSON");
	json_object_put(root);
	json_tokener_free(tokener);
	if (r.res < 0)
		state_free(state);
	return r.res;
}

/* Adds to an object, or with no name to an array. Returns `value`, or NULL and clears `ok`. */
static json_object *put(bool *ok, json_object *parent, const char *name, json_object *value)
{
	if (parent && value &&
	    (name ? json_object_object_add(parent, name, value)
	          : json_object_array_add(parent, value)) == 0)
		return value;
	json_object_put(value);
	*ok = false;
	return NULL;
}

static void put_text(bool *ok, json_object *object, const char *name, const char *text)
{
	if (text)
		put(ok, object, name, json_object_new_string(text));
}

static void put_values(bool *ok, json_object *object, const char *name, const float *values)
{
	json_object *all = put(ok, object, name, json_object_new_object());

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		float value = velour_param_clamp(id, values[id]);

		if (!isnan(values[id]) && !(velour_params[id].flags & VELOUR_UNSAVED))
			put(ok, all, velour_params[id].key,
			    json_object_new_double_s(value, number_format(value).text));
	}
}

static void put_profile(bool *ok, json_object *object, const struct profile *profile,
                        bool with_switch)
{
	float values[VELOUR_N_PARAMS];
	json_object *files = NULL;
	bool whole = true;

	memcpy(values, profile->values, sizeof(values));
	values[VELOUR_ENABLED] = with_switch ? values[VELOUR_ENABLED] : NAN;
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		whole &= !is_implied(id) || !isnan(values[id]);
	for (enum velour_param id = 0; whole && id < VELOUR_N_PARAMS; id++)
		if (is_implied(id) && velour_param_is_unused(id, values[id]))
			values[id] = NAN;
	put_text(ok, object, "preset", profile->preset);
	if (whole)
		put(ok, object, "whole", json_object_new_boolean(true));
	put_values(ok, object, "values", values);
	for (int id = 0; id < VELOUR_N_ASSETS; id++) {
		if (profile->files[id] && !files)
			files = put(ok, object, "files", json_object_new_object());
		put_text(ok, files, velour_assets[id].key, profile->files[id]);
	}
}

static void put_sound(bool *ok, json_object *root, const struct state *state, bool with_switch)
{
	put_profile(ok, root, &state->ordinary, with_switch);

	json_object *devices = put(ok, root, "devices", json_object_new_array());
	json_object *corrections = put(ok, root, "corrections", json_object_new_array());

	for (size_t i = 0; i < state->n_devices; i++) {
		json_object *rule = put(ok, devices, NULL, json_object_new_object());

		put_text(ok, rule, "name", state->devices[i].id);
		put_text(ok, rule, "bound", state->devices[i].bound);
		if (state->devices[i].is_ordinary)
			put(ok, rule, "ordinary", json_object_new_boolean(true));
		put_profile(ok, rule, &state->devices[i].profile, with_switch);
	}
	for (size_t i = 0; i < state->n_corrections; i++) {
		const struct correction *correction = &state->corrections[i];

		if (!state_needs_correction(state, correction))
			continue;

		json_object *item = put(ok, corrections, NULL, json_object_new_object());

		put_text(ok, item, "name", correction->id);
		put_text(ok, item, "eq_source", correction->eq_source);
		put_text(ok, item, "ir_source", correction->ir_source);
		put_profile(ok, item, &correction->profile, false);
	}
}

static void put_set_up(bool *ok, json_object *root, const struct state *state)
{
	put_text(ok, root, "engine", state->engine);
	put_text(ok, root, "output", state->output);

	json_object *apps = put(ok, root, "apps", json_object_new_array());
	json_object *configs = put(ok, root, "configs", json_object_new_object());

	for (size_t i = 0; i < state->apps.count; i++) {
		json_object *rule = put(ok, apps, NULL, json_object_new_object());

		put_text(ok, rule, "name", state->apps.list[i].name);
		put(ok, rule, "excluded", json_object_new_boolean(state->apps.list[i].excluded));
	}
	for (int i = 0; i < N_ENGINES; i++)
		if (state->configs[i].seen)
			put_values(ok, configs, state_engines[i], state->configs[i].values);
}

static char *format(const struct state *state, bool all)
{
	json_object *root = json_object_new_object();
	bool ok = true;

	put(&ok, root, "version", json_object_new_int(FORMAT_VERSION));
	put_sound(&ok, root, state, all);
	if (all)
		put_set_up(&ok, root, state);

	int style =
		all ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED : JSON_C_TO_STRING_PLAIN;
	const char *json =
		ok ? json_object_to_json_string_ext(root, style | JSON_C_TO_STRING_NOSLASHESCAPE)
		   : NULL;
	char *text = json ? path_format("%s\n", json) : NULL;

	json_object_put(root);
	return text;
}

char *state_format(const struct state *state)
{
	return format(state, true);
}

char *state_format_sound(const struct state *state)
{
	return format(state, false);
}
