/* SPDX-License-Identifier: MIT */
/*
 * PulseAudio as a host. Velour is a LADSPA sink inside the server, and the default sink. It shares
 * its device's volume by nature, but not its mute.
 */
#include "ctl/daemon/pulse/host.h"

#include <errno.h>

#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pulse/ladspa.h"
#include "ladspa/labels.h"
#include "settings/value.h"

struct pulse {
	struct host host;
	struct pulse_registry registry;
	uint32_t cookie;    /* of the server that the rest is about */
	bool asked_for_bus; /* module-dbus-protocol */
	bool up;
	sd_bus *peer;
	uint32_t read_sink; /* the sink that `values` came from */
	float values[VELOUR_N_PARAMS];
	uint32_t paired_sink, paired_device;
	bool mute;        /* as they last agreed on */
	bool just_loaded; /* the sink's mute is one from an earlier life */
	bool move_failed;
	struct fault failure;
};

/* Any of these may be NULL. */
struct placement {
	const struct pulse_sink *sink, *device;
	const struct pulse_stream *output;
};

static struct pulse *from_host(const struct host *host)
{
	return (struct pulse *)host;
}

static const struct pulse_sink *device_named(const struct pulse_registry *registry,
                                             const char *name)
{
	const struct pulse_sink *sink = registry->sinks;

	while (sink && (sink->is_velour || !same(sink->name, name)))
		sink = sink->next;
	return sink;
}

static struct placement find_placement(const struct pulse_registry *registry)
{
	struct placement place = { registry->sinks, registry->sinks, registry->streams };

	while (place.sink && !place.sink->is_velour)
		place.sink = place.sink->next;
	if (!place.sink)
		return (struct placement){ .device =
			                           device_named(registry, registry->default_sink) };
	while (place.output && place.output->module != place.sink->module)
		place.output = place.output->next;
	while (place.device && !(place.output && place.output->sink == place.device->index))
		place.device = place.device->next;
	return place;
}

static bool is_default(const struct pulse *self, const struct pulse_sink *sink)
{
	return sink && same(self->registry.default_sink, sink->name);
}

static bool fits(const struct pulse_sink *device)
{
	return device->map.channels <= LADSPA_MAX_CHANNELS;
}

static void forget_server(struct pulse *self)
{
	self->peer = sd_bus_close_unref(self->peer);
	self->asked_for_bus = self->just_loaded = self->move_failed = false;
	self->read_sink = self->paired_sink = PA_INVALID_INDEX;
	self->failure.text[0] = '\0';
}

static void host_connect(struct host *host)
{
	struct pulse *self = from_host(host);

	if (self->failure.text[0])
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
	if (self->peer || ladspa_connect(self->host.context->bus, &self->peer, &self->failure) >= 0)
		ladspa_read(self->peer, sink->index, self->values, &self->failure);
	self->read_sink = sink->index;
	return true;
}

static enum flow find_flow(const struct pulse *self, const struct placement *place)
{
	bool around = !is_default(self, place->sink);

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
	struct placement place = find_placement(&self->registry);

	if (self->cookie != self->registry.cookie)
		forget_server(self);
	self->cookie = self->registry.cookie;

	for (const struct pulse_sink *sink = self->registry.sinks; sink; sink = sink->next)
		if (!sink->is_velour)
			view_add(view, &sink->device)->is_default = sink == place.device;

	struct device_view *device = place.device ? view_find(view, place.device->name) : NULL;

