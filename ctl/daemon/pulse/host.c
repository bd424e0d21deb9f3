/* SPDX-License-Identifier: MIT */
/* PulseAudio as a host. Velour is a LADSPA sink inside the server. */
#include "ctl/daemon/pulse/host.h"

#include <errno.h>

#include "ctl/common/names.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pulse/ladspa.h"
#include "ctl/daemon/pulse/routing.h"
#include "ladspa/labels.h"
#include "settings/value.h"

struct pulse {
	struct host host;
	struct pulse_registry registry;
	struct pulse_routing routing;
	uint32_t cookie;    /* of the server that the rest is about */
	bool asked_for_bus; /* module-dbus-protocol */
	sd_bus *peer;
	uint32_t read_sink; /* the sink that `values` came from */
	float values[VELOUR_N_PARAMS];
};

static struct pulse *from_host(const struct host *host)
{
	return (struct pulse *)host;
}

static void forget_server(struct pulse *self)
{
	self->peer = sd_bus_close_unref(self->peer);
	self->asked_for_bus = false;
	self->read_sink = PA_INVALID_INDEX;
	pulse_routing_forget(&self->routing);
}

static void host_connect(struct host *host)
{
	struct pulse *self = from_host(host);

	if (self->routing.failure.text[0])
		forget_server(self);
	pulse_registry_connect(&self->registry);
}

static enum host_status host_status(const struct host *host)
{
	return pulse_registry_status(&from_host(host)->registry);
}

/* False while that has yet to succeed or fail. The bus module stays: it isn't safe to unload. */
static bool read_controls(struct pulse *self, const struct pulse_sink *sink)
{
	struct pulse_registry *registry = &self->registry;

	if (self->read_sink == sink->index)
		return true;
	if (!self->asked_for_bus) {
		self->asked_for_bus = true;
		pulse_registry_await(registry,
		                     pa_context_load_module(registry->pulse, "module-dbus-protocol",
		                                            "", NULL, NULL));
		return false;
	}
	values_clear(self->values);
	if (self->peer ||
	    ladspa_connect(self->host.context->bus, &self->peer, &self->routing.failure) >= 0)
		ladspa_read(self->peer, sink->index, self->values, &self->routing.failure);
	self->read_sink = sink->index;
	return true;
}

static enum flow find_flow(const struct pulse *self, const struct placement *place)
{
	bool around = !pulse_is_default(&self->registry, place->sink);

	if (!place->device)
		return FLOW_NO_DEVICE;
	for (const struct pulse_stream *stream = self->registry.streams; stream;
	     stream = stream->next) {
		if (!stream->corked && stream->sink == place->sink->index)
			return FLOW_PLAYING;
		around |= !stream->corked && stream->is_app;
	}
	return around ? FLOW_AROUND : FLOW_IDLE;
}

static void host_read_view(struct host *host, struct view *view)
{
	struct pulse *self = from_host(host);
	struct placement place = pulse_find_placement(&self->registry);

	if (self->cookie != self->registry.cookie)
		forget_server(self);
	self->cookie = self->registry.cookie;

	for (const struct pulse_sink *sink = self->registry.sinks; sink; sink = sink->next)
		if (!sink->is_velour)
			view_add(view, &sink->device)->is_default = sink == place.device;

	struct device_view *device = place.device ? view_find(view, place.device->name) : NULL;

	if (device && self->routing.up && !pulse_device_fits(place.device)) {
		fault_set(
			&device->problem, 0,
			"Velour leaves this device alone: it has %u channels, and Velour takes up "
			"to %d",
			place.device->map.channels, LADSPA_MAX_CHANNELS);
		device->flow = FLOW_ASIDE;
	}
	if (!device || !place.sink || !read_controls(self, place.sink))
		return;
	snprintf(device->instance, sizeof(device->instance), "%u/%u", self->cookie,
	         place.sink->index);
	memcpy(device->sound.values, self->values, sizeof(self->values));
	device->volume_db = place.device->volume_db;
	device->engine = ENGINE_LADSPA_SINK;
	device->rate = place.sink->rate;
	device->flow = find_flow(self, &place);
	for (const struct pulse_stream *stream = self->registry.streams; stream;
	     stream = stream->next)
		device->in_call |=
			stream->is_call && !stream->corked && stream->sink == place.sink->index;
}

static void host_reconcile(struct host *host, const struct desired *desired,
                           struct progress *progress)
{
	pulse_routing_reconcile(&from_host(host)->routing, desired, progress);
}

static int host_write(struct host *host, UNUSED const char *node,
                      const float values[VELOUR_N_PARAMS], UNUSED const struct velour_files *files,
                      struct fault *fault)
{
	struct pulse *self = from_host(host);
	float all[VELOUR_N_PARAMS];

	if (self->routing.failure.text[0] || !self->peer)
		return fault_set(fault, -EIO, "%s", self->routing.failure.text);
	memcpy(all, self->values, sizeof(all));
	values_overlay(all, values);

	int res = ladspa_write(self->peer, self->read_sink, all, fault);

	if (res >= 0)
		memcpy(self->values, all, sizeof(all));
	return res;
}

static int host_each_app(struct host *host, app_visitor *visit, void *data)
{
	const struct pulse_registry *registry = &from_host(host)->registry;
	const struct pulse_sink *sink = pulse_find_placement(registry).sink;
	int res = 0;

	for (const struct pulse_stream *stream = registry->streams; stream; stream = stream->next) {
		bool through = sink && stream->sink == sink->index;
		struct app app = {
			.name = stream->name,
			.through = through,
			.reason = through ? NULL : "it has a device of its own",
			.misrouted = !through,
		};

		if (res >= 0 && stream->is_app)
			res = visit(data, &app);
	}
	return res;
}

static void host_free(struct host *host)
{
	struct pulse *self = from_host(host);

	forget_server(self);
	pulse_registry_free(&self->registry);
	free(self);
}

struct host *pulse_host_new(const struct context *context)
{
	static const struct host_ops ops = {
		.name = "pulseaudio",
		.connect = host_connect,
		.status = host_status,
		.read_view = host_read_view,
		.reconcile = host_reconcile,
		.write = host_write,
		.each_app = host_each_app,
		.free = host_free,
	};
	struct pulse *self = calloc(1, sizeof(*self));

	if (!self)
		return NULL;
	self->host = (struct host){ &ops, context };
	self->routing.registry = &self->registry;
	forget_server(self);
	if (pulse_registry_init(&self->registry, context) < 0) {
		free(self);
		return NULL;
	}
	return &self->host;
}
