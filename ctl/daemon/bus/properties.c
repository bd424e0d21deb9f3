/* SPDX-License-Identifier: MIT */
/* The objects' properties, and the signals that tell of their changes. */
#include <math.h>
#include <stddef.h>

#include "base/text.h"
#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"
#include "dsp/engine.h"
#include "settings/value.h"

struct status {
	char server[NAME_BYTES], engine[NAME_BYTES], flow[NAME_BYTES], preset[NAME_BYTES];
	char correction[NAME_BYTES], response[VELOUR_PATH_BYTES];
	struct device device;
	struct fault problem;
	int up, enabled, modified; /* D-Bus booleans */
	uint32_t rate;
	double latency_msec;
	float values[VELOUR_N_PARAMS];
};

/* An object's properties, as its clients last heard of them. */
struct announced {
	struct announced *next;
	char *path;
	struct status status;
};

/* Name, type, and field of struct status. */
#define PROPERTIES(X)                                                                              \
	X("Server", "s", server)                                                                   \
	X("Engine", "s", engine)                                                                   \
	X("Up", "b", up)                                                                           \
	X("Flow", "s", flow)                                                                       \
	X("Enabled", "b", enabled)                                                                 \
	X("Preset", "s", preset)                                                                   \
	X("Modified", "b", modified)                                                               \
	X("Device", "s", device.id)                                                                \
	X("DeviceDescription", "s", device.description)                                            \
	X("Correction", "s", correction)                                                           \
	X("Response", "s", response)                                                               \
	X("Rate", "u", rate)                                                                       \
	X("Latency", "d", latency_msec)                                                            \
	X("Problem", "s", problem)                                                                 \
	X("Values", "a{sd}", values)

#define LOCATE(name, type, field)                                                                  \
	{ name, type, offsetof(struct status, field), sizeof(((struct status *)NULL)->field) },

static const struct {
	char *name;
	const char *type;
	size_t offset, size;
} fields[] = { PROPERTIES(LOCATE) };

static struct announced *announced_at(struct interface *interface, const char *path)
{
	struct announced **at = &interface->announced;

	while (*at && !same((*at)->path, path))
		at = &(*at)->next;
	if (!*at) {
		*at = must(calloc(1, sizeof(**at)));
		(*at)->path = must(strdup(path));
	}
	return *at;
}

static int get_field(UNUSED sd_bus *bus, const char *path, UNUSED const char *interface_name,
                     const char *name, sd_bus_message *reply, void *interface,
                     UNUSED sd_bus_error *error)
{
	const struct status *status = &announced_at(interface, path)->status;

	for (size_t i = 0; i < N_ITEMS(fields); i++) {
		if (!same(fields[i].name, name))
			continue;
		if (fields[i].type[0] == 'a')
			return append_values_in_use(reply, status->values);
		return sd_bus_message_append_basic(reply, fields[i].type[0],
		                                   (const char *)status + fields[i].offset);
	}
	return sd_bus_message_append(reply, "s", VELOUR_VERSION);
}

#define DECLARE(name, type, field)                                                                 \
	SD_BUS_PROPERTY(name, type, get_field, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE),

int properties_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_PROPERTY("Version", "s", get_field, 0, SD_BUS_VTABLE_PROPERTY_CONST),
		PROPERTIES(DECLARE) SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}

static const struct fault *worst_problem(const struct service *service, const struct output *output)
{
	const struct fault *problems[] = {
		&output->view.problem,
		&service->progress.failure,
		&service->configs.refusal,
		&output->problem,
	};

	for (size_t i = 0; i < N_ITEMS(problems); i++)
		if (problems[i]->text[0])
			return problems[i];
	return &service->store.problem;
}

static void describe_settings(const struct output *output, struct status *status)
{
	uint32_t rate = output->view.rate;

	memcpy(status->values, output->sound.values, sizeof(status->values));
	COPY_TEXT(status->preset, output->preset_name);
	status->enabled = output->sound.values[VELOUR_ENABLED] != 0;
	status->modified = output_is_modified(output);
	COPY_TEXT(status->response, output->sound.files.path[VELOUR_ASSET_IR]);
	text_clean(status->response);
	if (!status->problem.text[0] && output->view.engine &&
	    (status->response[0] || output->sound.files.path[VELOUR_ASSET_CORRECTION_IR][0]))
		engine_check_convolver(output->view.engine, &status->problem);
	status->rate = rate;
	/* To a hundredth of a millisecond. */
	if (rate > 0)
		status->latency_msec =
			round(1e5 * velour_latency_at(rate, output->sound.values) / rate) / 100;
}

/* Text is padded with zeros, so that fields can be compared as bytes. */
static void describe(const struct service *service, const struct output *output,
                     struct status *status)
{
	const struct device_view *view = &output->view;
	struct fault ignored;

	memset(status, 0, sizeof(*status));
	values_clear(status->values);
	status->up = service->intent == INTENT_UP;
	COPY_TEXT(status->server, service->host ? service->host->ops->name : NULL);
	COPY_TEXT(status->engine, view->flow == FLOW_ASIDE && !view->engine
	                                  ? or_else(service->outputs.engine, ENGINE_LADSPA_SINK)
	                                  : view->engine);
	COPY_TEXT(status->flow,
	          flow_name(service->host && status->up && !view->device.id[0] ? FLOW_NO_DEVICE
	                                                                       : view->flow));
	COPY_TEXT(status->device.id, view->device.id);
	COPY_TEXT(status->device.description, view->device.description);
	describe_correction(&service->state, view->device.id, status->correction);
	COPY_TEXT(status->problem.text, worst_problem(service, output)->text);
	if (service_need_velour(service, output, &ignored) >= 0)
		describe_settings(output, status);
}

static void announce(struct interface *interface, const char *node, const struct output *output)
{
	struct announced *last = announced_at(interface, object_path(node).text);
	char *changed[N_ITEMS(fields) + 1] = { NULL };
	struct status next;
	size_t count = 0;

	describe(interface->service, output, &next);
	for (size_t i = 0; i < N_ITEMS(fields); i++)
		if (memcmp((const char *)&next + fields[i].offset,
		           (const char *)&last->status + fields[i].offset, fields[i].size) != 0)
			changed[count++] = fields[i].name;
	last->status = next;
	if (count > 0 && interface->serving)
		sd_bus_emit_properties_changed_strv(interface->service->context.bus, last->path,
		                                    BUS_INTERFACE, changed);
}

static void forget(struct announced **at)
{
	struct announced *gone = *at;

	*at = gone->next;
	free(gone->path);
	free(gone);
}

void properties_announce(struct interface *interface)
{
	struct outputs *outputs = &interface->service->outputs;

	announce(interface, NULL, outputs_default(outputs));
	outputs_for_each(output, outputs)
		announce(interface, output->view.device.node, output);
	for (struct announced **at = &interface->announced; *at;) {
		if (object_target(interface, (*at)->path).output)
			at = &(*at)->next;
		else
			forget(at);
	}
}

void properties_free(struct interface *interface)
{
	while (interface->announced)
		forget(&interface->announced);
}
