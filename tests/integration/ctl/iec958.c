/* SPDX-License-Identifier: MIT */
/*
 * Both ends of passthrough, for tests.
 *   test-iec958 sink           a sink, "hdmi", that takes PCM or AC3
 *   test-iec958 app [TARGET]   an app, "ac3", that has only AC3
 * Each prints "pcm" or "ac3" when data starts to flow in that format, and any error.
 */
#include <pipewire/pipewire.h>
#include <spa/param/audio/format-utils.h>
#include <spa/utils/string.h>
#include <stdio.h>

#define UNUSED __attribute__((unused))
#define RATE 48000

static struct pw_stream *stream;
static const char *unreported_format;

static void on_state_changed(UNUSED void *data, UNUSED enum pw_stream_state old,
                             UNUSED enum pw_stream_state state, const char *error)
{
	if (error)
		printf("error: %s\n", error);
}

static void on_param_changed(UNUSED void *data, uint32_t id, const struct spa_pod *param)
{
	uint32_t type, subtype;

	if (id == SPA_PARAM_Format && param && spa_format_parse(param, &type, &subtype) >= 0)
		unreported_format = subtype == SPA_MEDIA_SUBTYPE_iec958 ? "ac3" : "pcm";
}

/* Runs on the main loop. */
static void on_process(UNUSED void *data)
{
	struct pw_buffer *buffer = pw_stream_dequeue_buffer(stream);

	if (buffer)
		pw_stream_queue_buffer(stream, buffer);
	if (unreported_format)
		puts(unreported_format);
	unreported_format = NULL;
}

static int connect_stream(bool is_sink)
{
	uint8_t buffer[1024];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
	struct spa_audio_info_raw pcm = {
		.format = SPA_AUDIO_FORMAT_S16,
		.rate = RATE,
		.channels = 2,
		.position = { SPA_AUDIO_CHANNEL_FL, SPA_AUDIO_CHANNEL_FR },
	};
	struct spa_audio_info_iec958 ac3 = { .codec = SPA_AUDIO_IEC958_CODEC_AC3, .rate = RATE };
	const struct spa_pod *formats[] = {
		spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &pcm),
		spa_format_audio_iec958_build(&builder, SPA_PARAM_EnumFormat, &ac3),
	};

	if (is_sink)
		return pw_stream_connect(stream, PW_DIRECTION_INPUT, PW_ID_ANY, 0, formats, 2);
	return pw_stream_connect(stream, PW_DIRECTION_OUTPUT, PW_ID_ANY, PW_STREAM_FLAG_AUTOCONNECT,
	                         &formats[1], 1);
}

int main(int argc, char *argv[])
{
	static const struct pw_stream_events events = {
		PW_VERSION_STREAM_EVENTS,
		.state_changed = on_state_changed,
		.param_changed = on_param_changed,
		.process = on_process,
	};

	if (argc < 2)
		return 1;
	setlinebuf(stdout);
	pw_init(NULL, NULL);

	bool is_sink = spa_streq(argv[1], "sink");
	const char *name = is_sink ? "hdmi" : "ac3";
	struct pw_main_loop *loop = pw_main_loop_new(NULL);
	struct pw_properties *props = pw_properties_new(PW_KEY_NODE_NAME, name, NULL);

	pw_properties_set(props, PW_KEY_MEDIA_CLASS,
	                  is_sink ? "Audio/Sink" : "Stream/Output/Audio");
	pw_properties_set(props, PW_KEY_TARGET_OBJECT, argv[2]);
	stream = pw_stream_new_simple(pw_main_loop_get_loop(loop), name, props, &events, NULL);
	if (!stream || connect_stream(is_sink) < 0)
		return 1;
	return pw_main_loop_run(loop);
}
