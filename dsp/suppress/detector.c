/* SPDX-License-Identifier: MIT */
/*
 *   power -> fast level -+-> prominence ------------------+-> cut -> width -> ballistics -> guard
 *                        +-> slow level -> prominence ----+
 *
 * Levels are relative to the loudest cell, so the volume doesn't matter. The slow level is averaged
 * in dB, which lets notes come and go while a fixed resonance stays.
 */
#include "dsp/suppress/detector.h"

#define SILENT_POWER 1e-17f
#define RANGE_DB 70.f

/* The neighbours that a cell is compared with: `width` cells on each side, from `gap` away. */
struct neighbours {
	size_t gap, width;
};
static const struct neighbours FAST_NEIGHBOURS = { 7, 24 }, SLOW_NEIGHBOURS = { 2, 12 },
			       GROUND = { 4, 16 };

/* Decibels of cut for each one of prominence. */
#define FAST_SLOPE 1.5f
#define SLOW_SLOPE 3.f
#define KNEE_DB 2.f

/* In hard mode a cell at the threshold isn't cut, and one this much louder is cut as in soft. */
#define HARD_THRESHOLD_DB (-50.f)
#define HARD_RANGE_DB 25.f

/* A boost in the sensitivity curve may take a cut this far past the depth's cap. */
#define BOOSTED_CAP 2.f

#define GUARD_STEPS 3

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
 * Replaces each cell with the sum of `width` cells from it on, a multiple of 4. Running sums won't
 * do, since the cubed amplitudes span 21 decades.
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

/*
 * How far each cell stands above its louder side. A cubic mean follows the neighbouring peaks, so
 * an even row of harmonics isn't prominent; the louder side ignores slopes and codec cut-offs.
 */
INLINE void prominence(const float *level, struct neighbours near, struct cells *out)
{
	const float cubed_doublings_per_db = 3 / DB_PER_DOUBLING;
	struct padded cubes;

	for_each_cell_vec(c)
		store(inner(&cubes) + c, vexp2(load(level + c) * cubed_doublings_per_db));
	sum_windows(&cubes, near);
	for_each_cell_vec(c) {
		vec side = vmax(sum_below(&cubes, near, c), sum_above(&cubes, near, c));

		store(out->at + c, load(level + c) - vlog2(side * (1 / (float)near.width)) *
		                                             (1 / cubed_doublings_per_db));
	}
}

/* max(x, 0) with its corner rounded. */
INLINE vec knee(vec x)
{
	vec corner = vclamp(x + KNEE_DB, 0, 2 * KNEE_DB);

	return corner * corner * (1 / (4 * KNEE_DB)) + vmax(x - KNEE_DB, splat(0));
}

INLINE vec step_toward(const struct ballistics *steps, size_t c, vec now, vec target)
{
	return pick(target > now, load(steps->rise.at + c), load(steps->fall.at + c));
}

INLINE void approach(struct cells *state, size_t c, vec target, vec step)
{
	store(state->at + c, lerp(load(state->at + c), target, step));
}

INLINE void follow(struct cells *state, size_t c, vec target, const struct ballistics *steps)
{
	approach(state, c, target, step_toward(steps, c, load(state->at + c), target));
}

/* Updates both levels, gives the fast one in dB under the loudest cell, and returns that cell's. */
static float follow_levels(struct detector *self, const struct tuning *tuning,
                           const struct cells *power, struct cells *level)
{
	for_each_cell_vec(c)
		follow(&self->fast, c, load(power->at + c) * load(tuning->tilt.at + c),
		       &tuning->fast);

	float loudest = peak_of(self->fast.at, CELLS), to_relative = 1 / loudest;

	for_each_cell_vec(c) {
		vec relative = vmax(load(self->fast.at + c) * to_relative, splat(1e-30f));
		vec db = vmax(DB_PER_DOUBLING * vlog2(relative), splat(-RANGE_DB));

		store(level->at + c, db);
		follow(&self->slow, c, db, &tuning->slow);
	}
	return DB_PER_DOUBLING * vlog2(splat(loudest))[0];
}

