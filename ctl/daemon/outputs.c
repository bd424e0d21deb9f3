/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/outputs.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/jumps.h"
#include "ctl/daemon/layers.h"
#include "settings/value.h"

/* Only the user's commands are softened. A volume key, say, is meant to be heard at once. */
enum pace {
	AT_ONCE,
	SOFTENED,
};

static const struct sound *heard(const struct output *output)
{
	return output->is_auditioning ? &output->audition : &output->sound;
}

static bool same_files(const struct velour_files *a, const struct velour_files *b)
{
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (!same(a->path[id], b->path[id]))
			return false;
	return true;
}

static int write_changes(const struct outputs *outputs, struct output *output,
                         const float changes[VELOUR_N_PARAMS], const struct velour_files *files,
                         struct fault *fault)
{
	struct sound *known = &output->view.sound;
	int res = outputs->host->ops->write(outputs->host, output->view.device.node, changes, files,
	                                    fault);

	if (res >= 0)
		values_overlay(known->values, changes);
	if (res >= 0 && files)
		known->files = *files;
	return res;
}

/* Sends only what differs, so as not to undo a change that someone makes at the same moment. */
static int send_changes(const struct outputs *outputs, struct output *output,
                        const float values[VELOUR_N_PARAMS], const struct velour_files *files,
                        enum pace pace, struct fault *fault)
{
	const struct sound *known = &output->view.sound;
	bool new_files = same(output->view.engine, ENGINE_NATIVE) &&
	                 (output->resends_files || !same_files(files, &known->files));
	float wanted[VELOUR_N_PARAMS], changes[VELOUR_N_PARAMS];

	/* The counter of rises is the instance's own. */
	memcpy(wanted, values, sizeof(wanted));
	wanted[VELOUR_RISE_TRIGGER] = NAN;

	bool any = values_difference(known->values, wanted, changes) || new_files;

	output->resends_files = false;
	if (!any || !outputs->host || !output->view.instance[0] || output->is_leaving)
		return 0;
	if (pace == SOFTENED && !output->is_auditioning)
		jumps_soften(output, changes, new_files ? files : NULL);
	return write_changes(outputs, output, changes, new_files ? files : NULL, fault);
}

static int send_all(const struct outputs *outputs, struct output *output, enum pace pace,
                    struct fault *fault)
{
	return send_changes(outputs, output, heard(output)->values, &heard(output)->files, pace,
	                    fault);
}

int outputs_send_values(const struct outputs *outputs, struct output *output,
                        const float values[VELOUR_N_PARAMS], struct fault *fault)
{
	bool waits = jumps_may_rise(output, values);
	float now[VELOUR_N_PARAMS];

	if (output->is_auditioning)
		return 0;
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		now[id] = waits && !(velour_params[id].flags & VELOUR_UNSAVED) ? NAN : values[id];
	return send_changes(outputs, output, now, &output->sound.files, AT_ONCE, fault);
}

static void compose(const struct outputs *outputs, const struct output *output, struct sound *sound)
{
	layers_compose(outputs, output, sound);
	sound->values[VELOUR_RISE_TRIGGER] = 0;
	sound->values[VELOUR_BYPASS_GAIN] = jumps_bypass_db(outputs, output, sound);
}

static int refresh(const struct outputs *outputs, struct output *output, enum pace pace,
                   struct fault *fault)
{
	float changes[VELOUR_N_PARAMS];
	struct sound sound;

	compose(outputs, output, &sound);
	values_difference(output->sound.values, sound.values, changes);
	output->sound = sound;
	if (output->is_auditioning)
		return 0;
	return send_changes(outputs, output, changes, &sound.files, pace, fault);
}

static int refresh_all(struct outputs *outputs, enum pace pace, struct fault *fault)
{
	int res = refresh(outputs, &outputs->none, pace, fault);

	outputs_for_each(output, outputs) {
		int result = refresh(outputs, output, pace, fault);

		res = result < 0 ? result : res;
	}
	return res;
}

int outputs_refresh(struct outputs *outputs, struct fault *fault)
{
	return refresh_all(outputs, SOFTENED, fault);
}

static void reread(const struct outputs *outputs, struct output *output)
{
	struct sound sound;

	layers_read_presets(outputs, output);
	compose(outputs, output, &sound);
	output->sound = sound;
}

static void reread_all(struct outputs *outputs)
{
	reread(outputs, &outputs->none);
	outputs_for_each(output, outputs)
		reread(outputs, output);
}

