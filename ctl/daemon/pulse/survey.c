/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pulse/survey.h"

#include "ctl/common/util.h"
#include "ctl/daemon/pulse/loop.h"

static void forget(struct survey *survey)
{
	for (struct pulse_sink *sink; (sink = survey->sinks); pa_xfree(sink))
		survey->sinks = sink->next;
	for (struct pulse_stream *stream; (stream = survey->streams); pa_xfree(stream))
		survey->streams = stream->next;
}

static void disconnect(struct survey *survey)
{
	if (survey->pulse) {
		pa_context_set_state_callback(survey->pulse, NULL, NULL);
		pa_context_disconnect(survey->pulse);
		pa_context_unref(survey->pulse);
	}
	forget(survey);
	survey->pulse = NULL;
	survey->requests = 0;
	survey->known = survey->is_pipewire = false;
}

/* libpulse's callbacks only take notes. The work is done once they have returned. */
static void notice(struct survey *survey)
{
	timer_start(&survey->notice, 0);
}

static void on_request_state(pa_operation *request, void *data)
{
	struct survey *survey = data;

	if (pa_operation_get_state(request) == PA_OPERATION_DONE && --survey->requests == 0)
		notice(survey);
}

static void count_request(struct survey *survey, pa_operation *request)
{
	if (!request)
		return;
	survey->requests++;
	pa_operation_set_state_callback(request, on_request_state, survey);
	pa_operation_unref(request);
}

void survey_await(struct survey *survey, pa_operation *request)
{
	count_request(survey, request);
	survey->stale |= request != NULL;
}

static void on_server(UNUSED pa_context *pulse, const pa_server_info *info, void *data)
{
	struct survey *survey = data;

	if (!info)
		return;
	survey->cookie = info->cookie;
	survey->is_pipewire = strstr(or_else(info->server_name, ""), "PipeWire");
	COPY_TEXT(survey->default_sink, info->default_sink_name);
}

static void on_sink(UNUSED pa_context *pulse, const pa_sink_info *info, int end, void *data)
{
	struct pulse_sink **last = &((struct survey *)data)->sinks;

	if (end)
		return;

	const char *label = pa_proplist_gets(info->proplist, "device.ladspa.label");
	const pa_sink_port_info *port = info->active_port;
	struct pulse_sink sink = {
		.index = info->index,
		.module = info->owner_module,
		.map = info->channel_map,
		.rate = info->sample_spec.rate,
		.is_velour = same(label, "velour") || same(label, "velour_surround"),
		.mute = info->mute,
	};

	COPY_TEXT(sink.name, info->name);
	device_describe(&sink.device, info->name, info->description, port ? port->name : NULL,
	                port ? port->description : NULL);
	while (*last)
		last = &(*last)->next;
	*last = pa_xmemdup(&sink, sizeof(sink));
}

static void on_stream(UNUSED pa_context *pulse, const pa_sink_input_info *info, int end, void *data)
{
	struct survey *survey = data;

	if (end)
		return;

	struct pulse_stream stream = {
		.next = survey->streams,
		.index = info->index,
		.module = info->owner_module,
		.sink = info->sink,
		.is_app = info->client != PA_INVALID_INDEX,
		.corked = info->corked,
		.mute = info->mute,
	};

	COPY_TEXT(stream.name,
	          or_else(pa_proplist_gets(info->proplist, PA_PROP_APPLICATION_NAME), info->name));
	survey->streams = pa_xmemdup(&stream, sizeof(stream));
}

static void renew(struct survey *survey)
{
	pa_context *pulse = survey->pulse;

	forget(survey);
	survey->stale = false;
	count_request(survey, pa_context_get_server_info(pulse, on_server, survey));
	count_request(survey, pa_context_get_sink_info_list(pulse, on_sink, survey));
	count_request(survey, pa_context_get_sink_input_info_list(pulse, on_stream, survey));
}

static void on_notice(void *data)
{
	struct survey *survey = data;

	if (!survey->pulse)
		return;

	pa_context_state_t state = pa_context_get_state(survey->pulse);

	if (!PA_CONTEXT_IS_GOOD(state) || survey->is_pipewire)
		disconnect(survey);
	else if (state == PA_CONTEXT_READY && survey->requests == 0 && survey->stale)
		renew(survey);
	else if (state == PA_CONTEXT_READY && survey->requests == 0)
		survey->known = true;
	survey->context->changed(survey->context->data);
}

static void on_change(UNUSED pa_context *pulse, UNUSED pa_subscription_event_type_t type,
                      UNUSED uint32_t index, void *data)
{
	struct survey *survey = data;

	survey->stale = true;
	notice(survey);
}

static void on_state(pa_context *pulse, void *data)
{
	const pa_subscription_mask_t interests = PA_SUBSCRIPTION_MASK_SERVER |
	                                         PA_SUBSCRIPTION_MASK_SINK |
	                                         PA_SUBSCRIPTION_MASK_SINK_INPUT;

	if (pa_context_get_state(pulse) == PA_CONTEXT_READY)
		survey_await(data, pa_context_subscribe(pulse, interests, NULL, NULL));
	notice(data);
}

void survey_connect(struct survey *survey)
{
	if (survey->pulse || !(survey->pulse = pa_context_new(&survey->api, "velourd")))
		return;
	pa_context_set_state_callback(survey->pulse, on_state, survey);
	pa_context_set_subscribe_callback(survey->pulse, on_change, survey);
	if (pa_context_connect(survey->pulse, NULL, PA_CONTEXT_NOAUTOSPAWN, NULL) < 0)
		disconnect(survey);
}

enum host_status survey_status(const struct survey *survey)
{
	if (!survey->pulse)
		return HOST_ABSENT;
	if (!survey->known)
		return HOST_CONNECTING;
	return survey->requests > 0 || survey->stale ? HOST_BUSY : HOST_READY;
}

int survey_init(struct survey *survey, const struct context *context)
{
	*survey = (struct survey){ .context = context, .api = pulse_loop_api(context->loop) };
	return timer_init(&survey->notice, context->loop, on_notice, survey);
}

void survey_free(struct survey *survey)
{
	disconnect(survey);
	timer_free(&survey->notice);
}
