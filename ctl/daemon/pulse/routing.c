/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pulse/routing.h"

#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pulse/ladspa.h"
#include "ladspa/labels.h"

static const struct pulse_sink *device_named(const struct pulse_registry *registry,
                                             const char *name)
{
	const struct pulse_sink *sink = registry->sinks;

	while (sink && (sink->is_velour || !same(sink->name, name)))
		sink = sink->next;
	return sink;
}

struct placement pulse_find_placement(const struct pulse_registry *registry)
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

bool pulse_is_default(const struct pulse_registry *registry, const struct pulse_sink *sink)
{
	return sink && same(registry->default_sink, sink->name);
}

bool pulse_device_fits(const struct pulse_sink *device)
{
	return device->map.channels <= LADSPA_MAX_CHANNELS;
}

static void on_loaded(UNUSED pa_context *pulse, uint32_t module, void *data)
{
	if (module == PA_INVALID_INDEX)
		fault_set(&((struct pulse_routing *)data)->failure, 0,
		          "plugin not found, or PulseAudio cannot load it: %s",
		          engine_library(ENGINE_FILTER_CHAIN).text);
}

static void load(struct pulse_routing *self, const struct pulse_sink *device, const float *values)
{
	AUTO_FREE char *arguments = ladspa_arguments(device, values);

	self->just_loaded = true;
	self->move_failed = false;
	if (arguments)
		pulse_registry_await(self->registry,
		                     pa_context_load_module(self->registry->pulse,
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
static void leave(struct pulse_routing *self, const struct placement *place)
{
	struct pulse_registry *registry = self->registry;
	const struct pulse_sink *pick =
		device_named(registry, self->registry->context->state->output);
	bool ours = same(place->sink->name, PULSE_SINK_NAME);

	if (!ours && !pick)
		pick = place->device;
	if (pick && pulse_is_default(self->registry, place->sink))
		set_default(registry, pick);
	if (ours)
		pulse_registry_await(
			registry,
			pa_context_unload_module(registry->pulse, place->sink->module, NULL, NULL));
}

/* The device has to be muted too, or sound would burst out if Velour went. */
static void share_mute(struct pulse_routing *self, const struct placement *place)
{
	struct pulse_registry *registry = self->registry;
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
	((struct pulse_routing *)data)->move_failed = !success;
}

/* The user's pick, or else a better device that has come since Velour was loaded. */
static const struct pulse_sink *wanted_device(const struct pulse_routing *self,
                                              const struct placement *place)
{
	const struct pulse_sink *best = place->device;
	const struct pulse_sink *pick =
		device_named(self->registry, self->registry->context->state->output);

	if (pick)
		return pick;
	for (const struct pulse_sink *sink = self->registry->sinks; sink; sink = sink->next)
		if (!sink->is_velour && sink->index > place->sink->index && sink->rank > best->rank)
			best = sink;
	return best;
}

static bool needs_reload(const struct pulse_routing *self, const struct placement *place,
                         const struct pulse_sink *device)
{
	if (!same(place->sink->name, PULSE_SINK_NAME))
		return false;
	if (self->move_failed || !pulse_device_fits(device))
		return true;

	pa_channel_map needed = ladspa_channels(&device->map);

	return !pa_channel_map_equal(&needed, &place->sink->map);
}

/* Only a pick outranks Velour's sink, so any other default is the user's. */
static void route(struct pulse_routing *self, const struct placement *place)
{
	struct pulse_registry *registry = self->registry;

	if (!pulse_is_default(self->registry, place->sink))
		choose(self->registry->context, registry->default_sink);

	const struct pulse_sink *device = wanted_device(self, place);

	if (needs_reload(self, place, device)) {
		share_mute(self, place);
		leave(self, place);
	} else if (device != place->device && !self->move_failed) {
		/* Fetch the apps first, or the plugin's last 2 ms would add to them there. */
		if (!pulse_is_default(registry, place->sink))
			set_default(registry, place->sink);
		pulse_registry_await(registry, pa_context_move_sink_input_by_index(
						       registry->pulse, place->output->index,
						       device->index, on_moved, self));
	} else {
		share_mute(self, place);
		if (!pulse_is_default(self->registry, place->sink))
			set_default(registry, place->sink);
	}
}

void pulse_routing_reconcile(struct pulse_routing *self, const struct desired *desired,
                             struct progress *progress)
{
	struct placement place = pulse_find_placement(self->registry);

	self->up = desired->intent == INTENT_UP;
	progress->settled = desired->intent == INTENT_LEAVE ||
	                    self->up == pulse_is_default(self->registry, place.sink);
	progress->failure = self->failure;
	if (desired->intent == INTENT_DOWN && place.sink) {
		if (place.device)
			share_mute(self, &place);
		leave(self, &place);
		choose(self->registry->context, NULL);
	}
	if (!self->up || !place.device || self->failure.text[0])
		return;
	if (place.sink)
		route(self, &place);
	else if (pulse_device_fits(place.device))
		load(self, place.device,
		     desired->sound_for(desired->data, place.device->name)->values);
	else
		progress->settled = true;
}

void pulse_routing_forget(struct pulse_routing *self)
{
	self->just_loaded = self->move_failed = false;
	self->paired_sink = PA_INVALID_INDEX;
	self->failure.text[0] = '\0';
}
