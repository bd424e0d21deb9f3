/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/tuning.h"

#include <errno.h>
#include <math.h>

#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/log.h"
#include "settings/value.h"

static bool is_saved(int id)
{
	return !(velour_params[id].flags & VELOUR_UNSAVED);
}

/* A rule whose preset can't be read counts as none, rather than as half of its settings. */
static struct device_rule *present_rule(const struct tuning *tuning)
{
	return tuning->problem.text[0] ? NULL : state_find_device(tuning->state, tuning->device);
}

static struct profile *present_profile(struct tuning *tuning)
{
	struct device_rule *rule = present_rule(tuning);

	return rule ? &rule->profile : &tuning->state->ordinary;
}

/* The master switch is one for all devices. */
static void remember(struct tuning *tuning, int id, float value)
{
	struct profile *profile =
		id == VELOUR_ENABLED ? &tuning->state->ordinary : present_profile(tuning);

	if (!is_saved(id))
		return;
	profile->values[id] = value;
	store_save_soon(tuning->store);
}

static void find_preset(struct tuning *tuning)
{
	const struct device_rule *rule = present_rule(tuning);
	const char *name = or_else(present_profile(tuning)->preset, rule ? rule->bound : NULL);
	struct fault ignored;

	COPY_TEXT(tuning->preset_name,
	          name && preset_load(name, &tuning->preset, &ignored) >= 0 ? name : NULL);
}

/* The keys of the moment keep what they have in `values`. */
static void compose(struct tuning *tuning, float values[VELOUR_N_PARAMS])
{
	const struct device_rule *rule = state_find_device(tuning->state, tuning->device);
	float layers[VELOUR_N_PARAMS];
	struct preset bound;
	struct fault fault;

	velour_param_defaults(layers);
	values_overlay(layers, tuning->state->config);
	values_overlay(layers, tuning->state->ordinary.values);
	tuning->problem.text[0] = '\0';
	if (rule && preset_load(or_else(rule->bound, ""), &bound, &fault) < 0) {
		fault_set(&tuning->problem, 0, "this device's preset is not in use: %s",
		          fault.text);
	} else if (rule) {
		preset_apply(&bound, layers);
		values_overlay(layers, rule->profile.values);
	}
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (is_saved(id))
			values[id] = layers[id];
	find_preset(tuning);
}

/* Sends only what differs, so as not to undo a change that someone makes at the same moment. */
static int send_values(struct tuning *tuning, struct host *host,
                       const float values[VELOUR_N_PARAMS], struct fault *fault)
{
	float changes[VELOUR_N_PARAMS];
	bool any = false;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		changes[id] = values[id] == tuning->values[id] ? NAN : values[id];
		any |= !isnan(changes[id]);
	}

	int res = any && host ? host->ops->write(host, changes, fault) : 0;

	if (res >= 0)
		values_overlay(tuning->values, changes);
	return res;
}

int tuning_refresh(struct tuning *tuning, struct host *host, struct fault *fault)
{
	float values[VELOUR_N_PARAMS];

	values_clear(values);
	compose(tuning, values);
	return send_values(tuning, host, values, fault);
}

/* With this note, the next velourd can tell a node that it may believe from a new one. */
static void write_note(const struct tuning *tuning)
{
	struct fault fault;

	if (runtime_write(RUNTIME_TUNED, path_of("%s\n%s", tuning->instance, tuning->device).text,
	                  &fault) < 0)
		log_fault(&fault);
}

static void read_note(struct tuning *tuning)
{
	char note[2 * NAME_BYTES], *device = note;

	runtime_read(RUNTIME_TUNED, note, sizeof(note));
	COPY_TEXT(tuning->instance, strsep(&device, "\n"));
	COPY_TEXT(tuning->device, device);
}

static void take_in(struct tuning *tuning, const float values[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		if (isnan(values[id]) || values[id] == tuning->values[id])
			continue;
		tuning->values[id] = values[id];
		remember(tuning, id, values[id]);
	}
}

void tuning_follow(struct tuning *tuning, struct host *host, const struct view *view)
{
	bool present = view->instance[0];
	bool is_new = present && strcmp(view->instance, tuning->instance) != 0;
	bool moved = view->device.id[0] && strcmp(view->device.id, tuning->device) != 0;
	struct fault fault;

	if (present && !is_new)
		take_in(tuning, view->values);
	if (!is_new && !moved)
		return;

	if (moved)
		COPY_TEXT(tuning->device, view->device.id);
	if (is_new) {
		COPY_TEXT(tuning->instance, view->instance);
		values_overlay(tuning->values, view->values);
		if (view->has_config && state_see_config(tuning->state, view->values))
			store_save_soon(tuning->store);
	}
	if (tuning_refresh(tuning, present ? host : NULL, &fault) < 0)
		log_fault(&fault);
	if (present)
		write_note(tuning);
}

int tuning_set(struct tuning *tuning, struct host *host, const float values[VELOUR_N_PARAMS],
               struct fault *fault)
{
	int res = send_values(tuning, host, values, fault);

	for (int id = 0; res >= 0 && id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]))
			remember(tuning, id, values[id]);
	return res;
}

static void name_preset(struct tuning *tuning, const char *name)
{
	state_set_text(&present_profile(tuning)->preset, name);
	store_save_soon(tuning->store);
	find_preset(tuning);
}

int tuning_load_preset(struct tuning *tuning, struct host *host, const char *name,
                       struct fault *fault)
{
	float values[VELOUR_N_PARAMS];
	struct preset preset;
	int res = preset_load(name, &preset, fault);

	if (res < 0)
		return res;
	values_clear(values);
	preset_apply(&preset, values);
	res = tuning_set(tuning, host, values, fault);
	if (res >= 0)
		name_preset(tuning, name);
	return res;
}

int tuning_save_preset(struct tuning *tuning, const char *name, struct fault *fault)
{
	int res = preset_save(name, tuning->values, fault);

	if (res >= 0)
		name_preset(tuning, name);
	return res;
}

int tuning_delete_preset(struct tuning *tuning, const char *name, struct fault *fault)
{
	struct state *state = tuning->state;

	for (size_t i = 0; i < state->n_devices; i++)
		if (same(state->devices[i].bound, name))
			return fault_set(fault, -EBUSY,
			                 "\"%s\" is the preset of a device; first run `velourctl "
			                 "device unbind %s`",
			                 name, state->devices[i].id);

	int res = preset_delete(name, fault);

	if (res >= 0 && same(tuning->preset_name, name))
		name_preset(tuning, NULL);
	return res;
}

int tuning_reset(struct tuning *tuning, struct host *host, const bool keys[VELOUR_N_PARAMS],
                 struct fault *fault)
{
	float values[VELOUR_N_PARAMS];

	values_clear(values);
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		/* Turning the counter back would fire actions. */
		if ((keys && !keys[id]) || id == VELOUR_ACTION_TRIGGER)
			continue;
		remember(tuning, id, NAN);
		values[id] = velour_params[id].def;
	}
	if (!keys)
		name_preset(tuning, NULL);
	compose(tuning, values);
	return send_values(tuning, host, values, fault);
}

void tuning_init(struct tuning *tuning, struct store *store)
{
	*tuning = (struct tuning){ .store = store, .state = store->context->state };
	read_note(tuning);
	velour_param_defaults(tuning->values);
	compose(tuning, tuning->values);
}
