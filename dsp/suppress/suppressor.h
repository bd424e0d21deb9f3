/* SPDX-License-Identifier: MIT */
#pragma once

#include "dsp/stage.h"
#include "dsp/suppress/convolver.h"
#include "dsp/suppress/design.h"
#include "dsp/suppress/detector.h"
#include "dsp/suppress/spectrum.h"

#define N_OVERSAMPLINGS 3

/* A cut as it is played: no filter, one for both channels, or one for each. */
struct cut {
	struct fir fir[2];
	uint32_t n_firs;
	bool mid_side;
	float easing; /* of the crossfade to it, from 0 to 1 */
};

struct suppressor {
	/* Analysis */
	struct delay main[2], side[2];
	bool has_side;
	struct spectrum spectrum;
	struct cells heard[2], played[2];
	struct tuning tuning;
	struct detector detector[2];

	/* What holds for the hop that is being worked out */
	bool stale;        /* the controls have changed since */
	bool reconfigured; /* no cut has been made with it yet */
	uint32_t n_channels, oversampling;
	bool mid_side, sidechain;
	float link;
	uint32_t hop_ticks, tick_in_hop;

	/* Filtering */
	struct design design[N_OVERSAMPLINGS];
	struct design_space space;
	float *taps[2];
	struct convolver convolver;
	/* In turn: the one that fades out, the one that fades in, and the one being made. */
	struct cut cuts[3];
	uint32_t fading_out;

	bool awake;
	float input_target, removed_target;
	struct ramp input_gain, removed_gain;
};

void suppressor_init(struct suppressor *self, float rate, struct pool *pool)
	PER_ISA(suppressor_init);
void suppressor_stop(struct suppressor *self) PER_ISA(suppressor_stop);

/* After a stop, also forgets which resonances have been lasting. */
void suppressor_forget(struct suppressor *self) PER_ISA(suppressor_forget);

void suppressor_advance(struct suppressor *self, const struct controls *controls)
	PER_ISA(suppressor_advance);

/* `side` is NULL where there is no sidechain input. */
void suppressor_render(struct suppressor *self, const struct controls *controls,
                       const struct stereo *side, struct stereo *audio) PER_ISA(suppressor_render);

static inline bool suppressor_is_wanted(const float *value)
{
	return is_on(value, VELOUR_SUPPRESS_ENABLED) &&
	       (value[VELOUR_SUPPRESS_MIX] > 0 || is_on(value, VELOUR_SUPPRESS_DELTA));
}

static inline const struct cells *suppressor_cut(const struct suppressor *self, size_t channel)
{
	return &self->detector[self->n_channels == 2 ? channel : 0].cut;
}
