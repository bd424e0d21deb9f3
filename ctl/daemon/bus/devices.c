/* SPDX-License-Identifier: MIT */
/* The methods for devices, and for giving one a preset. */
#include <math.h>

#include "base/text.h"
#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"
#include "ctl/daemon/edits.h"
#include "settings/value.h"

static const struct output *output_with_id(const struct service *service, const char *id)
{
	outputs_for_each(output, &service->outputs)
		if (same(output->view.device.id, id))
			return output;
	return NULL;
}

const char *device_title(const struct service *service, const char *id)
{
	const struct output *output = output_with_id(service, id);

	return output ? output->view.device.description : id;
}

static bool has_own_rule(const struct state *state, const char *id)
{
	const struct device_rule *rule = state_find_device(state, id);

	return rule && strcmp(rule->id, id) == 0;
}

static bool is_remembered(const struct state *state, const char *id)
{
	const struct correction *correction = state_find_correction(state, id);

	return has_own_rule(state, id) ||
	       (correction && strcmp(correction->id, id) == 0 && !correction_is_empty(correction));
}

/* The other profile whose rule or correction is in force, or "". */
static const char *lender_of(const struct state *state, const char *id)
{
	const struct device_rule *rule = state_find_device(state, id);
	const struct correction *correction = state_find_correction(state, id);

	if (correction && !same(correction->id, id))
		return correction->id;
	return rule && !same(rule->id, id) ? rule->id : "";
}

/* Whether anything was set or loaded for the device since it was given its preset. */
static bool has_changes(const struct device_rule *rule)
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (preset_holds(id) && !isnan(rule->profile.values[id]))
			return true;
	return false;
}

/* `output` is NULL for a device that isn't plugged in. */
static int append_device(struct request *request, const char *id, const struct output *output)
{
	const struct device_rule *rule = state_find_device(&request->service->state, id);
	char shown[NAME_BYTES], correction[NAME_BYTES], lender[NAME_BYTES];

	describe_correction(&request->service->state, id, correction);
	COPY_TEXT(shown, id);
	text_clean(shown);
	COPY_TEXT(lender, lender_of(&request->service->state, id));
	text_clean(lender);
	/* clang-format off */
	return sd_bus_message_append(request->reply, "a{sv}", 13,
		"id", "s", shown,
		"description", "s", output ? output->view.device.description : "",
		"preset", "s", rule ? or_else(rule->bound, "") : "",
		"playing_preset", "s", output ? output->preset_name : "",
		"modified", "b", output && output_is_modified(output),
		"own_settings", "b", rule != NULL,
		"own_changes", "b", rule && same(rule->id, id) && has_changes(rule),
		"correction", "s", correction,
		"inherits_from", "s", lender,
		"present", "b", output != NULL,
		"in_use", "b", output && output->view.is_default,
		"flow", "s", flow_name(output ? output->view.flow : FLOW_STOPPED),
		"problem", "s", output ? output->view.problem.text : "");
	/* clang-format on */
}

METHOD(list_devices)
{
	const struct service *service = request->service;
	const struct state *state = &service->state;
	int res = sd_bus_message_open_container(request->reply, 'a', "a{sv}");

	outputs_for_each(output, &service->outputs)
		if (res >= 0)
			res = append_device(request, output->view.device.id, output);
	for (size_t i = 0; res >= 0 && i < state->n_devices; i++)
		if (!state->devices[i].is_ordinary &&
		    !output_with_id(service, state->devices[i].id))
			res = append_device(request, state->devices[i].id, NULL);
	for (size_t i = 0; res >= 0 && i < state->n_corrections; i++) {
		const char *id = state->corrections[i].id;

		if (is_remembered(state, id) && !output_with_id(service, id) &&
		    !has_own_rule(state, id))
			res = append_device(request, id, NULL);
	}
	if (res < 0)
		return res;
	return sd_bus_message_close_container(request->reply);
}

