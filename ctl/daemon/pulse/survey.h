/* SPDX-License-Identifier: MIT */
/* A connection to PulseAudio, and a copy of its sinks and streams that is renewed on each change.
 */
#pragma once

#include <pulse/pulseaudio.h>

#include "ctl/common/timer.h"
#include "ctl/daemon/host.h"

struct pulse_sink {
	struct pulse_sink *next;
	uint32_t index, module;
	char name[NAME_BYTES];
	struct device device;
	pa_channel_map map;
	uint32_t rate;
	bool is_velour, mute;
};

struct pulse_stream {
	struct pulse_stream *next;
	uint32_t index, module, sink;
	char name[NAME_BYTES];
	bool is_app, corked, mute;
};

struct survey {
	const struct context *context;
	pa_mainloop_api api;
	pa_context *pulse; /* NULL without a connection */
	struct timer notice;
	unsigned requests; /* unanswered */
	bool stale, known, is_pipewire;

	uint32_t cookie;
	char default_sink[NAME_BYTES];
	struct pulse_sink *sinks;
	struct pulse_stream *streams;
};

int survey_init(struct survey *survey, const struct context *context);
void survey_free(struct survey *survey);

/* The connection ends by itself if the server is PipeWire's stand-in for PulseAudio. */
void survey_connect(struct survey *survey);
enum host_status survey_status(const struct survey *survey);

/* Keeps the survey busy until the request is answered, and the copy renewed. */
void survey_await(struct survey *survey, pa_operation *request);
