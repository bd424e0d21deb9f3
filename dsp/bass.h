/* SPDX-License-Identifier: MIT */
#pragma once

#include "dsp/base/filter.h"
#include "dsp/base/lookahead.h"
#include "dsp/stage.h"

struct bass {
	struct filter shelf;
	struct filter_state shelf_state[2];
	struct pace glide_pace;
	struct delay dry[2], added[2];
	bool awake;
	uint32_t ticks_to_drain; /* until the last of the boost has left the delay */

	float gain_target; /* on what the shelf adds */
	struct ramp gain;

	struct hold hold;
	float attack_step, release_step;
	float tick_peak, level; /* of what the shelf adds, before any gain */
	float compression;
	struct curve added_gain;

	struct lookahead headroom;
	float sink_limit_target;
	struct ramp sink_limit;
	float sink_db, fed_seconds;
	struct curve sink_gain;
};

/* The stage delays by `span` frames whenever the look-ahead is on, even with no boost. */
void bass_init(struct bass *bass, float rate, uint32_t span, struct pool *pool) PER_ISA(bass_init);
void bass_stop(struct bass *bass) PER_ISA(bass_stop);
void bass_advance(struct bass *bass, const struct controls *controls) PER_ISA(bass_advance);
void bass_render(struct bass *bass, const struct controls *controls, struct stereo *audio)
	PER_ISA(bass_render);

/* Lets the time pass for a stopped stage: music that had sunk comes back up. */
void bass_rest(struct bass *bass, float seconds) PER_ISA(bass_rest);

static inline void bass_forget(struct bass *bass)
{
	bass->sink_db = bass->fed_seconds = 0;
}

/* The share of the boost that is let through. */
static inline float bass_share(const struct bass *bass)
{
	return bass->compression * (1 - lookahead_reduction(&bass->headroom));
}
