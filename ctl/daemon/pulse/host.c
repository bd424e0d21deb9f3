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
#include "settings/value.h"

struct pulse {
	struct host host;
	struct survey survey;
	uint32_t cookie;    /* of the server that the rest is about */
	bool asked_for_bus; /* module-dbus-protocol */
	sd_bus *peer;
	uint32_t read_sink; /* the sink that `values` came from */
	float values[VELOUR_N_PARAMS];
	uint32_t paired_sink, paired_device;
	bool mute; /* as they last agreed on */
	struct fault failure;
};

/* Any of these may be NULL. */
struct scene {
	const struct pulse_sink *sink, *device;
	const struct pulse_stream *output;
};

static struct pulse *from_host(const struct host *host)
{
	return (struct pulse *)host;
}

static const struct pulse_sink *device_named(const struct survey *survey, const char *name)
{
	const struct pulse_sink *sink = survey->sinks;

	while (sink && (sink->is_velour || !same(sink->name, name)))
		sink = sink->next;
	return sink;
}

static struct scene scene_find(const struct survey *survey)
{
	struct scene scene = { survey->sinks, survey->sinks, survey->streams };

	while (scene.sink && !scene.sink->is_velour)
		scene.sink = scene.sink->next;
	if (!scene.sink)
		return (struct scene){ .device = device_named(survey, survey->default_sink) };
	while (scene.output && scene.output->module != scene.sink->module)
		scene.output = scene.output->next;
	while (scene.device && !(scene.output && scene.output->sink == scene.device->index))
		scene.device = scene.device->next;
	return scene;
}

static bool is_default(const struct pulse *self, const struct pulse_sink *sink)
{
	return sink && same(self->survey.default_sink, sink->name);
}

static void forget_server(struct pulse *self)
{
	self->peer = sd_bus_close_unref(self->peer);
	self->asked_for_bus = false;
	self->read_sink = self->paired_sink = PA_INVALID_INDEX;
	self->failure.text[0] = '\0';
}

static void host_connect(struct host *host)
{
	struct pulse *self = from_host(host);

	if (self->failure.text[0])
		forget_server(self);
	survey_connect(&self->survey);
}

static enum host_status host_status(const struct host *host)
{
	return survey_status(&from_host(host)->survey);
}

/* False while that has yet to succeed or fail. The bus module stays: it isn't safe to unload. */
static bool read_controls(struct pulse *self, const struct pulse_sink *sink)
{
	struct survey *survey = &self->survey;

	if (self->read_sink == sink->index)
		return true;
	if (!self->asked_for_bus) {
		self->asked_for_bus = true;
		survey_await(survey, pa_context_load_module(survey->pulse, "module-dbus-protocol",
		                                            "", NULL, NULL));
		return false;
	}
	values_clear(self->values);
	if (self->peer || ladspa_connect(self->host.context->bus, &self->peer, &self->failure) >= 0)
		ladspa_read(self->peer, sink->index, self->values, &self->failure);
	self->read_sink = sink->index;
	return true;
}

static enum flow find_flow(const struct pulse *self, const struct scene *scene)
{
	bool around = !is_default(self, scene->sink);

	if (!scene->device)
		return FLOW_NO_DEVICE;
	for (const struct pulse_stream *stream = self->survey.streams; stream;
	     stream = stream->next) {
		if (!stream->corked && stream->sink == scene->sink->index)
			return FLOW_PLAYING;
		around |= !stream->corked && stream->is_app;
	}
	return around ? FLOW_AROUND : FLOW_IDLE;
}

static void host_look(struct host *host, struct view *view)
{
	struct pulse *self = from_host(host);
	struct scene scene = scene_find(&self->survey);

	if (self->cookie != self->survey.cookie)
		forget_server(self);
	self->cookie = self->survey.cookie;

	for (const struct pulse_sink *sink = self->survey.sinks; sink; sink = sink->next)
		if (!sink->is_velour)
			view_add(view, &sink->device)->is_default = sink == scene.device;

	struct device_view *device = scene.device ? view_find(view, scene.device->name) : NULL;

	if (!device || !scene.sink || !read_controls(self, scene.sink))
		return;
	snprintf(device->instance, sizeof(device->instance), "%u/%u", self->cookie,
	         scene.sink->index);
	memcpy(device->values, self->values, sizeof(device->values));
	device->engine = "ladspa-sink";
	device->rate = scene.sink->rate;
	device->flow = find_flow(self, &scene);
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

	if (arguments)
		survey_await(&self->survey,
		             pa_context_load_module(self->survey.pulse, "module-ladspa-sink",
		                                    arguments, on_loaded, self));
}

