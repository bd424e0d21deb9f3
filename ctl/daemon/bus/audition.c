/* SPDX-License-Identifier: MIT */
/* A sound that plays only for as long as the client that asked for it stays on the bus. */
#include "base/log.h"
#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"
#include "ctl/daemon/layers.h"
#include "settings/value.h"

static int end(struct interface *interface, struct fault *fault)
{
	struct outputs *outputs = &interface->service->outputs;
	int res = 0;

	interface->listener = sd_bus_track_unref(interface->listener);
	outputs_for_each(output, outputs)
		if (output->is_auditioning)
			res = outputs_audition(outputs, output, NULL, fault);
	return res;
}

static int on_listener_gone(UNUSED sd_bus_track *track, void *data)
{
	struct interface *interface = data;
	struct fault fault;

	if (end(interface, &fault) < 0)
		log_fault(&fault);
	service_update(interface->service);
	return 1;
}

static int track_listener(struct request *request)
{
	struct interface *interface = request->interface;

	if (interface->listener &&
	    sd_bus_track_contains(interface->listener, sd_bus_message_get_sender(request->call)))
		return 0;
	if (interface->listener)
		return fault_set(&request->fault, -EBUSY, "another comparison is under way");

	int res = sd_bus_track_new(request->service->context.bus, &interface->listener,
	                           on_listener_gone, interface);

	if (res < 0)
		return res;
	return sd_bus_track_add_sender(interface->listener, request->call);
}

METHOD(audition)
{
	struct output *output = request->target.output;
	struct sound sound = output->sound;
	float changes[VELOUR_N_PARAMS];
	struct preset preset;
	const char *name;
	int res;

	if ((res = sd_bus_message_read(request->call, "s", &name)) < 0 ||
	    (res = request_read_numbers(request, changes)) < 0 ||
	    (name[0] && (res = as_bad_name(preset_load(name, &preset, &request->fault))) < 0) ||
	    (res = request_need_velour(request)) < 0 || (res = track_listener(request)) < 0)
		return res;
	if (name[0]) {
		preset_apply(&preset, sound.values);
		preset_apply_files(&preset, &sound.files);
	}
	values_overlay(sound.values, changes);
	layers_drop_makeup(&request->service->outputs, output, &sound.files, sound.values);
	return outputs_audition(&request->service->outputs, output, &sound, &request->fault);
}

METHOD(end_audition)
{
	int res = track_listener(request);

	request->goal = request->service->host ? GOAL_APPLIED : GOAL_NONE;
	if (res < 0)
		return res;
	return end(request->interface, &request->fault);
}

int audition_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("Audition", SD_BUS_ARGS("s", preset, "a{sd}", changes),
		                        SD_BUS_NO_RESULT, audition, 0),
		SD_BUS_METHOD("EndAudition", "", "", end_audition, 0),
		SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}
