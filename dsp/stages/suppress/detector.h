/* SPDX-License-Identifier: MIT */
/* Decides, hop by hop, how far to cut each cell of one channel. */
#pragma once

#include "dsp/stages/suppress/resonances.h"

struct detector {
	struct resonances resonances;
	struct cells fast;     /* power */
	struct cells slow;     /* the height of lasting resonances, smoothed */
	struct cells gate;     /* the network's, smoothed */
	struct cells wanted;   /* the cut before the guard */
	struct cells loudness; /* K-weighted energy of the audio that is cut */
	struct cells cut;      /* the result, in dB */
	bool is_calm;          /* no passing peak comes near being cut */
};

void detector_reset(struct detector *self) PER_ISA(detector_reset);

/* Forgets the last moments, but not which resonances have been lasting. */
void detector_pause(struct detector *self) PER_ISA(detector_pause);

/* Has the cut in place for resonances that are known beforehand, with no time to fade in. */
void detector_start_with(struct detector *self, const struct coefs *coefs, size_t channel,
                         const float known[CELLS]) PER_ISA(detector_start_with);

/*
 * `heard` is searched for peaks. `played` is what will be cut: the same, but for a sidechain.
 * `known` may be NULL. Unless `is_new`, both are the last hop's, which only a calm detector can
 * use.
 */
void detector_update(struct detector *self, const struct coefs *coefs, size_t channel,
                     const struct cells *heard, const struct cells *played,
                     const float known[CELLS], bool is_new) PER_ISA(detector_update);
