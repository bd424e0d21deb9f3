/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/outputs.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "settings/value.h"

static enum velour_scope scope_of(int id)
{
	return velour_scope_of(velour_params[id].flags);
}

/* A rule whose preset can't be read counts as none, rather than as half of its settings. */
static struct device_rule *rule_of(const struct outputs *outputs, const struct output *output)
{
	return output->problem.text[0]
	               ? NULL
	               : state_find_device(outputs->context->state, output->view.device.id);
}

static struct profile *profile_of(const struct outputs *outputs, struct target target)
{
	struct state *state = outputs->context->state;
	struct device_rule *rule = rule_of(outputs, target.output);

	if (!rule && target.named)
		rule = must(state_add_device(state, target.output->view.device.id));
	return rule ? &rule->profile : &state->ordinary;
}

static void read_presets(const struct outputs *outputs, struct output *output)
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

/* The keys of the moment keep what they have. */
static void compose(const struct outputs *outputs, const struct output *output,
                    float values[VELOUR_N_PARAMS])
{
	struct state *state = outputs->context->state;
	const struct device_rule *rule = rule_of(outputs, output);

	velour_param_defaults(values);
	if (output->view.is_foreign)
		values_overlay(values, output->foreign_config);
	else if (outputs->engine)
		values_overlay(values, state_config(state, outputs->engine)->values);
	values_overlay(values, state->ordinary.values);
	if (output->has_bound)
		preset_apply(&output->bound, values);
	if (rule)
		values_overlay(values, rule->profile.values);
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (scope_of(id) == VELOUR_SCOPE_RUNTIME)
			values[id] = output->values[id];
}

/* Sends only what differs, so as not to undo a change that someone makes at the same moment. */
static int send_values(const struct outputs *outputs, struct output *output,
                       const float values[VELOUR_N_PARAMS], struct fault *fault)
{
	struct host *host = outputs->host;
	float changes[VELOUR_N_PARAMS];
	bool any = false;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		changes[id] = values[id] == output->view.values[id] ? NAN : values[id];
		any |= !isnan(changes[id]);
	}
	if (!any || !host || !output->view.instance[0])
		return 0;

	int res = host->ops->write(host, output->view.device.node, changes, fault);

	if (res >= 0)
		values_overlay(output->view.values, changes);
	return res;
}

static int refresh(const struct outputs *outputs, struct output *output, struct fault *fault)
{
	float values[VELOUR_N_PARAMS], changes[VELOUR_N_PARAMS];

	compose(outputs, output, values);
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		changes[id] = values[id] == output->values[id] ? NAN : values[id];
	memcpy(output->values, values, sizeof(values));
	return send_values(outputs, output, changes, fault);
}

static int refresh_all(struct outputs *outputs, struct fault *fault)
{
	int res = refresh(outputs, &outputs->none, fault);

	outputs_for_each(output, outputs) {
		int result = refresh(outputs, output, fault);

		res = result < 0 ? result : res;
	}
	return res;
}

/* The master switch is one for all devices, unless one is named. */
static void remember(struct outputs *outputs, struct target target, int id, float value)
{
	struct state *state = outputs->context->state;

	if (scope_of(id) == VELOUR_SCOPE_RUNTIME) {
		target.output->values[id] = isnan(value) ? velour_params[id].def : value;
		return;
	}
	if (scope_of(id) == VELOUR_SCOPE_GLOBAL && !target.named) {
		state->ordinary.values[id] = value;
		for (size_t i = 0; i < state->n_devices; i++)
			state->devices[i].profile.values[id] = NAN;
	} else {
		profile_of(outputs, target)->values[id] = value;
	}
	outputs->context->state_changed(outputs->context->data);
}

int outputs_set(struct outputs *outputs, struct target target, const float values[VELOUR_N_PARAMS],
                struct fault *fault)
{
	int res = send_values(outputs, target.output, values, fault);

	if (res < 0)
		return res;
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]))
			remember(outputs, target, id, values[id]);
	return refresh_all(outputs, fault);
}

int outputs_reset(struct outputs *outputs, struct target target, const bool keys[VELOUR_N_PARAMS],
                  struct fault *fault)
{
	/* Turning the counter back would fire actions. */
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if ((!keys || keys[id]) && id != VELOUR_ACTION_TRIGGER)
			remember(outputs, target, id, NAN);
	return keys ? outputs_reload(outputs, fault)
	            : outputs_name_preset(outputs, target, NULL, fault);
}

