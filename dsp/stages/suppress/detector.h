/* SPDX-License-Identifier: MIT */
/* Decides, hop by hop, how far to cut each cell of one channel. */
#pragma once

#include "dsp/stages/suppress/coefs.h"

/* The last seconds' levels in dB. */
struct memory {
	struct cells mean, deviation;
	float fullness; /* from near 0 to 1 */
};

struct detector {
	struct cells fast; /* power */
	struct memory slow;
	struct cells wanted;   /* the cut before the guard */
	struct cells loudness; /* K-weighted energy of the audio that is cut */
	struct cells cut;      /* the result, in dB */
};

void detector_reset(struct detector *self) PER_ISA(detector_reset);

/* Forgets the last moments, but not which resonances have been lasting. */
void detector_pause(struct detector *self) PER_ISA(detector_pause);

/* `heard` is searched for peaks. `played` is what will be cut: the same, but for a sidechain. */
void detector_update(struct detector *self, const struct coefs *coefs, size_t channel,
                     const struct cells *heard, const struct cells *played)
	PER_ISA(detector_update);
