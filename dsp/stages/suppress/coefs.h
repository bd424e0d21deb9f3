/* SPDX-License-Identifier: MIT */
/* What the suppressor's controls mean to its detector. Levels are in dB. */
#pragma once

#include "dsp/stages/suppress/cells.h"

#define WIDEST_SKIRT 8

/* The steps of a one-pole smoother, for one hop. */
struct ballistics {
	struct cells rise, fall;
};

struct coefs {
	/* Fixed for a rate. */
	struct cells tilt;     /* flattens pink noise */
	struct cells loudness; /* turns a cell's mean power into K-weighted energy */

	struct ballistics fast, cut;
	float slow_rise, slow_fall, loudness_step; /* likewise */

	bool hard;
	float input_trim;
	struct cells fast_threshold, slow_threshold; /* of prominence */
	float allowance; /* how far a cut may go under the level around it */
	float scale, cap;
	float thinning; /* what a cell's cut loses for each dB that a cut nearby is deeper */
	uint32_t skirt_cells;
	float skirt[WIDEST_SKIRT]; /* the share of a cut that its neighbours get, nearest first */
	struct cells weight[2];    /* the sensitivity curve and the balance */
	float most_loudness_loss;  /* 0 for no limit */
};

void coefs_init(struct coefs *coefs) PER_ISA(coefs_init);
void coefs_set(struct coefs *coefs, const float *value, float hop_seconds) PER_ISA(coefs_set);