int outputs_name_preset(struct outputs *outputs, struct target target, const char *name,
                        struct fault *fault)
{
	state_set_text(&profile_of(outputs, target)->preset, name);
	outputs->context->state_changed(outputs->context->data);
	return outputs_reload(outputs, fault);
}

static void reread(const struct outputs *outputs, struct output *output)
{
	float values[VELOUR_N_PARAMS];

	read_presets(outputs, output);
	compose(outputs, output, values);
	memcpy(output->values, values, sizeof(values));
}

void outputs_use_config(struct outputs *outputs, const char *engine)
{
	outputs->engine = engine;
	reread(outputs, &outputs->none);
	outputs_for_each(output, outputs)
		reread(outputs, output);
}

void outputs_restart(struct outputs *outputs, const float config[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		if (scope_of(id) != VELOUR_SCOPE_RUNTIME || id == VELOUR_ACTION_TRIGGER)
			continue;
		outputs->none.values[id] = isnan(config[id]) ? velour_params[id].def : config[id];
		outputs_for_each(output, outputs)
			output->values[id] = outputs->none.values[id];
	}
}

int outputs_reload(struct outputs *outputs, struct fault *fault)
{
	int res = 0;

	outputs_use_config(outputs, outputs->engine);
	outputs_for_each(output, outputs) {
		int result = send_values(outputs, output, output->values, fault);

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
	char *buffer = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&buffer, &size));
	struct fault fault;

	outputs_for_each(output, outputs)
		if (output->view.instance[0])
			fputs(configured_line(&output->view).text, stream);

	AUTO_FREE char *text = must(file_end_text(stream, &buffer));

	if (runtime_write(RUNTIME_CONFIGURED, text, &fault) < 0)
		log_fault(&fault);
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
	velour_param_defaults(output->values);
	values_clear(output->foreign_config);
	if (was_configured(view)) {
		output->view = *view;
		if (view->is_foreign)
			values_overlay(output->foreign_config, view->values);
	}
	reread(outputs, output);
	memcpy(output->view.values, output->values, sizeof(output->values));
}

static void follow_devices(struct outputs *outputs, const struct view *view)
{
	struct output **end = &outputs->first;

	for (struct output *output; (output = *end);) {
		if (view_find(view, output->view.device.node)) {
			end = &output->next;
		} else {
			*end = output->next;
			free(output);
		}
	}
	for (size_t i = 0; i < view->count; i++) {
		if (outputs_find(outputs, view->devices[i].device.node))
			continue;
		*end = must(malloc(sizeof(**end)));
		output_init(outputs, *end, &view->devices[i]);
		end = &(*end)->next;
	}
}

static bool take_in(struct outputs *outputs, struct output *output, const struct device_view *view)
{
	bool any = false;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		if (isnan(view->values[id]) || view->values[id] == output->view.values[id])
			continue;
		remember(outputs, (struct target){ output, false }, id, view->values[id]);
		any = true;
	}
	return any;
}

static void read_foreign_config(struct output *output)
{
	memcpy(output->foreign_config, output->view.values, sizeof(output->foreign_config));
	if (unlink(runtime_path(RUNTIME_BYPASSED).text) == 0)
		output->foreign_config[VELOUR_ENABLED] = NAN;
}

void outputs_follow(struct outputs *outputs, const struct view *view)
{
	bool edited = false, renewed = false;
	struct fault fault;

	follow_devices(outputs, view);
	outputs_for_each(output, outputs) {
		const struct device_view *now = view_find(view, output->view.device.node);
		bool is_new = now->instance[0] && !same(now->instance, output->view.instance);
		bool moved = !same(now->device.id, output->view.device.id);

		if (now->instance[0] && !is_new)
			edited |= take_in(outputs, output, now);
		output->view = *now;
		if (is_new && now->is_foreign)
			read_foreign_config(output);
		if (!is_new && !moved)
			continue;
		renewed = true;
		reread(outputs, output);
		if (send_values(outputs, output, output->values, &fault) < 0)
			log_fault(&fault);
	}
	if (edited && refresh_all(outputs, &fault) < 0)
		log_fault(&fault);
	if (renewed)
		record_configured(outputs);
}

static bool attenuates(const float values[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (same(velour_params[id].unit, "dB") && values[id] < 0 &&
		    values[id] < velour_params[id].def)
			return values[VELOUR_ENABLED] != 0;
	return false;
}

/* A device with settings of its own may be plugged in at any moment. */
bool outputs_attenuate(const struct outputs *outputs)
{
	return outputs->context->state->n_devices > 0 || attenuates(outputs->none.values);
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
