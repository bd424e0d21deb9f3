/* SPDX-License-Identifier: MIT */
/*
 * All that a host sees of the DSP core.
 *
 * Calls named _new or _free allocate. Every other call is safe on an audio thread. An engine
 * has no locks, so only one thread may use it at a time.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "dsp/layout.h"
#include "dsp/params.h"

/* At any other rate the engine passes audio through. */
#define VELOUR_MIN_RATE 8000
#define VELOUR_MAX_RATE 384000

struct velour;

/* Planar audio. An output may be the same buffer as any input. */
struct velour_io {
	/* In the host's order, which the layout was made from. */
	const float *in[VELOUR_MAX_CHANNELS];
	float *out[VELOUR_MAX_CHANNELS];
	/* Both or neither. Without them, suppress.sidechain has no effect. */
	const float *side[2];
};

/* Indexed by enum velour_meter. A reduction in dB is the deepest since the last reading. */
struct velour_meters {
	float value[VELOUR_N_METER_VALUES];
};

/* An engine at the table's defaults; NULL without memory. */
struct velour *velour_new(uint32_t rate, const struct velour_layout *layout);
void velour_free(struct velour *v);

/* Takes any floats. Before the first block after a reset they apply at once, later by ramps. */
void velour_set(struct velour *v, const float values[VELOUR_N_PARAMS]);

/* Forgets all past audio, and keeps the values. */
void velour_reset(struct velour *v);

/* The same, but a slow rise goes on: for a host that resets its plugins while they play. */
void velour_rewind(struct velour *v);

/*
 * Takes action.trigger as seen up to `count`. A host that has been stopped calls this for the
 * actions that were fired too long ago to be played now.
 */
void velour_skip_actions(struct velour *v, float count);
/* How late an action may still be played. */
#define VELOUR_ACTION_EXPIRY_SECONDS 0.5

void velour_process(struct velour *v, const struct velour_io *io, size_t frames);

/* The delay in frames that the present values give, once their ramps have settled. */
uint32_t velour_latency(const struct velour *v);

/* The same with no engine at hand, and so with no action under way and no asset. */
uint32_t velour_latency_at(uint32_t rate, const float values[VELOUR_N_PARAMS]);

/* True when the tails have died, so that silent input gives silent output. */
bool velour_idle(const struct velour *v);

void velour_read_meters(struct velour *v, struct velour_meters *meters);

/* What to show while no engine plays: zeros, and the frequencies of the curves. */
struct velour_meters velour_resting_meters(void);

/* The samples of an asset, at the engine's rate. */
struct velour_clip {
	const float *samples; /* interleaved */
	size_t frames;
	uint32_t channels;
};

/* A clip, in the form in which its stage plays it. It serves one engine. */
struct velour_asset;

/* Any thread may prepare one. A NULL `clip` gives the asset that stands for none. */
struct velour_asset *velour_asset_new(enum velour_asset_id id, uint32_t rate,
                                      const struct velour_layout *layout,
                                      const struct velour_clip *clip);
void velour_asset_free(struct velour_asset *asset);

/*
 * The engine takes the asset over, and crossfades to it. It refuses one for another rate, and any
 * while it holds an earlier offer, or a replaced asset that has not been collected.
 */
bool velour_offer_asset(struct velour *v, struct velour_asset *asset);

/* A replaced asset that has faded out, for the caller to free on another thread; else NULL. */
struct velour_asset *velour_collect_asset(struct velour *v, enum velour_asset_id id);

/*
 * Has the suppressor cut these lasting resonances from the start. The caller keeps the heights, in
 * dB.
 */
void velour_know_resonances(struct velour *v, const float heights[VELOUR_N_CELLS]);

/* The frequency of a point on the suppressor's curves. */
float velour_cell_hz(uint32_t cell);

/* The suppressor's sensitivity curve for these values, in dB, for each of its two channels. */
void velour_sensitivity(const float values[VELOUR_N_PARAMS], float db[2][VELOUR_N_CELLS]);
