/* SPDX-License-Identifier: MIT */
/*
 * An engine that one thread plays while another controls it.
 *
 * runner_process() is for the audio thread, and every other call for the main thread. The audio
 * thread never wakes the other, which would take a system call: it leaves word in atomics, and the
 * main thread calls runner_poll() now and then while audio runs.
 */
#pragma once

#include "spa-plugin/interface.h"
#include "spa-plugin/velour/handover.h"

#define RUNNER_CHUNK_FRAMES 512

struct runner {
	uint32_t channels; /* 1 too: mono is played as two equal channels */

	struct {
		float values[VELOUR_N_PARAMS];
		uint32_t rate; /* of the newest engine */
		bool started;
	} main;

	struct {
		struct handover values;
		/* A new engine on its way to the audio thread, and an old one on its way back. */
		_Atomic(struct velour *) fresh, retired;
		atomic_bool wants_reset, sounding, watched;
		_Atomic uint32_t rate, latency;
		/* `reading` is the main thread's while this is true, else the audio thread's. */
		atomic_bool has_reading;
		struct reading reading;
	} shared;

	struct {
		struct velour *engine;
		uint32_t quiet_blocks;
		bool measuring;
		struct reading reading;
		double busy_seconds, played_seconds;
		float discarded[VELOUR_MAX_CHANNELS][RUNNER_CHUNK_FRAMES];
	} audio;
};

/* `runner` must be zeroed. */
int runner_init(struct runner *runner, uint32_t channels);
void runner_clear(struct runner *runner);

void runner_set(struct runner *runner, const float values[VELOUR_N_PARAMS]);

/* Makes ready for audio at `rate`, or at the last rate if that is 0. */
int runner_start(struct runner *runner, uint32_t rate);
/* Whatever still rings is dropped. */
void runner_stop(struct runner *runner);
/* Builds a new engine if the rate has changed. Until then, the old one plays on. */
int runner_poll(struct runner *runner);

uint32_t runner_latency(struct runner *runner);
/* False once the input is silent and the last of the tail has left. */
bool runner_is_sounding(struct runner *runner);

/* As in struct probe. */
void runner_watch(struct runner *runner, bool on);
void runner_read(struct runner *runner, struct reading *reading);

/* A NULL input is silent, and a NULL output is discarded. */
void runner_process(struct runner *runner, const struct velour_io *io, uint32_t frames,
                    uint32_t rate);
