/* SPDX-License-Identifier: MIT */
#include "spa-plugin/module/streams.h"

#include <string.h>

#include <spa/param/audio/format-utils.h>
#include <spa/utils/result.h>

#include "spa-plugin/props.h"

#define SINK SPA_DIRECTION_INPUT
#define OUTPUT SPA_DIRECTION_OUTPUT

/*
 * PW_STREAM_FLAG_ASYNC, which headers before 0.3.73 lack: we dequeue outside the sink's own
 * callback. Without it, every second block is silent on PipeWire 1.4.
 */
#define STREAM_FLAG_ASYNC (1 << 10)

/* While sound plays and nothing changes, the main thread need hardly wake at all. */
#define QUICK_POLLS 10
#define SLOW_POLL_MS 250

/* Each row's PropInfo, the Props, a latency and a format. */
#define MAX_PARAMS (VELOUR_N_PARAMS + 3)
#define PROP_INFO_BYTES 320

struct params {
	struct spa_pod_builder builder;
	const struct spa_pod *pods[MAX_PARAMS];
	uint32_t count;
	uint64_t memory[(VELOUR_N_PARAMS * PROP_INFO_BYTES + PROPS_BYTES) / sizeof(uint64_t)];
};

static void params_init(struct params *params)
{
	spa_pod_builder_init(&params->builder, params->memory, sizeof(params->memory));
	params->count = 0;
}

static void add_props(struct params *params, struct streams *streams)
{
	streams->rate = streams->runner->main.rate;
	params->pods[params->count++] = glue_build_props(streams->runner, &params->builder);
}

/* Each stream tells of what lies beyond the other, plus our delay. */
static void add_latency(struct params *params, const struct streams *streams,
                        enum spa_direction side)
{
	struct spa_latency_info latency = streams->peer_latency[SPA_DIRECTION_REVERSE(side)];

	spa_process_latency_info_add(&(struct spa_process_latency_info){ .rate = streams->latency },
	                             &latency);
	params->pods[params->count++] =
		spa_latency_build(&params->builder, SPA_PARAM_Latency, &latency);
}

static void add_format(struct params *params, const struct positions *positions)
{
	struct spa_audio_info_raw format = { .format = SPA_AUDIO_FORMAT_F32P,
		                             .channels = positions->layout.channels };

	memcpy(format.position, positions->id, sizeof(positions->id));
	params->pods[params->count++] =
		spa_format_audio_raw_build(&params->builder, SPA_PARAM_EnumFormat, &format);
}

static void show_props(struct streams *streams)
{
	struct params params;

	params_init(&params);
	add_props(&params, streams);
	pw_stream_update_params(streams->stream[SINK], params.pods, params.count);
}

static void show_latency(struct streams *streams, enum spa_direction side)
{
	struct params params;

	if (!streams->stream[side] ||
	    pw_stream_get_state(streams->stream[side], NULL) == PW_STREAM_STATE_UNCONNECTED)
		return;
	params_init(&params);
	add_latency(&params, streams, side);
	pw_stream_update_params(streams->stream[side], params.pods, params.count);
}

static void show_timing(struct streams *streams)
{
	uint16_t latency = (uint16_t)runner_latency(streams->runner);

	if (streams->rate != streams->runner->main.rate)
		show_props(streams);
	if (latency == streams->latency)
		return;
	streams->latency = latency;
	show_latency(streams, SINK);
	show_latency(streams, OUTPUT);
}

static void take_peer_latency(struct streams *streams, enum spa_direction side,
                              const struct spa_pod *param)
{
	struct spa_latency_info latency = SPA_LATENCY_INFO(SPA_DIRECTION_REVERSE(side));

	if (param && (spa_latency_parse(param, &latency) < 0 || latency.direction == side))
		return;
	if (spa_latency_info_compare(&latency, &streams->peer_latency[side]) == 0)
		return;
	streams->peer_latency[side] = latency;
	show_latency(streams, SINK);
	show_latency(streams, OUTPUT);
}

