/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/edits.h"

#include <errno.h>
#include <math.h>

#include "ctl/common/util.h"
#include "ctl/daemon/layers.h"
#include "ctl/daemon/outputs.h"
#include "settings/value.h"

static void remember(struct outputs *outputs, struct target target,
                     const float values[VELOUR_N_PARAMS])
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]))
			layers_set_value(outputs, target, id, values[id]);
}

int edit_values(struct outputs *outputs, struct target target, const float values[VELOUR_N_PARAMS],
                struct fault *fault)
{
	struct output *output = target.output;

	for (int id = 0; !output->view.device.id[0] && id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]) && velour_params[id].flags & VELOUR_DEVICE)
			return fault_set(fault, -ENODEV,
			                 "%s belongs to a device, and none is in use",
			                 velour_params[id].key);

	float played[VELOUR_N_PARAMS];

	memcpy(played, values, sizeof(played));
	layers_drop_makeup(outputs, output, &output->sound.files, played);

	int res = outputs_send_values(outputs, output, played, fault);

	if (res < 0)
		return res;
	remember(outputs, target, values);
	return outputs_refresh(outputs, fault);
}

/* Its values and its file go out together, since either may rely on the other for its level. */
int edit_load_preset(struct outputs *outputs, struct target target, const char *name,
                     struct fault *fault)
{
	float values[VELOUR_N_PARAMS];
	struct preset preset;
	int res = preset_load(name, &preset, fault);

	if (res < 0)
		return res;
	values_clear(values);
	preset_apply(&preset, values);
	remember(outputs, target, values);
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++)
		if (preset_holds_asset(id))
			layers_set_file(outputs, target, id, preset.files.path[id]);
	return edit_preset_name(outputs, target, name, fault);
}

/* A copy of the device's output, or a stand-in for one that is not plugged in. */
static struct output output_for(const struct outputs *outputs, const char *device)
{
	struct output absent = { 0 };

	outputs_for_each(output, outputs)
		if (same(output->view.device.id, device))
			return *output;
	COPY_TEXT(absent.view.device.id, device);
	layers_read_presets(outputs, &absent);
	return absent;
}

int edit_binding(struct outputs *outputs, const char *device, const char *name, struct fault *fault)
{
	struct state *state = outputs->context->state;
	struct output output = output_for(outputs, device);
	struct preset preset;
	struct sound wanted;
	int res = name ? preset_load(name, &preset, fault) : 0;

	if (res < 0)
		return res;
	layers_compose(outputs, &output, &wanted);
	if (name) {
		struct device_rule *rule = must(state_add_device(state, device));

		preset_apply(&preset, wanted.values);
		state_set_text(&rule->bound, name);
		profile_clear(&rule->profile);
	} else if ((res = state_remove_device(state, device)) < 0) {
		return res;
	}
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (preset_may_bring(id))
			layers_keep_loudness(outputs, (struct target){ &output, false }, id,
			                     wanted.values[id]);
	return 0;
}

int edit_reset(struct outputs *outputs, struct target target, const bool keys[VELOUR_N_PARAMS],
               struct fault *fault)
{
	/* Turning the counter back would fire actions. */
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if ((keys ? keys[id] : !(velour_params[id].flags & VELOUR_DEVICE)) &&
		    id != VELOUR_ACTION_TRIGGER)
			layers_reset_value(outputs, target, id);
	if (keys)
		return outputs_reload(outputs, fault);
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++)
		if (preset_holds_asset(id))
			layers_set_file(outputs, target, id, NULL);
	return edit_preset_name(outputs, target, NULL, fault);
}

int edit_preset_name(struct outputs *outputs, struct target target, const char *name,
                     struct fault *fault)
{
	layers_set_preset_name(outputs, target, name);
	target.output->resends_files = target.output->view.sound.files.path[VELOUR_ASSET_IR][0];
	return outputs_reload(outputs, fault);
}
