/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/jumps.h"

#include <math.h>

#include "ctl/common/util.h"
#include "dsp/rise.h"
#include "ir/midrange.h"
#include "settings/value.h"

/* Only the native engine plays the files. */
static float midrange_db(struct sound sound, const char *engine)
{
	if (!same(engine, ENGINE_NATIVE))
		sound.files = (struct velour_files){ 0 };
	return roundf(RISE_COUNTS_PER_DB * sound_midrange_db(&sound)) / RISE_COUNTS_PER_DB;
}

static bool is_own(unsigned flags, const struct output *output, bool rule_sets_it)
{
	enum velour_scope scope = velour_scope_of(flags);

	return scope == VELOUR_SCOPE_DEVICE ||
	       (scope == VELOUR_SCOPE_PRESET && (output->has_bound || rule_sets_it));
}

/* A gain of the device's own counts only while its effect is on, whoever has switched that. */
static bool is_switch_of_own(const struct profile *own, enum velour_param id)
{
	for (enum velour_param row = 0;
	     velour_params[id].kind == VELOUR_KIND_TOGGLE && row < VELOUR_N_PARAMS; row++)
		if (!isnan(own->values[row]) && velour_param_switch(row) == (int)id)
			return true;
	return false;
}

/* A new instance runs from the present config, whichever engine plays now. */
static const char *next_engine(const struct outputs *outputs, const struct output *output)
{
	if (outputs->host && !outputs->host->ops->needs_config)
		return ENGINE_LADSPA_SINK;
	return output->view.is_foreign ? output->view.engine : outputs->engine;
}

float jumps_bypass_db(const struct outputs *outputs, const struct output *output,
                      const struct sound *sound)
{
	const struct device_rule *rule =
		output->problem.text[0]
			? NULL
			: state_find_device(outputs->context->state, output->view.device.id);
	struct sound own = *sound;

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (id != VELOUR_LOUDNESS_VOLUME &&
		    !is_own(velour_params[id].flags, output,
		            rule && (!isnan(rule->profile.values[id]) ||
		                     is_switch_of_own(&rule->profile, id))))
			own.values[id] = NAN;
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++)
		if (!is_own(velour_assets[id].flags, output, rule && rule->profile.files[id]))
			own.files.path[id][0] = '\0';
	return velour_param_clamp(VELOUR_BYPASS_GAIN,
	                          midrange_db(own, next_engine(outputs, output)));
}

float jumps_without_velour_db(const struct output *output)
{
	return output->view.instance[0] ? -midrange_db(output->view.sound, output->view.engine) : 0;
}

static bool changes_scope(const float changes[VELOUR_N_PARAMS], enum velour_scope scope,
                          bool only_switches)
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (!isnan(changes[id]) && velour_scope_of(velour_params[id].flags) == scope &&
		    (!only_switches || velour_params[id].kind == VELOUR_KIND_TOGGLE))
			return true;
	return false;
}

/* A gain or an amount that the user sets by name is meant to be heard at once. */
bool jumps_may_rise(const struct output *output, const float changes[VELOUR_N_PARAMS])
{
	return changes_scope(changes, VELOUR_SCOPE_DEVICE, false) ||
	       (output->sound.values[VELOUR_BYPASS_GAIN] < 0 &&
	        changes_scope(changes, VELOUR_SCOPE_PRESET, true));
}

/* With nothing playing there is no jump, and the rise would only wait for the next sound. */
static void add_rise(struct output *output, float changes[VELOUR_N_PARAMS], float db)
{
	float count = velour_param_clamp(VELOUR_RISE_TRIGGER,
	                                 output->view.sound.values[VELOUR_RISE_TRIGGER]);

	if (db < LEAST_RISE_DB)
		return;
	output->rise = (struct rise_note){ db, output->view.flow == FLOW_PLAYING };
	if (output->rise.is_slow)
		changes[VELOUR_RISE_TRIGGER] =
			(uint16_t)lroundf(count + RISE_COUNTS_PER_DB * fminf(db, RISE_MOST_DB));
}

void jumps_soften(struct output *output, float changes[VELOUR_N_PARAMS],
                  const struct velour_files *files)
{
	const struct sound *before = &output->view.sound;
	struct sound after = *before;

	values_overlay(after.values, changes);
	after.files = files ? *files : before->files;
	if (changes[VELOUR_BYPASS_GAIN] > before->values[VELOUR_BYPASS_GAIN] ||
	    changes_scope(changes, VELOUR_SCOPE_DEVICE, false) ||
	    !same(after.files.path[VELOUR_ASSET_CORRECTION_IR],
	          before->files.path[VELOUR_ASSET_CORRECTION_IR]))
		add_rise(output, changes,
		         midrange_db(after, output->view.engine) -
		                 midrange_db(*before, output->view.engine));
}

bool jumps_leave(struct output *output, float changes[VELOUR_N_PARAMS])
{
	values_clear(changes);
	if (output->view.is_default || output->view.flow == FLOW_PLAYING)
		add_rise(output, changes, jumps_without_velour_db(output));
	changes[VELOUR_ENABLED] = changes[VELOUR_AUDITION_GAIN] = changes[VELOUR_BYPASS_GAIN] = 0;
	/* A Velour of the user's own stays in the path after `down`, where it must change nothing.
	 */
	return !isnan(changes[VELOUR_RISE_TRIGGER]) ||
	       (output->view.is_foreign && output->view.sound.values[VELOUR_BYPASS_GAIN] < 0);
}