static void hold_sink(struct streams *streams, bool hold)
{
	meter_node_hold(streams->meter_node, pw_stream_get_node_id(streams->stream[SINK]), hold);
}

/* A period of 0 stops the timer. */
static void poll_every(struct streams *streams, long milliseconds)
{
	struct timespec period = { .tv_nsec = milliseconds * SPA_NSEC_PER_MSEC };

	pw_loop_update_timer(streams->loop, streams->timer, &period, &period, false);
}

static void poll_quickly(struct streams *streams)
{
	bool started = streams->runner->main.started;

	if (!started || streams->quick_polls_left == 0)
		poll_every(streams, started ? RUNNER_POLL_MS : 0);
	streams->quick_polls_left = started ? QUICK_POLLS : 0;
}

static void on_timer(void *data, uint64_t expirations SPA_UNUSED)
{
	struct streams *streams = data;
	int res = runner_poll(streams->runner);
	bool sounding = runner_is_sounding(streams->runner);

	if (res < 0)
		pw_log_error("velour: cannot follow the rate: %s", spa_strerror(res));
	show_timing(streams);
	hold_sink(streams, sounding);
	if (!sounding)
		poll_quickly(streams);
	else if (streams->quick_polls_left > 0 && --streams->quick_polls_left == 0)
		poll_every(streams, SLOW_POLL_MS);
}

/* The sink is held at once, since a short sound may be over before the first poll. */
static void follow_runner(struct streams *streams)
{
	poll_quickly(streams);
	show_timing(streams);
	hold_sink(streams, streams->runner->main.started);
}

static void on_sink_param(void *data, uint32_t id, const struct spa_pod *param)
{
	struct streams *streams = data;

	if (id == SPA_PARAM_Latency)
		take_peer_latency(streams, SINK, param);
	if (id != SPA_PARAM_Props || !param || !glue_set_props(streams->runner, param))
		return;
	show_props(streams);
	show_timing(streams);
	poll_quickly(streams);
}

static void on_output_param(void *data, uint32_t id, const struct spa_pod *param)
{
	if (id == SPA_PARAM_Latency)
		take_peer_latency(data, OUTPUT, param);
}

static void on_output_io(void *data, uint32_t id, void *area, uint32_t size SPA_UNUSED)
{
	struct streams *streams = data;

	if (id == SPA_IO_Position)
		streams->position = area;
}

