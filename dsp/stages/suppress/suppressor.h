/* SPDX-License-Identifier: MIT */
/* The state of the suppressor, for one pair or one single channel. */
#pragma once

#include "dsp/stage.h"
#include "dsp/stages/suppress/convolver.h"
#include "dsp/stages/suppress/design.h"
#include "dsp/stages/suppress/detector.h"
#include "dsp/stages/suppress/spectrum.h"

#define N_OVERSAMPLINGS 3

/* A cut as it is played: no filter, one for both channels, or one for each. */
struct cut {
	struct fir *fir; /* a pair of the suppressor's `firs` */
	uint32_t n_firs;
	uint32_t n_taps; /* 0 with no filter */
	uint32_t delay;  /* of the input that it adds to; 0 but for linear phase */
	bool mid_side;
};

struct suppressor {
	bool is_single;
	struct cells hz;

	/* Analysis */
	struct delay main[2], side[2];
	bool has_side;
	bool has_spectrum; /* `heard` and `played` are this hop's, and not the last one's */
	struct spectrum spectrum;
	struct cells heard[2], played[2];
	struct coefs coefs;
	struct detector detector[2];

	/* What holds for the hop that is being worked out */
	bool stale;        /* the controls have changed since */
	bool reconfigured; /* no cut has been made with it yet */
	uint32_t n_channels, oversampling, delay;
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
	struct fir firs[2][2]; /* the one being made gets its filters once a fade has ended */
	uint32_t fading_out;
	struct cells held[2];     /* the cut of the newest filter */
	bool is_fading, has_next; /* whether this hop has a new filter, and whether the next will */

	bool awake;
	uint32_t filled_frames; /* how much of the delay lines holds the input */
	float input_target, removed_target;
	struct ramp input_gain, removed_gain;
};

static inline struct cut *cut_in_turn(struct suppressor *self, uint32_t turn)
{
	return &self->cuts[(self->fading_out + turn) % 3];
}

/* The one that this hop starts from. */
static inline struct cut *earlier_cut(struct suppressor *self)
{
	return cut_in_turn(self, self->is_fading ? 0 : 1);
}

static inline bool has_filter(struct suppressor *self)
{
	return earlier_cut(self)->n_firs > 0 || cut_in_turn(self, 1)->n_firs > 0;
}

static inline bool is_delayed(struct suppressor *self)
{
	return earlier_cut(self)->delay > 0 || cut_in_turn(self, 1)->delay > 0;
}

void suppressor_render(void *state, const struct tick *tick, const struct bus *bus)
	PER_ISA(suppressor_render);
