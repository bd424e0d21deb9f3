/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pulse/registry.h"

#include "ctl/common/util.h"
#include "ctl/daemon/pulse/loop.h"

static void forget(struct pulse_registry *registry)
{
	for (struct pulse_sink *sink; (sink = registry->sinks); pa_xfree(sink))
		registry->sinks = sink->next;
	for (struct pulse_stream *stream; (stream = registry->streams); pa_xfree(stream))
		registry->streams = stream->next;
}

static void disconnect(struct pulse_registry *registry)
{
	if (registry->pulse) {
		pa_context_set_state_callback(registry->pulse, NULL, NULL);
		pa_context_disconnect(registry->pulse);
		pa_context_unref(registry->pulse);
	}
	forget(registry);
	registry->pulse = NULL;
	registry->requests = 0;
	registry->known = registry->is_pipewire = false;
}

/* libpulse's callbacks only take notes. The work is done once they have returned. */
static void notice(struct pulse_registry *registry)
{
	timer_start(&registry->notice, 0);
}

static void on_request_state(pa_operation *request, void *data)
{
	struct pulse_registry *registry = data;

	if (pa_operation_get_state(request) == PA_OPERATION_DONE && --registry->requests == 0)
		notice(registry);
}

static void count_request(struct pulse_registry *registry, pa_operation *request)
{
	if (!request)
		return;
	registry->requests++;
	pa_operation_set_state_callback(request, on_request_state, registry);
	pa_operation_unref(request);
}

void pulse_registry_await(struct pulse_registry *registry, pa_operation *request)
{
	count_request(registry, request);
	registry->stale |= request != NULL;
}

static void on_server(UNUSED pa_context *pulse, const pa_server_info *info, void *data)
{
	struct pulse_registry *registry = data;

	if (!info)
		return;
	registry->cookie = info->cookie;
	registry->is_pipewire = strstr(or_else(info->server_name, ""), "PipeWire");
	COPY_TEXT(registry->default_sink, info->default_sink_name);
}

/* PulseAudio doesn't publish a sink's priority. These are the parts of it that decide. */
static int rank_of(const pa_sink_info *info)
{
	static const struct {
		const char *key, *value;
		int points;
	} parts[] = {
		{ PA_PROP_DEVICE_CLASS, "sound", 8000 },
		{ PA_PROP_DEVICE_FORM_FACTOR, "headphone", 900 },
		{ PA_PROP_DEVICE_FORM_FACTOR, "hifi", 600 },
		{ PA_PROP_DEVICE_FORM_FACTOR, "speaker", 500 },
		{ PA_PROP_DEVICE_FORM_FACTOR, "portable", 450 },
		{ PA_PROP_DEVICE_BUS, "bluetooth", 50 },
		{ PA_PROP_DEVICE_BUS, "usb", 40 },
		{ PA_PROP_DEVICE_BUS, "pci", 30 },
	};
	int rank = 0;

	if (info->active_port && info->active_port->available == PA_PORT_AVAILABLE_NO)
		return -1;
	for (size_t i = 0; i < N_ITEMS(parts); i++)
		if (same(pa_proplist_gets(info->proplist, parts[i].key), parts[i].value))
			rank += parts[i].points;
	return rank;
}

static void on_sink(UNUSED pa_context *pulse, const pa_sink_info *info, int end, void *data)
{
	struct pulse_sink **last = &((struct pulse_registry *)data)->sinks;

	if (end)
		return;

	const char *label = pa_proplist_gets(info->proplist, "device.ladspa.label");
	const pa_sink_port_info *port = info->active_port;
	struct pulse_sink sink = {
		.index = info->index,
		.module = info->owner_module,
		.map = info->channel_map,
		.rate = info->sample_spec.rate,
		.volume_db = (float)pa_sw_volume_to_dB(pa_cvolume_max(&info->volume)),
		.rank = rank_of(info),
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
	struct pulse_registry *registry = data;

	if (end)
		return;

	struct pulse_stream stream = {
		.next = registry->streams,
		.index = info->index,
		.module = info->owner_module,
		.sink = info->sink,
		.is_app = info->client != PA_INVALID_INDEX,
		.is_call = same(pa_proplist_gets(info->proplist, PA_PROP_MEDIA_ROLE), "phone"),
		.corked = info->corked,
		.mute = info->mute,
	};

	COPY_TEXT(stream.name,
	          or_else(pa_proplist_gets(info->proplist, PA_PROP_APPLICATION_NAME), info->name));
	registry->streams = pa_xmemdup(&stream, sizeof(stream));
}

static void renew(struct pulse_registry *registry)
{
	pa_context *pulse = registry->pulse;

	forget(registry);
	registry->stale = false;
	count_request(registry, pa_context_get_server_info(pulse, on_server, registry));
	count_request(registry, pa_context_get_sink_info_list(pulse, on_sink, registry));
	count_request(registry, pa_context_get_sink_input_info_list(pulse, on_stream, registry));
}

static void on_notice(void *data)
{
	struct pulse_registry *registry = data;

	if (!registry->pulse)
		return;

	pa_context_state_t state = pa_context_get_state(registry->pulse);

	if (!PA_CONTEXT_IS_GOOD(state) || registry->is_pipewire)
		disconnect(registry);
	else if (state == PA_CONTEXT_READY && registry->requests == 0 && registry->stale)
		renew(registry);
	else if (state == PA_CONTEXT_READY && registry->requests == 0)
		registry->known = true;
	registry->context->changed(registry->context->data);
}

static void on_change(UNUSED pa_context *pulse, UNUSED pa_subscription_event_type_t type,
                      UNUSED uint32_t index, void *data)
{
	struct pulse_registry *registry = data;

	registry->stale = true;
	notice(registry);
}

static void on_state(pa_context *pulse, void *data)
{
	const pa_subscription_mask_t interests = PA_SUBSCRIPTION_MASK_SERVER |
	                                         PA_SUBSCRIPTION_MASK_SINK |
	                                         PA_SUBSCRIPTION_MASK_SINK_INPUT;

	if (pa_context_get_state(pulse) == PA_CONTEXT_READY)
		pulse_registry_await(data, pa_context_subscribe(pulse, interests, NULL, NULL));
	notice(data);
}

void pulse_registry_connect(struct pulse_registry *registry)
{
	if (registry->pulse || !(registry->pulse = pa_context_new(&registry->api, "velourd")))
		return;
	pa_context_set_state_callback(registry->pulse, on_state, registry);
	pa_context_set_subscribe_callback(registry->pulse, on_change, registry);
	if (pa_context_connect(registry->pulse, NULL, PA_CONTEXT_NOAUTOSPAWN, NULL) < 0)
		disconnect(registry);
}

enum host_status pulse_registry_status(const struct pulse_registry *registry)
{
	if (!registry->pulse)
		return HOST_ABSENT;
	if (!registry->known)
		return HOST_CONNECTING;
	return registry->requests > 0 || registry->stale ? HOST_BUSY : HOST_READY;
}

int pulse_registry_init(struct pulse_registry *registry, const struct context *context)
{
	*registry =
		(struct pulse_registry){ .context = context, .api = pulse_loop_api(context->loop) };
	return timer_init(&registry->notice, context->loop, on_notice, registry);
}

void pulse_registry_free(struct pulse_registry *registry)
{
	disconnect(registry);
	timer_free(&registry->notice);
}
