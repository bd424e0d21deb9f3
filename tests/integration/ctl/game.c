/* SPDX-License-Identifier: MIT */
/*
 * An app, "game", that plays a sine from its real-time thread, for tests.
 * Usage: test-game HZ DBFS. SIGUSR1 pauses its stream, which stays linked, and the next resumes it.
 */
#include <math.h>
#include <signal.h>

#include <pipewire/pipewire.h>
#include <spa/param/audio/format-utils.h>

#define UNUSED __attribute__((unused))
#define RATE 48000
#define CHANNELS 2
#define FRAME_BYTES (CHANNELS * sizeof(float))

static struct pw_stream *stream;
static double hz, amplitude;

static void on_process(UNUSED void *data)
{
	static uint32_t position;
	struct pw_buffer *buffer = pw_stream_dequeue_buffer(stream);

	if (!buffer)
		return;

	struct spa_data *block = buffer->buffer->datas;
	uint64_t frames = SPA_MIN(buffer->requested, block->maxsize / FRAME_BYTES);
	float *samples = block->data;

	for (uint64_t frame = 0; frame < frames; frame++) {
		for (unsigned channel = 0; channel < CHANNELS; channel++)
			*samples++ = (float)(amplitude * sin(2 * M_PI * hz * position / RATE));
		position = (position + 1) % RATE;
	}
	*block->chunk = (struct spa_chunk){ .size = (uint32_t)(frames * FRAME_BYTES),
		                            .stride = FRAME_BYTES };
	pw_stream_queue_buffer(stream, buffer);
}

static void toggle_pause(UNUSED void *data, UNUSED int number)
{
	static bool is_paused;

	is_paused = !is_paused;
	pw_stream_set_active(stream, !is_paused);
}

int main(int argc, char *argv[])
{
	static const struct pw_stream_events events = { PW_VERSION_STREAM_EVENTS,
		                                        .process = on_process };
	uint8_t bytes[1024];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(bytes, sizeof(bytes));
	struct spa_audio_info_raw raw = {
		.format = SPA_AUDIO_FORMAT_F32,
		.rate = RATE,
		.channels = CHANNELS,
		.position = { SPA_AUDIO_CHANNEL_FL, SPA_AUDIO_CHANNEL_FR },
	};
	const struct spa_pod *format =
		spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &raw);

	if (argc != 3)
		return 1;
	hz = strtod(argv[1], NULL);
	amplitude = pow(10, strtod(argv[2], NULL) / 20);
	pw_init(NULL, NULL);

	struct pw_main_loop *loop = pw_main_loop_new(NULL);

	pw_loop_add_signal(pw_main_loop_get_loop(loop), SIGUSR1, toggle_pause, NULL);
	stream = pw_stream_new_simple(pw_main_loop_get_loop(loop), "game",
	                              pw_properties_new(PW_KEY_NODE_NAME, "game", PW_KEY_APP_NAME,
	                                                "game", PW_KEY_MEDIA_TYPE, "Audio", NULL),
	                              &events, NULL);
	if (!stream || pw_stream_connect(stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
	                                 PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS |
	                                         PW_STREAM_FLAG_RT_PROCESS,
	                                 &format, 1) < 0)
		return 1;
	return pw_main_loop_run(loop);
}