void outputs_use_config(struct outputs *outputs, const struct config *config)
{
	outputs->engine = config->engine;
	config_files(config, &outputs->config_files);
	reread_all(outputs);
}

void outputs_restart(struct outputs *outputs, const float config[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		if (!(velour_params[id].flags & VELOUR_UNSAVED) || id == VELOUR_ACTION_TRIGGER)
			continue;
		outputs->none.sound.values[id] =
			isnan(config[id]) ? velour_params[id].def : config[id];
		outputs_for_each(output, outputs)
			output->sound.values[id] = outputs->none.sound.values[id];
	}
}

int outputs_reload(struct outputs *outputs, struct fault *fault)
{
	int res = 0;

	reread_all(outputs);
	outputs_for_each(output, outputs) {
		int result = send_all(outputs, output, SOFTENED, fault);

		res = result < 0 ? result : res;
	}
	return res;
}

static struct path configured_line(const struct device_view *view)
{
	return path_of("%s %s\n", view->instance, view->device.id);
}

/* The next velourd believes the values of these instances, and gives any other its settings. */
static void record_configured(const struct outputs *outputs)
{
	struct text_buffer buffer;
	FILE *stream = must(text_open(&buffer));
	struct fault fault;

	outputs_for_each(output, outputs)
		if (output->view.instance[0] && !output->is_auditioning && !output->is_leaving)
			fputs(configured_line(&output->view).text, stream);

	AUTO_FREE char *text = must(text_close(&buffer));

	if (runtime_write(RUNTIME_CONFIGURED, text, &fault) < 0)
		log_fault(&fault);
}

int outputs_audition(struct outputs *outputs, struct output *output, const struct sound *sound,
                     struct fault *fault)
{
	bool was_auditioning = output->is_auditioning;

	output->is_auditioning = sound;
	if (sound)
		output->audition = *sound;
	if (!was_auditioning || !sound)
		record_configured(outputs);
	return send_all(outputs, output, AT_ONCE, fault);
}

/* It comes off the record first, so that no later velourd takes the bypass for a setting. */
static void leave(struct outputs *outputs, struct output *output,
                  const float changes[VELOUR_N_PARAMS])
{
	struct fault fault;

	output->is_leaving = true;
	record_configured(outputs);
	if (output->view.is_foreign && runtime_write(RUNTIME_BYPASSED, "", &fault) < 0)
		log_fault(&fault);
	if (write_changes(outputs, output, changes, NULL, &fault) < 0)
		log_fault(&fault);
}

bool outputs_leave(struct outputs *outputs)
{
	float changes[VELOUR_N_PARAMS];
	bool rises = false;

	outputs_for_each(output, outputs) {
		if (!jumps_leave(output, changes))
			continue;
		leave(outputs, output, changes);
		rises |= !isnan(changes[VELOUR_RISE_TRIGGER]);
	}
	return rises;
}

void outputs_stay(struct outputs *outputs)
{
	struct fault fault;

	outputs_for_each(output, outputs) {
		if (!output->is_leaving)
			continue;
		output->is_leaving = false;
		if (send_all(outputs, output, AT_ONCE, &fault) < 0)
			log_fault(&fault);
		record_configured(outputs);
	}
}

static bool was_configured(const struct device_view *view)
{
	AUTO_FREE char *text = NULL;
	struct fault ignored;

	return view->instance[0] &&
	       file_read(runtime_path(RUNTIME_CONFIGURED).text, &text, &ignored) >= 0 &&
	       strstr(text, configured_line(view).text);
}

static void output_init(const struct outputs *outputs, struct output *output,
                        const struct device_view *view)
{
	*output = (struct output){ .view.device = view->device };
	velour_param_defaults(output->sound.values);
	values_clear(output->foreign_config.values);
	if (was_configured(view)) {
		output->view = *view;
		if (view->is_foreign)
			output->foreign_config = view->sound;
	}
	reread(outputs, output);
	output->view.sound = output->sound;
}

/* Returns whether any has gone. */
static bool follow_devices(struct outputs *outputs, const struct view *view)
{
	struct output **end = &outputs->first;
	bool any_gone = false;

	for (struct output *output; (output = *end);) {
		if (view_find(view, output->view.device.node)) {
			end = &output->next;
		} else {
			*end = output->next;
			free(output);
			any_gone = true;
		}
	}
	for (size_t i = 0; i < view->count; i++) {
		if (outputs_find(outputs, view->devices[i].device.node))
			continue;
		*end = must(malloc(sizeof(**end)));
		output_init(outputs, *end, &view->devices[i]);
		end = &(*end)->next;
	}
	return any_gone;
}