static void find_peaks(struct detector *self, const struct tuning *tuning,
                       const struct cells *power, float *cut)
{
	struct cells level, fast, slow;
	struct padded ground;
	float loudest_db = follow_levels(self, tuning, power, &level) + tuning->input_trim;

	prominence(level.at, FAST_NEIGHBOURS, &fast);
	prominence(self->slow.at, SLOW_NEIGHBOURS, &slow);
	memcpy(inner(&ground), level.at, sizeof(level.at));
	sum_windows(&ground, GROUND);

	for_each_cell_vec(c) {
		vec db = vmax(FAST_SLOPE * knee(load(fast.at + c) - tuning->fast_threshold),
		              SLOW_SLOPE * knee(load(slow.at + c) - tuning->slow_threshold));
		vec around = (sum_below(&ground, GROUND, c) + sum_above(&ground, GROUND, c)) *
		             (0.5f / (float)GROUND.width);
		vec height = load(level.at + c) - around;

		/* Never dig a hole. */
		db = vmin(db, vmax(height + tuning->allowance, splat(0))) * tuning->scale;
		if (tuning->hard)
			db *= vmax(load(level.at + c) + (loudest_db - HARD_THRESHOLD_DB),
			           splat(0)) *
			      (1 / HARD_RANGE_DB);
		store(cut + c, vmin(db, splat(tuning->cap)));
	}
}

static void widen_and_follow(struct detector *self, const struct tuning *tuning, size_t channel,
                             struct padded *peaks)
{
	vec deepest = splat(smaller(BOOSTED_CAP * tuning->cap, DEEPEST_CUT_DB));

	repeat_edges(peaks);
	for_each_cell_vec(c) {
		const float *at = inner(peaks) + c;
		vec db = load(at);

		for (size_t k = 1; k <= tuning->skirt_cells; k++)
			db = vmax(db, vmax(load(at - k), load(at + k)) * tuning->skirt[k - 1]);
		db = vmin(db * load(tuning->weight[channel].at + c), deepest);
		follow(&self->wanted, c, db, &tuning->cut);
	}
}

/*
 * The largest share of the wanted cut that keeps the loss of loudness within its limit, so that a
 * lone beep or a held note doesn't vanish. Newton's method gets there from below.
 */
static float guard(const struct detector *self, float most_loss)
{
	float total = sum_of(self->loudness.at, CELLS), share = 0;

	for (int step = 0; step < GUARD_STEPS && share < 1; step++) {
		struct cells left, weighted;

		for_each_cell_vec(c) {
			vec db = load(self->wanted.at + c), energy = load(self->loudness.at + c);

			if (step > 0)
				energy *= vexp2(db * (-share / DB_PER_DOUBLING));
			store(left.at + c, energy);
			store(weighted.at + c, energy * db);
		}

		float kept = sum_of(left.at, CELLS), slope = sum_of(weighted.at, CELLS);

		if (slope < SILENT_POWER * 1e-6f)
			return 1;
		share += (most_loss - DB_PER_DOUBLING * vlog2(splat(total / kept))[0]) * kept /
		         slope;
	}
	return smaller(share, 1);
}

void detector_update(struct detector *self, const struct tuning *tuning, size_t channel,
                     const struct cells *heard, const struct cells *played)
{
	struct padded peaks;

	if (peak_of(heard->at, CELLS) > SILENT_POWER) {
		find_peaks(self, tuning, heard, inner(&peaks));
	} else {
		self->fast = (struct cells){ 0 };
		peaks = (struct padded){ 0 };
	}
	widen_and_follow(self, tuning, channel, &peaks);

	for_each_cell_vec(c)
		approach(&self->loudness, c, load(played->at + c) * load(tuning->loudness.at + c),
		         splat(tuning->loudness_step));

	float share = tuning->most_loudness_loss > 0 ? guard(self, tuning->most_loudness_loss) : 1;

	for_each_cell_vec(c)
		store(self->cut.at + c, load(self->wanted.at + c) * share);
}

void detector_pause(struct detector *self)
{
	*self = (struct detector){ .slow = self->slow };
}
