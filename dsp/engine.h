/* SPDX-License-Identifier: MIT */
/*
 * All that a host sees of the DSP core.
 *
 * velour_new() and velour_free() allocate. Every other call is safe on an audio thread. An engine
 * has no locks, so only one thread may use it at a time.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "dsp/params.h"

#define VELOUR_MAX_CHANNELS 8
/* At any other rate the engine passes audio through. */
#define VELOUR_MIN_RATE 8000
#define VELOUR_MAX_RATE 384000
/* Points on the suppressor's curves. */
#define VELOUR_N_CELLS 192

struct velour;

/* Planar audio. An output may be the same buffer as any input. */
struct velour_io {
	/* Channels 0 and 1 are processed; the others only get the same delay. */
	const float *in[VELOUR_MAX_CHANNELS];
	float *out[VELOUR_MAX_CHANNELS];
	/* Both or neither. Without them, suppress.sidechain has no effect. */
	const float *side[2];
};

struct velour_meters {
	/* Gain reductions in dB, 0 or more: the deepest since the last reading. */
	float limiter_db;
	float bass_db; /* of what the bass stage adds */
	/* The action envelope, from 0 to 1. */
	float action;
	/* The suppressor's present cut in dB, 0 or more, for each of its two channels. */
	float suppress_db[2][VELOUR_N_CELLS];
};

/* An engine at the table's defaults, for 2 to VELOUR_MAX_CHANNELS channels; NULL without memory. */
struct velour *velour_new(uint32_t rate, uint32_t channels);
void velour_free(struct velour *v);

/* Takes any floats. Before the first block after a reset they apply at once, later by ramps. */
void velour_set(struct velour *v, const float values[VELOUR_N_PARAMS]);

/* Forgets all past audio, and keeps the values. */
void velour_reset(struct velour *v);

void velour_process(struct velour *v, const struct velour_io *io, size_t frames);

/* The delay in frames that the present values give, once their ramps have settled. */
uint32_t velour_latency(const struct velour *v);

/* The same with no engine at hand, and so with no action under way. */
uint32_t velour_latency_at(uint32_t rate, const float values[VELOUR_N_PARAMS]);

/* True when the tails have died, so that silent input gives silent output. */
bool velour_idle(const struct velour *v);

void velour_read_meters(struct velour *v, struct velour_meters *meters);

/* The frequency of a point on the suppressor's curves. */
float velour_cell_hz(uint32_t cell);

/* The suppressor's sensitivity curve for these values, in dB, for each of its two channels. */
void velour_sensitivity(const float values[VELOUR_N_PARAMS], float db[2][VELOUR_N_CELLS]);