static void set_default(struct survey *survey, const struct pulse_sink *sink)
{
	survey_await(survey, pa_context_set_default_sink(survey->pulse, sink->name, NULL, NULL));
}

/* Streams follow the default, so they have left by the time that the sink goes. */
static void leave(struct pulse *self, const struct scene *scene, const struct pulse_sink *device)
{
	struct survey *survey = &self->survey;

	if (device && is_default(self, scene->sink))
		set_default(survey, device);
	if (same(scene->sink->name, PULSE_SINK_NAME))
		survey_await(survey, pa_context_unload_module(survey->pulse, scene->sink->module,
		                                              NULL, NULL));
}

/* The device has to be muted too, or sound would burst out if Velour went. */
static void share_mute(struct pulse *self, const struct scene *scene)
{
	struct survey *survey = &self->survey;
	const struct pulse_sink *both[] = { scene->sink, scene->device };
	bool paired = self->paired_sink == scene->sink->index &&
	              self->paired_device == scene->device->index;

	self->mute =
		paired && scene->sink->mute != self->mute ? scene->sink->mute : scene->device->mute;
	self->paired_sink = scene->sink->index;
	self->paired_device = scene->device->index;
	for (size_t i = 0; i < N_ITEMS(both); i++)
		if (both[i]->mute != self->mute)
			survey_await(survey, pa_context_set_sink_mute_by_index(
						     survey->pulse, both[i]->index, self->mute,
						     NULL, NULL));
	/* PulseAudio may have restored a mute from Velour's last life to its stream alone. */
	if (!paired && scene->output->mute != self->mute)
		survey_await(survey,
		             pa_context_set_sink_input_mute(survey->pulse, scene->output->index,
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
	if (!success)
		choose(data, NULL);
}

/* PulseAudio keeps a choice of Velour while it is away, so any other default is the user's. */
static void route(struct pulse *self, const struct scene *scene)
{
	struct survey *survey = &self->survey;
	const struct context *context = self->host.context;

	if (!is_default(self, scene->sink))
		choose(context, survey->default_sink);

	const struct pulse_sink *chosen = device_named(survey, context->state->output);
	const struct pulse_sink *device = chosen ? chosen : scene->device;
	pa_channel_map needed = ladspa_channels(&device->map);

	if (same(scene->sink->name, PULSE_SINK_NAME) &&
	    !pa_channel_map_equal(&needed, &scene->sink->map)) {
		leave(self, scene, device);
	} else if (device != scene->device) {
		survey_await(survey, pa_context_move_sink_input_by_index(
					     survey->pulse, scene->output->index, device->index,
					     on_moved, (void *)context));
	} else {
		share_mute(self, scene);
		if (!is_default(self, scene->sink))
			set_default(survey, scene->sink);
	}
}

static void host_reconcile(struct host *host, const struct desired *desired,
                           struct progress *progress)
{
	struct pulse *self = from_host(host);
	struct scene scene = scene_find(&self->survey);
	bool up = desired->intent == INTENT_UP;

	progress->settled = desired->intent == INTENT_LEAVE || up == is_default(self, scene.sink);
	progress->failure = self->failure;
	if (desired->intent == INTENT_DOWN && scene.sink) {
		if (scene.device)
			share_mute(self, &scene);
		leave(self, &scene, scene.device);
		choose(host->context, NULL);
	} else if (up && scene.device && !self->failure.text[0]) {
		if (scene.sink)
			route(self, &scene);
		else
			load(self, scene.device,
			     desired->values_for(desired->data, scene.device->name));
	}
}

static int host_write(struct host *host, UNUSED const char *node,
                      const float values[VELOUR_N_PARAMS], struct fault *fault)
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
	const struct survey *survey = &from_host(host)->survey;
	const struct pulse_sink *sink = scene_find(survey).sink;
	int res = 0;

	for (const struct pulse_stream *stream = survey->streams; stream; stream = stream->next) {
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
	survey_free(&self->survey);
	free(self);
}

struct host *pulse_host_new(const struct context *context)
{
	static const struct host_ops ops = {
		.name = "pulseaudio",
		.connect = host_connect,
		.status = host_status,
		.look = host_look,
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
	if (survey_init(&self->survey, context) < 0) {
		free(self);
		return NULL;
	}
	return &self->host;
}
