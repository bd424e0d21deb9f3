/* SPDX-License-Identifier: MIT */
/* The suppressor's frequency grid: 12 Hz apart at the bottom, a third of a semitone at the top. */
#pragma once

#include "dsp/base/vecmath.h"
#include "dsp/params.h"

#define CELLS VELOUR_N_CELLS
#define CELL_CORNER_HZ 600.f
#define CELLS_PER_OCTAVE 36.f

#define DEEPEST_CUT_DB 60.f

#define for_each_cell_vec(c) for (size_t c = 0; (c) < CELLS; (c) += LANES)

struct cells {
	ALIGNED float at[CELLS];
};

static inline float cell_to_hz(float cell)
{
	return CELL_CORNER_HZ * (exp2f(cell / CELLS_PER_OCTAVE) - 1);
}

static inline float hz_to_cell(float hz)
{
	return CELLS_PER_OCTAVE * log2f(1 + hz / CELL_CORNER_HZ);
}

/* The frequencies of the cells from `c` on. */
INLINE vec cells_hz(size_t c)
{
	return CELL_CORNER_HZ * (vexp2((LANE_INDEX + (float)(int)c) / CELLS_PER_OCTAVE) - 1);
}
