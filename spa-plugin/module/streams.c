/* SPDX-License-Identifier: MIT */
#include "spa-plugin/module/streams.h"

#include <spa/node/utils.h>
#include <spa/param/audio/format-utils.h>

#define SINK SPA_DIRECTION_INPUT
#define OUTPUT SPA_DIRECTION_OUTPUT

/*
 * PW_STREAM_FLAG_ASYNC, which headers before 0.3.73 lack: we dequeue outside the sink's own
 * callback. Without it, every second block is silent on PipeWire 1.4.
 */
#define STREAM_FLAG_ASYNC (1 << 10)

/* Each row's PropInfo, the Props, a latency and a format. */
#define MAX_PARAMS (VELOUR_N_PARAMS + 3)
#define PROP_INFO_BYTES 256

struct params {
	struct spa_pod_builder builder;
	const struct spa_pod *pods[MAX_PARAMS];
	uint32_t count;
	uint64_t memory[(VELOUR_N_PARAMS * PROP_INFO_BYTES + PARAM_BYTES) / sizeof(uint64_t)];
};

static void params_init(struct params *params)
{
	spa_pod_builder_init(&params->builder, params->memory, sizeof(params->memory));
	params->count = 0;
}

static void add_node_params(struct params *params, struct spa_node *node, uint32_t id)
{
	struct spa_pod *pod;

	for (uint32_t index = 0;
	     spa_node_enum_params_sync(node, id, &index, NULL, &pod, &params->builder) == 1;)
		params->pods[params->count++] = pod;
}

/* The node's first port on each side stands for the whole stream. */
static void add_latency(struct params *params, struct spa_node *node, enum spa_direction side)
{
	uint32_t index = 0;
	struct spa_pod *pod;

	if (spa_node_port_enum_params_sync(node, side, 0, SPA_PARAM_Latency, &index, NULL, &pod,
	                                   &params->builder) == 1)
		params->pods[params->count++] = pod;
}

static void add_format(struct params *params, const struct layout *layout)
{
	struct spa_audio_info_raw format = { .format = SPA_AUDIO_FORMAT_F32P,
		                             .channels = layout->channels };

	memcpy(format.position, layout->position, sizeof(layout->position));
	params->pods[params->count++] =
		spa_format_audio_raw_build(&params->builder, SPA_PARAM_EnumFormat, &format);
}

static void on_node_info(void *data, const struct spa_node_info *info SPA_UNUSED)
{
	struct streams *streams = data;
	struct params params;

	params_init(&params);
	add_node_params(&params, streams->effects->node, SPA_PARAM_Props);
	pw_stream_update_params(streams->stream[SINK], params.pods, params.count);
}

static void show_latency(struct streams *streams, enum spa_direction side)
{
	struct params params;

	params_init(&params);
	add_latency(&params, streams->effects->node, side);
	pw_stream_update_params(streams->stream[side], params.pods, params.count);
}

static void on_port_info(void *data, enum spa_direction side, uint32_t port,
                         const struct spa_port_info *info SPA_UNUSED)
{
	if (port == 0)
		show_latency(data, side);
}

static void on_tick(void *data, bool sounding)
{
	struct streams *streams = data;

	helper_hold(streams->helper, pw_stream_get_node_id(streams->stream[SINK]), sounding);
}

static void on_sink_param(void *data, uint32_t id, const struct spa_pod *param)
{
	struct streams *streams = data;

	if (id == SPA_PARAM_Props && param)
		spa_node_set_param(streams->effects->node, id, 0, param);
	else if (id == SPA_PARAM_Latency)
		spa_node_port_set_param(streams->effects->node, SINK, 0, id, 0, param);
}

static void on_output_param(void *data, uint32_t id, const struct spa_pod *param)
{
	struct streams *streams = data;

	if (id == SPA_PARAM_Latency)
		spa_node_port_set_param(streams->effects->node, OUTPUT, 0, id, 0, param);
}

static void on_output_io(void *data, uint32_t id, void *area, uint32_t size)
{
	struct streams *streams = data;

	spa_node_set_io(streams->effects->node, id, area, size);
}

static void follow_state(struct streams *streams, enum spa_direction side,
                         enum pw_stream_state state, const char *error)
{
	/* PipeWire 1.4 forgets a stream's latency whenever WirePlumber sets up its ports. */
	if (state == PW_STREAM_STATE_STREAMING)
		show_latency(streams, side);
	else if (state == PW_STREAM_STATE_ERROR)
		pw_log_warn("velour: %s", error);
	else if (state == PW_STREAM_STATE_UNCONNECTED)
		streams->on_lost(streams->data);
}

static void on_output_state(void *data, enum pw_stream_state old SPA_UNUSED,
                            enum pw_stream_state state, const char *error)
{
	follow_state(data, OUTPUT, state, error);
}

