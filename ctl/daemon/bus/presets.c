/* SPDX-License-Identifier: MIT */
/* The methods for presets. */
#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"
#include "ctl/daemon/edits.h"
#include "ctl/daemon/layers.h"

METHOD(list_presets)
{
	struct preset_list list;
	int res = preset_list(&list, &request->fault);

	if (res < 0)
		return res;
	res = sd_bus_message_open_container(request->reply, 'a', "s");
	for (size_t i = 0; res >= 0 && i < list.count; i++)
		res = sd_bus_message_append(request->reply, "s", list.entries[i].name);
	preset_list_free(&list);
	if (res < 0)
		return res;
	return sd_bus_message_close_container(request->reply);
}

METHOD(load_preset)
{
	const char *name;
	int res;

	if ((res = sd_bus_message_read(request->call, "s", &name)) < 0 ||
	    (res = request_need_velour(request)) < 0)
		return res;
	history_label(&request->service->history, false, "preset load %s", name);
	return as_bad_name(edit_load_preset(&request->service->outputs, request->target, name,
	                                    &request->fault));
}

METHOD(save_preset)
{
	/* Saving what a device plays is no reason to give it settings of its own. */
	struct target target = { request->target.output, false };
	struct preset preset = { .files = target.output->sound.files };
	struct sound saved;
	const char *name;
	int res;

	if ((res = sd_bus_message_read(request->call, "s", &name)) < 0 ||
	    (res = request_need_velour(request)) < 0)
		return res;
	layers_compose_saved(&request->service->outputs, target.output, &saved);
	memcpy(preset.values, saved.values, sizeof(preset.values));
	/* The device's loudness goes into a preset only if it came from one. */
	if (!target.output->preset_name[0] ||
	    !preset_brings(&target.output->preset, VELOUR_LOUDNESS_ENABLED))
		preset.values[VELOUR_LOUDNESS_ENABLED] = 0;
	history_label(&request->service->history, false, "preset save %s", name);
	history_keep_preset(&request->service->history, name);
	if ((res = preset_save(name, &preset, &request->fault)) < 0)
		return res;
	return edit_preset_name(&request->service->outputs, target, name, &request->fault);
}

METHOD(delete_preset)
{
	const struct state *state = &request->service->state;
	const char *name;
	int res = sd_bus_message_read(request->call, "s", &name);

	if (res < 0)
		return res;
	for (size_t i = 0; i < state->n_devices; i++)
		if (same(state->devices[i].bound, name))
			return fault_set(&request->fault, -EBUSY,
			                 "\"%s\" is the preset of a device; first run `velourctl "
			                 "device unbind %s`",
			                 name, state->devices[i].id);
	history_label(&request->service->history, false, "preset delete %s", name);
	history_keep_preset(&request->service->history, name);
	if ((res = preset_delete(name, &request->fault)) < 0)
		return as_bad_name(res);
	state_forget_preset(&request->service->state, name);
	request->service->context.state_changed(request->service);
	return outputs_reload(&request->service->outputs, &request->fault);
}

/* A preset that can't be read is stepped over, so that one bad file doesn't jam a hotkey. */
static int step_through(struct request *request, const struct preset_list *list, bool forward)
{
	size_t at = 0, count = list->count;
	int res = fault_set(&request->fault, -ENOENT, "there are no presets");

	while (at < count && !same(list->entries[at].name, request->target.output->preset_name))
		at++;
	if (at == count && forward)
		at--;
	for (size_t tries = 0; res < 0 && tries < count; tries++) {
		at = (at + (forward ? 1 : count - 1)) % count;
		res = edit_load_preset(&request->service->outputs, request->target,
		                       list->entries[at].name, &request->fault);
	}
	if (res < 0)
		return res;
	return sd_bus_message_append(request->reply, "s", list->entries[at].name);
}

static int cycle_presets(struct request *request, bool forward)
{
	struct preset_list list;
	int res;

	if ((res = request_need_velour(request)) < 0 ||
	    (res = preset_list(&list, &request->fault)) < 0)
		return res;
	history_label(&request->service->history, true, "preset %s", forward ? "next" : "prev");
	res = step_through(request, &list, forward);
	preset_list_free(&list);
	return res;
}

METHOD(next_preset)
{
	return cycle_presets(request, true);
}

METHOD(previous_preset)
{
	return cycle_presets(request, false);
}

int presets_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("ListPresets", SD_BUS_NO_ARGS, SD_BUS_RESULT("as", names),
		                        list_presets, 0),
		SD_BUS_METHOD_WITH_ARGS("LoadPreset", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
		                        load_preset, 0),
		SD_BUS_METHOD_WITH_ARGS("SavePreset", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
		                        save_preset, 0),
		SD_BUS_METHOD_WITH_ARGS("DeletePreset", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
		                        delete_preset, 0),
		SD_BUS_METHOD_WITH_ARGS("NextPreset", SD_BUS_NO_ARGS, SD_BUS_RESULT("s", name),
		                        next_preset, 0),
		SD_BUS_METHOD_WITH_ARGS("PreviousPreset", SD_BUS_NO_ARGS, SD_BUS_RESULT("s", name),
		                        previous_preset, 0),
		SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}