static void follow_state(struct streams *streams, enum spa_direction side,
                         enum pw_stream_state state, const char *error)
{
	/* PipeWire 1.4 forgets a stream's latency whenever WirePlumber sets up its ports. */
	if (state == PW_STREAM_STATE_STREAMING)
		show_latency(streams, side);
	else if (state == PW_STREAM_STATE_ERROR)
		pw_log_warn("velour: %s", error);
	else if (state == PW_STREAM_STATE_UNCONNECTED && streams->on_lost)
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
		if ((res = runner_start(streams->runner, glue_next_rate(streams->position))) < 0)
			pw_stream_set_error(streams->stream[SINK], res, "cannot start the effects");
		follow_runner(streams);
	} else if (old == PW_STREAM_STATE_STREAMING) {
		runner_stop(streams->runner);
		follow_runner(streams);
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

/*
 * Before PipeWire 0.3.71 the trigger runs the output at once, or skips it if it has no free buffer.
 * A block that it has left must go back: once all are left, this callback is never called again.
 */
static void on_sink_process(void *data)
{
	struct streams *streams = data;
	int res = pw_stream_trigger_process(streams->stream[OUTPUT]);
	struct pw_buffer *unplayed;

	if ((res < 0 || streams->trigger_is_synchronous) &&
	    (unplayed = newest_input(streams->stream[SINK])))
		pw_stream_queue_buffer(streams->stream[SINK], unplayed);
}

/* A cycle, unless that is longer than the converters of this process can pass. */
static uint32_t frames_to_play(const struct spa_io_position *position, const struct spa_buffer *in,
                               const struct spa_buffer *out)
{
	uint64_t bytes = position->clock.duration * sizeof(float);

	if (in && in->n_datas > 0 && in->datas[0].chunk->size > 0)
		bytes = SPA_MIN(bytes, in->datas[0].chunk->size);
	if (out->n_datas > 0)
		bytes = SPA_MIN(bytes, out->datas[0].maxsize);
	return (uint32_t)(bytes / sizeof(float));
}

/* Without `in`, the input is silence. */
static void process(struct streams *streams, const struct spa_buffer *in,
                    const struct spa_buffer *out)
{
	const struct spa_io_position *position = streams->position;
	uint32_t frames = position ? frames_to_play(position, in, out) : 0;
	struct velour_io io = { 0 };

	for (uint32_t c = 0; c < streams->runner->layout.channels; c++) {
		io.in[c] = in && c < in->n_datas ? glue_input(&in->datas[c], frames) : NULL;
		io.out[c] = c < out->n_datas ? glue_output(&out->datas[c], frames) : NULL;
	}
	if (position)
		runner_process(streams->runner, &io, frames, position->clock.rate.denom);
}

static void on_output_process(void *data)
{
	struct streams *streams = data;
	struct pw_buffer *in = newest_input(streams->stream[SINK]);
	struct pw_buffer *out = pw_stream_dequeue_buffer(streams->stream[OUTPUT]);

	if (out) {
		process(streams, in ? in->buffer : NULL, out->buffer);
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

static int connect_stream(struct streams *streams, const struct args *args, enum spa_direction side)
{
	int flags = PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS |
	            PW_STREAM_FLAG_RT_PROCESS |
	            (side == SINK ? STREAM_FLAG_ASYNC : PW_STREAM_FLAG_TRIGGER);
	struct params params;

	pw_stream_add_listener(streams->stream[side], &streams->listener[side],
	                       &stream_events[side], streams);
	params_init(&params);
	add_format(&params, &args->positions);
	add_latency(&params, streams, side);
	if (side == SINK) {
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
			if (!(velour_params[id].flags & VELOUR_SPARSE))
				params.pods[params.count++] = props_build_info(&params.builder, id);
		add_props(&params, streams);
	}
	return pw_stream_connect(streams->stream[side], side, PW_ID_ANY,
	                         (enum pw_stream_flags)flags, params.pods, params.count);
}

int streams_connect(struct streams *streams, struct pw_core *core, const struct args *args)
{
	int res;

	streams->loop = pw_context_get_main_loop(pw_core_get_context(core));
	streams->timer = pw_loop_add_timer(streams->loop, on_timer, streams);
	if (!streams->timer)
		return -errno;
	streams->trigger_is_synchronous = strverscmp(pw_get_library_version(), "0.3.71") < 0;
	streams->latency = (uint16_t)runner_latency(streams->runner);
	streams->peer_latency[SINK] = SPA_LATENCY_INFO(OUTPUT);
	streams->peer_latency[OUTPUT] = SPA_LATENCY_INFO(SINK);

	/*
	 * The output must be there whenever the sink triggers it. So it is connected first, and
	 * made last, since a connection that closes stops its streams in the order of their making.
	 */
	for (enum spa_direction side = SINK; side <= OUTPUT; side++) {
		streams->stream[side] =
			pw_stream_new(core, "Velour", pw_properties_copy(args->stream[side]));
		if (!streams->stream[side])
			return -errno;
	}
	if ((res = connect_stream(streams, args, OUTPUT)) < 0)
		return res;
	return connect_stream(streams, args, SINK);
}

void streams_clear(struct streams *streams)
{
	streams->on_lost = NULL;
	/* Each one's callback uses the other, so both stop before either goes. */
	for (int side = 0; side < 2; side++)
		if (streams->stream[side])
			pw_stream_disconnect(streams->stream[side]);
	for (int side = 0; side < 2; side++) {
		if (streams->stream[side])
			pw_stream_destroy(streams->stream[side]);
		streams->stream[side] = NULL;
	}
	if (streams->timer)
		pw_loop_destroy_source(streams->loop, streams->timer);
	*streams = (struct streams){ 0 };
}
