/* SPDX-License-Identifier: MIT */
/* What the suppressor's controls mean to its detector. Levels are in dB. */
#pragma once

#include "dsp/stages/suppress/statistics.h"

#define WIDEST_SKIRT 8

/* The steps of a one-pole smoother, for one hop. */
struct ballistics {
	struct cells rise, fall;
};

INLINE void approach(struct cells *state, size_t c, vec target, vec step)
{
	store(state->at + c, lerp(load(state->at + c), target, step));
}

INLINE void follow(struct cells *state, size_t c, vec target, const struct ballistics *steps)
{
	approach(state, c, target,
	         pick(target > load(state->at + c), load(steps->rise.at + c),
	              load(steps->fall.at + c)));
}

struct coefs {
	struct statistics_coefs grid; /* never changes */

	struct cells fast_threshold; /* of prominence */
	struct cells weight[2];      /* the sensitivity curve and the balance */

	struct ballistics fast, cut;
	float slow_rise, slow_fall, gate_step, loudness_step; /* one pole's, for a hop */
	float hop_seconds, memory_seconds;

	bool hard;
	bool may_skip_spectra; /* no control asks for a quicker cut than usual */
	bool sidechain;        /* one is being analysed; its stage keeps this up to date */
	float input_trim;
	float slow_threshold, gate_threshold; /* of the network's log odds */
	float ungated;      /* the least share of the fast path that is let through */
	float least_height; /* a resonance that high gets half of its cut */
	float allowance;    /* how far a cut may go under the level around it */
	float scale, cap;
	float thinning; /* what a cell's cut loses for each dB that a cut nearby is deeper */
	uint32_t skirt_cells;
	float skirt[WIDEST_SKIRT]; /* the share of a cut that its neighbours get, nearest first */
	float most_loudness_loss;  /* 0 for no limit */
};

void coefs_set(struct coefs *coefs, const float *value, float hop_seconds) PER_ISA(coefs_set);
