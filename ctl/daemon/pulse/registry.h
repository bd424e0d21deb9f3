/* SPDX-License-Identifier: MIT */
/* A connection to PulseAudio, and a copy of its sinks and streams, renewed on each change. */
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
	float volume_db;
	int rank; /* without a pick, the sink of highest rank is the default */
	bool is_velour, mute;
};

struct pulse_stream {
	struct pulse_stream *next;
	uint32_t index, module, sink;
	char name[NAME_BYTES];
	bool is_app, is_call, corked, mute;
};

struct pulse_registry {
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

int pulse_registry_init(struct pulse_registry *registry, const struct context *context);
void pulse_registry_free(struct pulse_registry *registry);

/* The connection ends by itself if the server is PipeWire's stand-in for PulseAudio. */
void pulse_registry_connect(struct pulse_registry *registry);
enum host_status pulse_registry_status(const struct pulse_registry *registry);

/* Keeps the registry busy until the request is answered, and the copy renewed. */
void pulse_registry_await(struct pulse_registry *registry, pa_operation *request);