static bool adopt_outside_changes(struct outputs *outputs, struct output *output,
                                  const struct device_view *view)
{
	const struct sound *now = &view->sound, *known = &output->view.sound;
	struct target target = { output, false };
	bool any = false;

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		if (isnan(now->values[id]) || now->values[id] == known->values[id])
			continue;
		layers_set_value(outputs, target, id, now->values[id]);
		any = true;
	}
	for (enum velour_asset_id id = 0; same(view->engine, ENGINE_NATIVE) && id < VELOUR_N_ASSETS;
	     id++) {
		if (same(now->files.path[id], known->files.path[id]))
			continue;
		layers_set_file(outputs, target, id, now->files.path[id]);
		any = true;
	}
	return any;
}

static void read_foreign_config(struct output *output)
{
	output->foreign_config = output->view.sound;
	if (unlink(runtime_path(RUNTIME_BYPASSED).text) == 0)
		output->foreign_config.values[VELOUR_ENABLED] = NAN;
}

void outputs_follow(struct outputs *outputs, const struct view *view)
{
	/* An instance misses changes while its device is away, so it comes off the record. */
	bool edited = false, renewed = follow_devices(outputs, view);
	struct fault fault;

	outputs_for_each(output, outputs) {
		const struct device_view *now = view_find(view, output->view.device.node);
		bool is_new = now->instance[0] && !same(now->instance, output->view.instance);
		bool moved = !same(now->device.id, output->view.device.id);

		if (now->instance[0] && !is_new)
			edited |= adopt_outside_changes(outputs, output, now);
		edited |= now->volume_db != output->view.volume_db ||
		          now->in_call != output->view.in_call;
		output->view = *now;
		output->is_auditioning &= !moved;
		if (is_new && now->is_foreign)
			read_foreign_config(output);
		if (!is_new && !moved)
			continue;
		renewed = true;
		reread(outputs, output);
		if (send_all(outputs, output, AT_ONCE, &fault) < 0)
			log_fault(&fault);
	}
	if (edited && refresh_all(outputs, AT_ONCE, &fault) < 0)
		log_fault(&fault);
	if (renewed)
		record_configured(outputs);
}

static bool attenuates(const struct sound *sound)
{
	const float *values = sound->values;
	bool may = sound->files.path[VELOUR_ASSET_IR][0] || values[VELOUR_LEVEL_ENABLED] != 0 ||
	           values[VELOUR_COMPRESS_ENABLED] != 0 || values[VELOUR_LOUDNESS_ENABLED] != 0;

	for (int id = 0; !may && id < VELOUR_N_PARAMS; id++)
		may = values[id] < 0 && values[id] < velour_params[id].def &&
		      same(velour_params[id].unit, "dB");
	return values[VELOUR_ENABLED] != 0 ? may : values[VELOUR_BYPASS_GAIN] < 0;
}

/* A device with settings of its own may be plugged in at any moment. */
bool outputs_attenuate(const struct outputs *outputs)
{
	const struct state *state = outputs->context->state;

	for (size_t i = 0; i < state->n_corrections; i++)
		if (!correction_is_empty(&state->corrections[i]))
			return true;
	return state->n_devices > 0 || attenuates(&outputs->none.sound);
}

bool output_is_modified(const struct output *output)
{
	struct velour_files files = output->sound.files;

	preset_apply_files(&output->preset, &files);
	return output->preset_name[0] && (!preset_matches(&output->preset, output->sound.values) ||
	                                  !same_files(&files, &output->sound.files));
}

struct output *outputs_find(const struct outputs *outputs, const char *node)
{
	outputs_for_each(output, outputs)
		if (same(output->view.device.node, node))
			return output;
	return NULL;
}

struct output *outputs_default(struct outputs *outputs)
{
	outputs_for_each(output, outputs)
		if (output->view.is_default)
			return output;
	return &outputs->none;
}

void outputs_init(struct outputs *outputs, const struct context *context)
{
	*outputs = (struct outputs){ .context = context };
	output_init(outputs, &outputs->none, &(struct device_view){ 0 });
}

void outputs_free(struct outputs *outputs)
{
	follow_devices(outputs, &(struct view){ 0 });
}
