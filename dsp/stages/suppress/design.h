/* SPDX-License-Identifier: MIT */
/* Makes a minimum-phase filter, which has no delay and no pre-echo, from a cut in each cell. */
#pragma once

#include "dsp/base/fft.h"
#include "dsp/base/regrid.h"
#include "dsp/stages/suppress/cells.h"

struct design {
	uint32_t n_taps; /* a power of two */
	float hz_per_bin;
	struct fft fft;
	struct regrid from_cells;
	struct split turn;
	float *fade;
};

/* Room to work in, for the longest design. */
struct design_space {
	struct split bins, scratch;
};

void design_init(struct design *self, uint32_t n_taps, float rate, struct pool *pool)
	PER_ISA(design_init);

/* Widens the cuts that are too deep for their width. */
void design_fit(const struct design *self, struct cells *cut_db) PER_ISA(design_fit);

/* The taps of what the filter adds to its input, so that no cut is all zeros. */
void design_taps(const struct design *self, const struct design_space *space,
                 const struct cells *cut_db, float *taps) PER_ISA(design_taps);

/* The same with linear phase. It has twice the taps, and adds to its input of n_taps frames ago. */
void design_linear_taps(const struct design *self, const struct design_space *space,
                        const struct cells *cut_db, float *taps) PER_ISA(design_linear_taps);