	if (device && self->up && !fits(place.device)) {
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
}

static void on_loaded(UNUSED pa_context *pulse, uint32_t module, void *data)
{
	if (module == PA_INVALID_INDEX)
		fault_set(&((struct pulse *)data)->failure, 0,
		          "plugin not found, or PulseAudio cannot load it: %s",
		          engine_library(ENGINE_FILTER_CHAIN).text);
}

static void load(struct pulse *self, const struct pulse_sink *device, const float *values)
{
	AUTO_FREE char *arguments = ladspa_arguments(device, values);

	self->just_loaded = true;
	self->move_failed = false;
	if (arguments)
		pulse_registry_await(&self->registry,
		                     pa_context_load_module(self->registry.pulse,
		                                            "module-ladspa-sink", arguments,
		                                            on_loaded, self));
}

static void set_default(struct pulse_registry *registry, const struct pulse_sink *sink)
{
	pulse_registry_await(registry,
	                     pa_context_set_default_sink(registry->pulse, sink->name, NULL, NULL));
}

/*
 * Gives the default back to the user's pick, if any. Streams have left by the time the sink goes.
 */
static void leave(struct pulse *self, const struct placement *place)
{
	struct pulse_registry *registry = &self->registry;
	const struct pulse_sink *pick = device_named(registry, self->host.context->state->output);
	bool ours = same(place->sink->name, PULSE_SINK_NAME);

	if (!ours && !pick)
		pick = place->device;
	if (pick && is_default(self, place->sink))
		set_default(registry, pick);
	if (ours)
		pulse_registry_await(
			registry,
			pa_context_unload_module(registry->pulse, place->sink->module, NULL, NULL));
}

/* The device has to be muted too, or sound would burst out if Velour went. */
static void share_mute(struct pulse *self, const struct placement *place)
{
	struct pulse_registry *registry = &self->registry;
	const struct pulse_sink *both[] = { place->sink, place->device };
	bool paired = self->paired_sink == place->sink->index &&
	              self->paired_device == place->device->index;

	/* The mute key may have been pressed while no velourd was there to see it. */
	if (self->paired_sink != place->sink->index && !self->just_loaded)
		self->mute = place->sink->mute || place->device->mute;
	else if (paired && place->sink->mute != self->mute)
		self->mute = place->sink->mute;
	else
		self->mute = place->device->mute;
	self->just_loaded = false;
	self->paired_sink = place->sink->index;
	self->paired_device = place->device->index;
	for (size_t i = 0; i < N_ITEMS(both); i++)
		if (both[i]->mute != self->mute)
			pulse_registry_await(registry, pa_context_set_sink_mute_by_index(
							       registry->pulse, both[i]->index,
							       self->mute, NULL, NULL));
	/* PulseAudio may have restored a mute from Velour's last life to its stream alone. */
	if (!paired && place->output->mute != self->mute)
		pulse_registry_await(registry, pa_context_set_sink_input_mute(
						       registry->pulse, place->output->index,
						       self->mute, NULL, NULL));
}

static void choose(const struct context *context, const char *name)
{
	if (same(or_else(context->state->output, ""), or_else(name, "")))
		return;
	state_set_text(&context->state->output, name);
	context->state_changed(context->data);
}

static void on_moved(UNUSED pa_context *pulse, int success, void *data)
{
	((struct pulse *)data)->move_failed = !success;
}

/* The user's pick, or else a better device that has come since Velour was loaded. */
static const struct pulse_sink *wanted_device(const struct pulse *self,
                                              const struct placement *place)
{
	const struct pulse_sink *best = place->device;
	const struct pulse_sink *pick =
		device_named(&self->registry, self->host.context->state->output);

	if (pick)
		return pick;
	for (const struct pulse_sink *sink = self->registry.sinks; sink; sink = sink->next)
		if (!sink->is_velour && sink->index > place->sink->index && sink->rank > best->rank)
			best = sink;
	return best;
}

static bool needs_reload(const struct pulse *self, const struct placement *place,
                         const struct pulse_sink *device)
{
	if (!same(place->sink->name, PULSE_SINK_NAME))
		return false;
	if (self->move_failed || !fits(device))
		return true;

	pa_channel_map needed = ladspa_channels(&device->map);

	return !pa_channel_map_equal(&needed, &place->sink->map);
}

/* Only a pick outranks Velour's sink, so any other default is the user's. */
static void route(struct pulse *self, const struct placement *place)
{
	struct pulse_registry *registry = &self->registry;

	if (!is_default(self, place->sink))
		choose(self->host.context, registry->default_sink);

	const struct pulse_sink *device = wanted_device(self, place);

	if (needs_reload(self, place, device)) {
		share_mute(self, place);
		leave(self, place);
	} else if (device != place->device && !self->move_failed) {
		pulse_registry_await(registry, pa_context_move_sink_input_by_index(
						       registry->pulse, place->output->index,
						       device->index, on_moved, self));
	} else {
		share_mute(self, place);
		if (!is_default(self, place->sink))
			set_default(registry, place->sink);
	}
}

static void host_reconcile(struct host *host, const struct desired *desired,
                           struct progress *progress)
{
	struct pulse *self = from_host(host);
	struct placement place = find_placement(&self->registry);

	self->up = desired->intent == INTENT_UP;
	progress->settled =
		desired->intent == INTENT_LEAVE || self->up == is_default(self, place.sink);
	progress->failure = self->failure;
	if (desired->intent == INTENT_DOWN && place.sink) {
		if (place.device)
			share_mute(self, &place);
		leave(self, &place);
		choose(host->context, NULL);
	}
	if (!self->up || !place.device || self->failure.text[0])
		return;
	if (place.sink)
		route(self, &place);
	else if (fits(place.device))
		load(self, place.device,
		     desired->sound_for(desired->data, place.device->name)->values);
	else
		progress->settled = true;
}

static int host_write(struct host *host, UNUSED const char *node,
                      const float values[VELOUR_N_PARAMS], UNUSED const struct velour_files *files,
                      struct fault *fault)
{
	struct pulse *self = from_host(host);
	float all[VELOUR_N_PARAMS];

	if (self->failure.text[0] || !self->peer)
		return fault_set(fault, -EIO, "%s", self->failure.text);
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
	const struct pulse_sink *sink = find_placement(registry).sink;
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
	forget_server(self);
	if (pulse_registry_init(&self->registry, context) < 0) {
		free(self);
		return NULL;
	}
	return &self->host;
}
