/* SPDX-License-Identifier: MIT */
/* Decides, hop by hop, how far to cut each cell of one channel. All zeros is a new detector. */
#pragma once

#include "dsp/suppress/tuning.h"

struct detector {
	struct cells fast;     /* power */
	struct cells slow;     /* dB under the loudest cell */
	struct cells wanted;   /* the cut before the guard */
	struct cells loudness; /* K-weighted energy of the audio that is cut */
	struct cells cut;      /* the result, in dB */
};

/* Forgets the last moments, but not which resonances have been lasting. */
void detector_pause(struct detector *self) PER_ISA(detector_pause);

/* `heard` is searched for peaks. `played` is what will be cut: the same, but for a sidechain. */
void detector_update(struct detector *self, const struct tuning *tuning, size_t channel,
                     const struct cells *heard, const struct cells *played)
	PER_ISA(detector_update);
