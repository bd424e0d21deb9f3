/* SPDX-License-Identifier: MIT */
/* The level around each cell. Levels are in dB, from -100 to 100. */
#pragma once

#include "dsp/stages/suppress/cells.h"

#define SILENT_POWER 1e-17f
#define RANGE_DB 70.f

/* Turns power into levels under the loudest cell, whose own level it returns. */
INLINE float relative_levels(const struct cells *power, struct cells *level)
{
	float loudest = peak_of(power->at, CELLS), to_relative = 1 / loudest;

	for_each_cell_vec(c) {
		vec relative = vmax(load(power->at + c) * to_relative, splat(1e-30f));

		store(level->at + c, vmax(DB_PER_DOUBLING * vlog2(relative), splat(-RANGE_DB)));
	}
	return DB_PER_DOUBLING * vlog2(splat(loudest))[0];
}

/* `width` cells on each side, from `gap` away. The width is a multiple of 4. */
struct neighbours {
	size_t gap, width;
};

/* Cells with their edges repeated. */
#define MARGIN 40
struct padded {
	ALIGNED float all[MARGIN + CELLS + MARGIN];
};

INLINE float *inner(struct padded *padded)
{
	return padded->all + MARGIN;
}

INLINE void repeat_edges(struct padded *padded)
{
	vec first = splat(inner(padded)[0]), last = splat(inner(padded)[CELLS - 1]);

	for (size_t i = 0; i < MARGIN; i += LANES) {
		store(padded->all + i, first);
		store(inner(padded) + CELLS + i, last);
	}
}

/*
 * Replaces each cell with the sum of `width` cells from it on. Running sums won't do, since cubed
 * powers span 21 decades.
 */
INLINE void sum_windows(struct padded *padded, struct neighbours near)
{
	ALIGNED float fours[MARGIN + CELLS + MARGIN];
	float *x = padded->all;
	size_t first = (MARGIN - near.gap - near.width + 1) / GROUP * GROUP;

	repeat_edges(padded);
	for (size_t i = first; i < MARGIN + CELLS + MARGIN - GROUP; i += LANES)
		store(fours + i,
		      (load(x + i) + load(x + i + 1)) + (load(x + i + 2) + load(x + i + 3)));
	for (size_t i = first; i < MARGIN + CELLS + GROUP; i += LANES) {
		vec sum = load(fours + i);

		UNROLL
		for (size_t k = 4; k < near.width; k += 4)
			sum += load(fours + i + k);
		store(x + i, sum);
	}
}

INLINE vec sum_below(struct padded *sums, struct neighbours near, size_t c)
{
	return load(inner(sums) + c - near.gap - near.width + 1);
}

INLINE vec sum_above(struct padded *sums, struct neighbours near, size_t c)
{
	return load(inner(sums) + c + near.gap);
}

/* The mean of both sides, in dB. `out` may be `level`. */
INLINE void mean_around(const struct cells *level, struct neighbours near, struct cells *out)
{
	struct padded sums;

	for_each_cell_vec(c)
		store(inner(&sums) + c, load(level->at + c));
	sum_windows(&sums, near);
	for_each_cell_vec(c)
		store(out->at + c, (sum_below(&sums, near, c) + sum_above(&sums, near, c)) *
		                           (0.5f / (float)near.width));
}

/*
 * The louder side's cubic mean of power. That follows the neighbouring peaks,
 * so an even row of harmonics doesn't stand out; the louder side ignores slopes
 * and codec cut-offs.
 */
INLINE void peaks_around(const struct cells *level, struct neighbours near, struct cells *out)
{
	float doublings_per_db = 3 / DB_PER_DOUBLING;
	struct padded sums;

	for_each_cell_vec(c)
		store(inner(&sums) + c, vexp2(load(level->at + c) * doublings_per_db));
	sum_windows(&sums, near);
	for_each_cell_vec(c) {
		vec side = vmax(sum_below(&sums, near, c), sum_above(&sums, near, c));

		store(out->at + c, vlog2(side * (1 / (float)near.width)) * (1 / doublings_per_db));
	}
}
