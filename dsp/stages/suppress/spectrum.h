/* SPDX-License-Identifier: MIT */
/* The power in each cell over the recent past. A full-scale sine has a power of 1 in its bin. */
#pragma once

#include "dsp/base/delay.h"
#include "dsp/base/fft.h"
#include "dsp/base/regrid.h"
#include "dsp/stages/suppress/cells.h"

struct spectrum {
	uint32_t length; /* of the window: a whole number of ticks */
	uint32_t padded; /* to a power of two */
	float bins_per_hz;
	float *window;
	struct fft fft;
	struct regrid to_cells;
	struct split bins, scratch;
};

void spectrum_init(struct spectrum *self, float rate, struct pool *pool) PER_ISA(spectrum_init);

/* Transforms the two channels' audio from before `frame`, as Mid and Side if asked. */
void spectrum_transform(const struct spectrum *self, const struct delay audio[2], uint32_t frame,
                        bool mid_side) PER_ISA(spectrum_transform);

/* From the last transform: the channels' mean power, which also sees antiphase sound. */
void spectrum_mean(const struct spectrum *self, struct cells *power) PER_ISA(spectrum_mean);

/* From the last transform: each channel's power, blended toward their mean by `link`. */
void spectrum_each(const struct spectrum *self, float link, struct cells power[2])
	PER_ISA(spectrum_each);