static void on_sink_state(void *data, enum pw_stream_state old, enum pw_stream_state state,
                          const char *error)
{
	struct streams *streams = data;
	int res;

	if (state == PW_STREAM_STATE_STREAMING) {
		if ((res = effects_set_running(streams->effects, true)) < 0)
			pw_stream_set_error(streams->stream[SINK], res, "cannot start the effects");
		/* At once, since a short sound may be over before the first tick. */
		on_tick(streams, res >= 0);
	} else if (old == PW_STREAM_STATE_STREAMING) {
		effects_set_running(streams->effects, false);
		on_tick(streams, false);
		pw_stream_flush(streams->stream[SINK], false);
		pw_stream_flush(streams->stream[OUTPUT], false);
	}
	follow_state(streams, SINK, state, error);
}

/* The newest block that the sink has, or NULL. Older ones are late, and go back unplayed. */
static struct pw_buffer *newest_input(struct pw_stream *sink)
{
	struct pw_buffer *newest = NULL, *next;

	while ((next = pw_stream_dequeue_buffer(sink))) {
		if (newest)
			pw_stream_queue_buffer(sink, newest);
		newest = next;
	}
	return newest;
}

static void on_sink_process(void *data)
{
	struct streams *streams = data;
	struct pw_buffer *unplayed;

	if (pw_stream_trigger_process(streams->stream[OUTPUT]) < 0 &&
	    (unplayed = newest_input(streams->stream[SINK])))
		pw_stream_queue_buffer(streams->stream[SINK], unplayed);
}

static void on_output_process(void *data)
{
	struct streams *streams = data;
	struct pw_buffer *in = newest_input(streams->stream[SINK]);
	struct pw_buffer *out = pw_stream_dequeue_buffer(streams->stream[OUTPUT]);

	if (out) {
		effects_process(streams->effects, in ? in->buffer : NULL, out->buffer);
		pw_stream_queue_buffer(streams->stream[OUTPUT], out);
	}
	if (in)
		pw_stream_queue_buffer(streams->stream[SINK], in);
}

static const struct pw_stream_events stream_events[] = {
	[SINK] = { .version = PW_VERSION_STREAM_EVENTS,
	           .state_changed = on_sink_state,
	           .param_changed = on_sink_param,
	           .process = on_sink_process },
	[OUTPUT] = { .version = PW_VERSION_STREAM_EVENTS,
	             .state_changed = on_output_state,
	             .io_changed = on_output_io,
	             .param_changed = on_output_param,
	             .process = on_output_process },
};

static int connect_stream(struct streams *streams, struct pw_core *core, const struct args *args,
                          enum spa_direction side)
{
	int flags = PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS |
	            PW_STREAM_FLAG_RT_PROCESS |
	            (side == SINK ? STREAM_FLAG_ASYNC : PW_STREAM_FLAG_TRIGGER);
	struct spa_node *node = streams->effects->node;
	struct params params;

	streams->stream[side] =
		pw_stream_new(core, "Velour", pw_properties_copy(args->stream[side]));
	if (!streams->stream[side])
		return -errno;
	pw_stream_add_listener(streams->stream[side], &streams->listener[side],
	                       &stream_events[side], streams);
	params_init(&params);
	add_format(&params, &args->layout);
	add_latency(&params, node, side);
	if (side == SINK) {
		add_node_params(&params, node, SPA_PARAM_PropInfo);
		add_node_params(&params, node, SPA_PARAM_Props);
	}
	return pw_stream_connect(streams->stream[side], side, PW_ID_ANY,
	                         (enum pw_stream_flags)flags, params.pods, params.count);
}

int streams_connect(struct streams *streams, struct pw_core *core, const struct args *args)
{
	static const struct spa_node_events node_events = {
		.version = SPA_VERSION_NODE_EVENTS,
		.info = on_node_info,
		.port_info = on_port_info,
	};
	int res;

	/* The output first, so that it is there when the sink triggers it. */
	if ((res = connect_stream(streams, core, args, OUTPUT)) < 0 ||
	    (res = connect_stream(streams, core, args, SINK)) < 0)
		return res;
	streams->effects->probe->on_tick = on_tick;
	streams->effects->probe->data = streams;
	return spa_node_add_listener(streams->effects->node, &streams->node_listener, &node_events,
	                             streams);
}

void streams_clear(struct streams *streams)
{
	if (streams->node_listener.link.next) {
		spa_hook_remove(&streams->node_listener);
		streams->effects->probe->on_tick = NULL;
	}
	/* Each one's callback uses the other, so both stop before either goes. */
	for (int side = 0; side < 2; side++)
		if (streams->stream[side])
			pw_stream_disconnect(streams->stream[side]);
	for (int side = 0; side < 2; side++)
		if (streams->stream[side])
			pw_stream_destroy(streams->stream[side]);
	*streams = (struct streams){ 0 };
}
