/* SPDX-License-Identifier: MIT */
#include "settings/state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "settings/preset.h"
#include "settings/value.h"

#define FILE_NAME "state.json"

const char *const state_engines[N_ENGINES] = { "filter-chain", "native" };

void state_init(struct state *state)
{
	*state = (struct state){ 0 };
	values_clear(state->ordinary.values);
	for (int i = 0; i < N_ENGINES; i++)
		values_clear(state->configs[i].values);
}

void profile_clear(struct profile *profile)
{
	state_set_text(&profile->preset, NULL);
	values_clear(profile->values);
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		state_set_text(&profile->files[id], NULL);
}

void state_free(struct state *state)
{
	state_free_devices(state);
	app_rules_free(&state->apps);
	free(state->engine);
	free(state->output);
	profile_clear(&state->ordinary);
	state_init(state);
}

/* Renames a damaged file, never over an earlier one, and adds the outcome to `fault`. */
static bool set_aside(const char *path, struct fault *fault)
{
	char *target = path_follow_links(path);
	char *aside = NULL;
	unsigned number = 1;

	do {
		free(aside);
		aside = target ? path_format("%s.damaged-%u", target, number++) : NULL;
	} while (aside && access(aside, F_OK) == 0);

	bool moved = aside && rename(target, aside) == 0;

	if (moved)
		fault_set(fault, 0, "%s; it is kept as %s", fault->text, aside);
	free(aside);
	free(target);
	return moved;
}

int state_load(struct state *state, struct fault *fault)
{
	char *path = path_in_state(FILE_NAME);
	char *text = NULL;
	int res = path ? file_read(path, &text, fault)
	               : fault_cannot(fault, -ENOMEM, "find", FILE_NAME);

	state_init(state);
	if (res >= 0 && (res = state_parse(text, (size_t)res, state, fault)) != 0)
		fault_set(fault, res, "%s: %s", path, fault->text);
	if (res == -ENOENT)
		res = 0;
	else if (res == -EBADMSG || res == -EFBIG)
		state->keep_file = !set_aside(path, fault);
	else
		state->keep_file = res < 0;
	free(text);
	free(path);
	return res;
}

int state_save(const struct state *state, struct fault *fault)
{
	char *path = path_in_state(FILE_NAME);
	char *text = state_format(state);
	int res;

	if (!path || !text)
		res = fault_cannot(fault, -ENOMEM, "write", FILE_NAME);
	else if (state->keep_file && access(path, F_OK) == 0)
		res = fault_set(fault, -EPERM, "%s could not be read, so it is not overwritten",
		                path);
	else
		res = file_write(path, text, strlen(text), fault);
	free(text);
	free(path);
	return res;
}

int state_set_text(char **field, const char *text)
{
	char *copy = text ? strdup(text) : NULL;

	if (text && !copy)
		return -ENOMEM;
	free(*field);
	*field = copy;
	return 0;
}

void state_swap_sound(struct state *state, struct state *other)
{
	struct state was = *state;

	state->ordinary = other->ordinary;
	state->devices = other->devices;
	state->n_devices = other->n_devices;
	state->corrections = other->corrections;
	state->n_corrections = other->n_corrections;
	other->ordinary = was.ordinary;
	other->devices = was.devices;
	other->n_devices = was.n_devices;
	other->corrections = was.corrections;
	other->n_corrections = was.n_corrections;

	state->ordinary.values[VELOUR_ENABLED] = was.ordinary.values[VELOUR_ENABLED];
	for (struct device_rule *rule = state->devices; rule < state->devices + state->n_devices;
	     rule++) {
		const struct device_rule *before = state_find_device(other, rule->id);

		rule->profile.values[VELOUR_ENABLED] =
			before ? before->profile.values[VELOUR_ENABLED] : NAN;
	}
}

static struct profile *profile_at(struct state *state, size_t index)
{
	return index == 0 ? &state->ordinary : &state->devices[index - 1].profile;
}

void state_forget_preset(struct state *state, const char *name)
{
	for (size_t i = 0; i <= state->n_devices; i++) {
		char **preset = &profile_at(state, i)->preset;

		if (*preset && strcmp(*preset, name) == 0)
			state_set_text(preset, NULL);
	}
}

static size_t engine_index(const char *engine)
{
	return engine && strcmp(engine, state_engines[1]) == 0;
}

const char *state_engine(const struct state *state)
{
	if (state->engine)
		return state_engines[engine_index(state->engine)];

	/* A dangling link counts as a config: running another in silence would hide it. */
	char *path = path_in_config("filter-chain.conf");
	bool has_config = path && lstat(path, &(struct stat){ 0 }) == 0;

	free(path);
	return state_engines[!has_config && VELOUR_HAS_NATIVE];
}

struct config_values *state_config(struct state *state, const char *engine)
{
	return &state->configs[engine_index(engine)];
}

/* A device's equaliser and response are no config's to take away. */
static void forget_value(struct state *state, enum velour_param id)
{
	for (size_t i = 0; i <= state->n_devices; i++)
		profile_at(state, i)->values[id] = NAN;
	for (size_t i = 0; preset_may_bring(id) && i < state->n_corrections; i++)
		state->corrections[i].profile.values[id] = NAN;
}

bool state_see_config(struct state *state, const char *engine, const float *values, bool is_switch)
{
	struct config_values *last = state_config(state, engine);
	bool may_be_edit = last->seen || !is_switch, changed = last->seen != (values != NULL);

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		/* Clamped as the file would have it, or a restart would look like an edit. */
		float value =
			values && !isnan(values[id]) && !(velour_params[id].flags & VELOUR_UNSAVED)
				? velour_param_clamp(id, values[id])
				: NAN;
		float before = isnan(last->values[id]) ? velour_params[id].def : last->values[id];

		if (may_be_edit && !isnan(value) && value != before)
			forget_value(state, id);
		changed |= isnan(value) ? !isnan(last->values[id]) : value != last->values[id];
		last->values[id] = value;
	}
	last->seen = values != NULL;
	return changed;
}
