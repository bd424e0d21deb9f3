/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/layers.h"

#include <math.h>

#include "ctl/common/util.h"
#include "ir/makeup.h"
#include "settings/value.h"

/* A rule whose preset can't be read counts as none, rather than as half of its settings. */
static const struct device_rule *rule_of(const struct outputs *outputs, const struct output *output)
{
	return output->problem.text[0]
	               ? NULL
	               : state_find_device(outputs->context->state, output->view.device.id);
}

static struct profile *profile_of(const struct outputs *outputs, struct target target,
                                  enum velour_scope scope)
{
	struct state *state = outputs->context->state;
	const char *device = target.output->view.device.id;

	if (scope == VELOUR_SCOPE_DEVICE)
		return &((struct correction *)must(state_add_correction(state, device)))->profile;
	if (!rule_of(outputs, target.output) && !target.named)
		return &state->ordinary;
	return &((struct device_rule *)must(state_add_device(state, device)))->profile;
}

void layers_read_presets(const struct outputs *outputs, struct output *output)
{
	const struct state *state = outputs->context->state;
	const struct device_rule *rule = state_find_device(state, output->view.device.id);
	struct fault fault;

	output->problem.text[0] = '\0';
	output->has_bound = rule && rule->bound;
	if (output->has_bound && preset_load(rule->bound, &output->bound, &fault) < 0) {
		fault_set(&output->problem, 0, "this device's preset is not in use: %s",
		          fault.text);
		output->has_bound = false;
		rule = NULL;
	}

	const char *name = or_else(rule ? or_else(rule->profile.preset, rule->bound) : NULL,
	                           state->ordinary.preset);

	COPY_TEXT(output->preset_name,
	          name && preset_load(name, &output->preset, &fault) >= 0 ? name : NULL);
}

static void overlay(struct sound *sound, const struct profile *profile)
{
	values_overlay(sound->values, profile->values);
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (profile->files[id])
			COPY_TEXT(sound->files.path[id], profile->files[id]);
}

static void compose_config(const struct outputs *outputs, const struct output *output,
                           struct sound *sound)
{
	velour_param_defaults(sound->values);
	sound->files =
		output->view.is_foreign ? output->foreign_config.files : outputs->config_files;
	if (output->view.is_foreign)
		values_overlay(sound->values, output->foreign_config.values);
	else if (outputs->engine)
		values_overlay(sound->values,
		               state_config(outputs->context->state, outputs->engine)->values);
}

/* It hides the ordinary loudness too, as it did for those who saved that with an older Velour. */
static void overlay_bound(struct sound *sound, const struct preset *bound)
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (preset_holds(id) || preset_may_bring(id))
			sound->values[id] = bound->values[id];
	preset_apply_files(bound, &sound->files);
}

void layers_compose_saved(const struct outputs *outputs, const struct output *output,
                          struct sound *sound)
{
	struct state *state = outputs->context->state;
	const struct device_rule *rule = rule_of(outputs, output);
	const struct correction *correction = state_find_correction(state, output->view.device.id);
	float *values = sound->values;

	compose_config(outputs, output, sound);
	overlay(sound, &state->ordinary);
	if (output->has_bound)
		overlay_bound(sound, &output->bound);
	if (rule)
		overlay(sound, &rule->profile);
	if (correction)
		overlay(sound, &correction->profile);
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (velour_params[id].flags & VELOUR_UNSAVED)
			values[id] = output->sound.values[id];
	/* On PulseAudio each change can click, so these are passed on only when they are of use. */
	values[VELOUR_CALL_ACTIVE] =
		(float)(output->view.in_call &&
	                (values[VELOUR_ROOM_ENABLED] != 0 || values[VELOUR_CHORUS_ENABLED] != 0));
	values[VELOUR_LOUDNESS_VOLUME] =
		values[VELOUR_LOUDNESS_ENABLED] == 0
			? 0
			: velour_param_clamp(VELOUR_LOUDNESS_VOLUME, output->view.volume_db);
}

/* A new instance runs from the present config, whichever engine plays now. */
static bool lacks_convolver(const struct outputs *outputs, const struct output *output)
{
	const char *engine = output->view.is_foreign
	                             ? output->view.engine
	                             : or_else(outputs->engine, output->view.engine);

	return (outputs->host && !outputs->host->ops->needs_config) ||
	       (engine && !same(engine, ENGINE_NATIVE));
}

void layers_drop_makeup(const struct outputs *outputs, const struct output *output,
                        const struct velour_files *files, float values[VELOUR_N_PARAMS])
{
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++)
		if (files->path[id][0] && lacks_convolver(outputs, output))
			ir_drop_makeup(id, values);
}

void layers_compose(const struct outputs *outputs, const struct output *output, struct sound *sound)
{
	layers_compose_saved(outputs, output, sound);
	layers_drop_makeup(outputs, output, &sound->files, sound->values);
}

/* The master switch is one for all devices, unless one is named. */
void layers_set_value(struct outputs *outputs, struct target target, enum velour_param id,
                      float value)
{
	struct state *state = outputs->context->state;
	enum velour_scope scope = velour_scope_of(velour_params[id].flags);

	if (scope == VELOUR_SCOPE_RUNTIME) {
		target.output->sound.values[id] = isnan(value) ? velour_params[id].def : value;
		return;
	}
	if (scope == VELOUR_SCOPE_GLOBAL && !target.named) {
		state->ordinary.values[id] = value;
		for (size_t i = 0; i < state->n_devices; i++)
			state->devices[i].profile.values[id] = NAN;
	} else {
		profile_of(outputs, target, scope)->values[id] = value;
	}
	outputs->context->state_changed(outputs->context->data);
}

void layers_keep_loudness(struct outputs *outputs, struct target target, enum velour_param id,
                          float value)
{
	struct sound sound;

	layers_read_presets(outputs, target.output);
	layers_compose(outputs, target.output, &sound);
	if (sound.values[id] != value)
		layers_set_value(outputs, target, id, value);
}

void layers_reset_value(struct outputs *outputs, struct target target, enum velour_param id)
{
	struct sound config;

	layers_set_value(outputs, target, id, NAN);
	if (!preset_may_bring(id))
		return;
	compose_config(outputs, target.output, &config);
	layers_keep_loudness(outputs, target, id, config.values[id]);
}

void layers_set_file(struct outputs *outputs, struct target target, enum velour_asset_id id,
                     const char *path)
{
	state_set_text(
		&profile_of(outputs, target, velour_scope_of(velour_assets[id].flags))->files[id],
		path);
	outputs->context->state_changed(outputs->context->data);
}

void layers_set_preset_name(struct outputs *outputs, struct target target, const char *name)
{
	state_set_text(&profile_of(outputs, target, VELOUR_SCOPE_PRESET)->preset, name);
	outputs->context->state_changed(outputs->context->data);
}
