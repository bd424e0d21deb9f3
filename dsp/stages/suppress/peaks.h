/* SPDX-License-Identifier: MIT */
/* The fast path: how far each cell stands over the peaks around it right now. */
#pragma once

#include "dsp/stages/suppress/coefs.h"

/* In dB. */
struct peaks {
	struct cells level;  /* under the loudest cell */
	struct cells ground; /* the mean level around the cell */
	struct cells excess; /* of its prominence over the threshold */
	float loudest_db;
};

/* `smoothed` is the state: the power of the last moments. `power` is not silent. */
void peaks_find(struct cells *smoothed, const struct coefs *coefs, const struct cells *power,
                struct peaks *peaks) PER_ISA(peaks_find);

/* The first step of that alone. */
INLINE void peaks_smooth(struct cells *smoothed, const struct coefs *coefs,
                         const struct cells *power)
{
	for_each_cell_vec(c)
		follow(smoothed, c, load(power->at + c) * load(coefs->grid.tilt.at + c),
		       &coefs->fast);
}