/* Takes an id, a node's name, or a description that only one device has. */
static int find_output(struct request *request, const char *name, const struct output **found)
{
	const struct service *service = request->service;
	unsigned matches = 0;

	*found = output_with_id(service, name);
	if (!*found)
		*found = outputs_find(&service->outputs, name);
	if (*found)
		return 0;
	outputs_for_each(output, &service->outputs) {
		if (text_same(output->view.device.description, name)) {
			*found = output;
			matches++;
		}
	}
	if (*found && matches == 1)
		return 0;
	if (is_remembered(&service->state, name))
		return fault_set(&request->fault, -ENODEV,
		                 "the device \"%.200s\" is not plugged in", name);
	return fault_set(&request->fault, -EINVAL,
	                 "%s device \"%.200s\"; `velourctl device list` shows their ids",
	                 matches ? "ambiguous" : "unknown", name);
}

METHOD(find_device)
{
	const struct output *output;
	const char *name;
	int res;

	if ((res = sd_bus_message_read(request->call, "s", &name)) < 0 ||
	    (res = service_need_server(request->service, &request->fault)) < 0 ||
	    (res = find_output(request, name, &output)) < 0)
		return res;
	return sd_bus_message_append(request->reply, "o",
	                             object_path(output->view.device.node).text);
}

/* One that is unplugged will do, if it has settings. */
int request_read_device(struct request *request, const char **id)
{
	const struct output *output = request->target.output;
	int res = sd_bus_message_read(request->call, "s", id);

	if (res < 0 || is_remembered(&request->service->state, *id))
		return res;
	res = (*id)[0] ? find_output(request, *id, &output)
	               : service_need_server(request->service, &request->fault);
	if (res < 0 || !output)
		return res;
	*id = output->view.device.id;
	return (*id)[0] ? 0 : fault_set(&request->fault, -ENODEV, "no output device is in use");
}

static int bind_preset(struct request *request, const char *name, const char *id)
{
	int res = as_bad_name(edit_binding(&request->service->outputs, id, name, &request->fault));

	if (res < 0)
		return res;
	history_label(&request->service->history, false,
	              name ? "device bind %s" : "device unbind%s", or_else(name, ""));
	return request_apply_state(request);
}

METHOD(bind_device)
{
	const char *name, *id;
	int res;

	if ((res = sd_bus_message_read(request->call, "s", &name)) < 0 ||
	    (res = request_read_device(request, &id)) < 0)
		return res;
	return bind_preset(request, name, id);
}

/* Other programs may know a route by its description, or name one where the device has none. */
static void identify(const struct service *service, const char *node, const char *route,
                     struct device *device)
{
	const struct output *output = outputs_find(&service->outputs, node);

	if (output && (same(output->view.device.id, node) ||
	               (route[0] && strstr(output->view.device.description, route))))
		*device = output->view.device;
	else
		device_describe(device, node, NULL, route[0] ? route : NULL, route);
}

METHOD(offer_binding)
{
	const char *name, *node, *route;
	struct device device;
	int res = sd_bus_message_read(request->call, "sss", &name, &node, &route);

	if (res < 0)
		return res;
	if (!node[0])
		return fault_set(&request->fault, -EINVAL, "the binding names no device");
	identify(request->service, node, route, &device);

	bool is_free = !has_own_rule(&request->service->state, device.id);

	if (is_free && (res = bind_preset(request, name, device.id)) < 0)
		return res;
	return sd_bus_message_append(request->reply, "b", is_free);
}

METHOD(unbind_device)
{
	const char *id;
	int res = request_read_device(request, &id);

	if (res < 0 || !state_find_device(&request->service->state, id))
		return res;
	return bind_preset(request, NULL, id);
}

int devices_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("ListDevices", SD_BUS_NO_ARGS,
		                        SD_BUS_RESULT("aa{sv}", devices), list_devices, 0),
		SD_BUS_METHOD_WITH_ARGS("FindDevice", SD_BUS_ARGS("s", device),
		                        SD_BUS_RESULT("o", object), find_device, 0),
		SD_BUS_METHOD_WITH_ARGS("BindDevice", SD_BUS_ARGS("s", preset, "s", device),
		                        SD_BUS_NO_RESULT, bind_device, 0),
		SD_BUS_METHOD_WITH_ARGS("OfferBinding",
		                        SD_BUS_ARGS("s", preset, "s", node, "s", route),
		                        SD_BUS_RESULT("b", taken), offer_binding, 0),
		SD_BUS_METHOD_WITH_ARGS("UnbindDevice", SD_BUS_ARGS("s", device), SD_BUS_NO_RESULT,
		                        unbind_device, 0),
		SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}
