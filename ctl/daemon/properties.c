/* SPDX-License-Identifier: MIT */
/* The service's properties, and the signals that tell of their changes. */
#include <math.h>
#include <stddef.h>

#include "ctl/common/names.h"
#include "ctl/common/util.h"
#include "ctl/daemon/service.h"
#include "dsp/engine.h"
#include "settings/value.h"

/* sd-bus hands each getter the address of its field. */
static int get_text(UNUSED sd_bus *bus, UNUSED const char *path, UNUSED const char *interface,
                    UNUSED const char *name, sd_bus_message *reply, void *field,
                    UNUSED sd_bus_error *error)
{
	return sd_bus_message_append_basic(reply, 's', field);
}

static int get_version(sd_bus *bus, const char *path, const char *interface, const char *name,
                       sd_bus_message *reply, UNUSED void *field, sd_bus_error *error)
{
	return get_text(bus, path, interface, name, reply, VELOUR_VERSION, error);
}

static int get_values(UNUSED sd_bus *bus, UNUSED const char *path, UNUSED const char *interface,
                      UNUSED const char *name, sd_bus_message *reply, void *field,
                      UNUSED sd_bus_error *error)
{
	return append_values(reply, field);
}

int append_values(sd_bus_message *message, const float values[VELOUR_N_PARAMS])
{
	int res = sd_bus_message_open_container(message, 'a', "{sd}");

	for (int id = 0; res >= 0 && id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]))
			res = sd_bus_message_append(message, "{sd}", velour_params[id].key,
			                            number_widen(values[id]));
	return res < 0 ? res : sd_bus_message_close_container(message);
}

/* Name, type, getter, and field of struct status. */
#define PROPERTIES(X)                                                                              \
	X("Server", "s", get_text, server)                                                         \
	X("Engine", "s", get_text, engine)                                                         \
	X("Up", "b", NULL, up)                                                                     \
	X("Flow", "s", get_text, flow)                                                             \
	X("Enabled", "b", NULL, enabled)                                                           \
	X("Preset", "s", get_text, preset)                                                         \
	X("Modified", "b", NULL, modified)                                                         \
	X("Device", "s", get_text, device.id)                                                      \
	X("DeviceDescription", "s", get_text, device.description)                                  \
	X("Rate", "u", NULL, rate)                                                                 \
	X("Latency", "d", NULL, latency_msec)                                                      \
	X("Problem", "s", get_text, problem)                                                       \
	X("Values", "a{sd}", get_values, values)

#define DECLARE(name, type, getter, field)                                                         \
	SD_BUS_PROPERTY(name, type, getter, offsetof(struct service, status.field),                \
	                SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE),
#define LOCATE(name, type, getter, field)                                                          \
	{ name, offsetof(struct status, field), sizeof(((struct status *)NULL)->field) },

static const sd_bus_vtable vtable[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_PROPERTY("Version", "s", get_version, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	PROPERTIES(DECLARE) SD_BUS_VTABLE_END,
};

static const struct {
	char *name;
	size_t offset, size;
} fields[] = { PROPERTIES(LOCATE) };

int properties_add(struct service *service)
{
	return sd_bus_add_object_vtable(service->context.bus, NULL, BUS_OBJECT, BUS_INTERFACE,
	                                vtable, service);
}

static const struct fault *worst_problem(const struct service *service)
{
	const struct fault *problems[] = {
		&service->view.failure,
		&service->filter.problem,
		&service->tuning.problem,
	};

	for (size_t i = 0; i < N_ITEMS(problems); i++)
		if (problems[i]->text[0])
			return problems[i];
	return &service->store.problem;
}

static void describe_velour(const struct service *service, struct status *status)
{
	const struct tuning *tuning = &service->tuning;
	uint32_t rate = service->view.rate;

	memcpy(status->values, tuning->values, sizeof(status->values));
	COPY_TEXT(status->engine, service->view.engine);
	COPY_TEXT(status->preset, tuning->preset_name);
	status->enabled = tuning->values[VELOUR_ENABLED] != 0;
	status->modified = status->preset[0] && !preset_matches(&tuning->preset, tuning->values);
	status->rate = rate;
	/* To a hundredth of a millisecond. */
	if (rate > 0)
		status->latency_msec =
			round(1e5 * velour_latency_at(rate, tuning->values) / rate) / 100;
}

/* Text is padded with zeros, so that fields can be compared as bytes. */
static void describe(const struct service *service, struct status *status)
{
	static const char *const flows[] = {
		[FLOW_STOPPED] = "stopped", [FLOW_NO_DEVICE] = "no-device",
		[FLOW_AROUND] = "around",   [FLOW_IDLE] = "idle",
		[FLOW_PLAYING] = "playing",
	};

	memset(status, 0, sizeof(*status));
	values_clear(status->values);
	COPY_TEXT(status->server, service->host ? service->host->ops->name : NULL);
	COPY_TEXT(status->flow, flows[service->view.flow]);
	COPY_TEXT(status->device.id, service->view.device.id);
	COPY_TEXT(status->device.description, service->view.device.description);
	COPY_TEXT(status->problem.text, worst_problem(service)->text);
	status->up = service->intent == INTENT_ROUTE;
	if (service->view.instance[0])
		describe_velour(service, status);
}

void properties_announce(struct service *service)
{
	char *changed[N_ITEMS(fields) + 1] = { NULL };
	struct status next;
	size_t count = 0;

	describe(service, &next);
	for (size_t i = 0; i < N_ITEMS(fields); i++)
		if (memcmp((const char *)&next + fields[i].offset,
		           (const char *)&service->status + fields[i].offset, fields[i].size) != 0)
			changed[count++] = fields[i].name;
	service->status = next;
	if (count > 0 && service->serving)
		sd_bus_emit_properties_changed_strv(service->context.bus, BUS_OBJECT, BUS_INTERFACE,
		                                    changed);
}
