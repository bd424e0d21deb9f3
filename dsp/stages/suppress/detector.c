/* SPDX-License-Identifier: MIT */
/*
 *   power -> fast level -+-> prominence -----------------+-> cut -> width -> ballistics -> guard
 *                        +-> slow level -> prominence ---+
 *
 * Levels are relative to the loudest cell, so the volume doesn't matter. The fast path catches what
 * sticks far out right now. The slow path tells resonances from notes: a note comes and goes, while
 * a resonance lifts its cell steadily. So it averages in dB, and distrusts cells that vary.
 *
 * The constants here and the thresholds in coefs.c were fitted together, on music that
 * the figures in the docs do not use.
 */
#include "dsp/stages/suppress/detector.h"

#include "dsp/stages/suppress/neighbours.h"

#define SILENT_POWER 1e-17f
#define RANGE_DB 70.f

static const struct neighbours GROUND = { 4, 16 }, FAST_PEAKS = { 7, 24 }, SLOW_PEAKS = { 2, 12 };

/* Slow levels are relative to the mean of these cells, 100 Hz to 8 kHz, which no one peak moves. */
#define FIRST_BROAD_CELL 8
#define BROAD_CELLS 128
/* A new detector guesses a flat, restless spectrum, and counts that for this share of a memory. */
#define FIRST_DEVIATION_DB 4.7f
#define FIRST_FULLNESS 0.09f

/* Roughness is how far the peaks around a cell stand over the ground: low in noise, high in notes.
 */
#define USUAL_ROUGHNESS_DB 3.f
#define USUAL_DEVIATION_DB 2.f

/* Decibels that are added to a prominence, for each one of these. */
#define FAST_PER_ROUGHNESS (-0.6f)
#define FAST_PER_SLOW 0.9f
#define MOST_SLOW_FOR_FAST_DB 6.f
#define SLOW_PER_DEVIATION (-0.5f)

/* Decibels of cut for each one of prominence over the threshold. */
#define FAST_SLOPE 2.f
#define SLOW_SLOPE 6.f
#define KNEE_DB 2.f

/* In hard mode a cell at the threshold isn't cut, and one this much louder is cut as in soft. */
#define HARD_THRESHOLD_DB (-50.f)
#define HARD_RANGE_DB 25.f

/* A boost in the sensitivity curve may take a cut this far past the depth's cap. */
#define BOOSTED_CAP 2.f

#define THINNING_CELLS 5
#define GUARD_STEPS 3

/* One hop's spectrum, in dB under its loudest cell. */
struct moment {
	struct cells level, ground, peaks;
	float loudest_db;
};

/* max(x, 0) with its corner rounded. */
INLINE vec knee(vec x)
{
	vec corner = vclamp(x + KNEE_DB, 0, 2 * KNEE_DB);

	return corner * corner * (1 / (4 * KNEE_DB)) + vmax(x - KNEE_DB, splat(0));
}

INLINE void approach(struct cells *state, size_t c, vec target, vec step)
{
	store(state->at + c, lerp(load(state->at + c), target, step));
}

INLINE void follow(struct cells *state, size_t c, vec target, const struct ballistics *steps)
{
	approach(state, c, target,
	         pick(target > load(state->at + c), load(steps->rise.at + c),
	              load(steps->fall.at + c)));
}

static void follow_fast(struct detector *self, const struct coefs *coefs, const struct cells *power,
                        struct moment *now)
{
	for_each_cell_vec(c)
		follow(&self->fast, c, load(power->at + c) * load(coefs->tilt.at + c),
		       &coefs->fast);

	float loudest = peak_of(self->fast.at, CELLS), to_relative = 1 / loudest;

	for_each_cell_vec(c) {
		vec relative = vmax(load(self->fast.at + c) * to_relative, splat(1e-30f));

		store(now->level.at + c, vmax(DB_PER_DOUBLING * vlog2(relative), splat(-RANGE_DB)));
	}
	now->loudest_db = DB_PER_DOUBLING * vlog2(splat(loudest))[0];
	mean_around(&now->level, GROUND, &now->ground);
	peaks_around(&now->level, FAST_PEAKS, &now->peaks);
}

static void follow_slow(struct memory *slow, const struct coefs *coefs, const struct cells *level)
{
	float broad = sum_of(level->at + FIRST_BROAD_CELL, BROAD_CELLS) / BROAD_CELLS;

	/* While the memory fills, the mean is that of all the time so far. */
	slow->fullness += (1 - slow->fullness) * larger(coefs->slow_rise, coefs->slow_fall);

	float haste = 1 / slow->fullness;

	for_each_cell_vec(c) {
		vec db = load(level->at + c) - broad, mean = load(slow->mean.at + c);
		vec step = pick(db > mean, splat(coefs->slow_rise), splat(coefs->slow_fall));

		approach(&slow->mean, c, db, step * haste);
		approach(&slow->deviation, c, vabs(db - mean), step);
	}
}

static void find_peaks(struct detector *self, const struct coefs *coefs, const struct cells *power,
                       float *cut)
{
	struct moment now;
	struct cells slow_peaks;

	follow_fast(self, coefs, power, &now);
	follow_slow(&self->slow, coefs, &now.level);
	peaks_around(&self->slow.mean, SLOW_PEAKS, &slow_peaks);

	float hard_offset = now.loudest_db + coefs->input_trim - HARD_THRESHOLD_DB;

	for_each_cell_vec(c) {
		vec level = load(now.level.at + c), peaks = load(now.peaks.at + c);
		vec ground = load(now.ground.at + c), roughness = vmax(peaks - ground, splat(0));
		vec slow = load(self->slow.mean.at + c) - load(slow_peaks.at + c);
		vec fast = level - peaks + FAST_PER_ROUGHNESS * (roughness - USUAL_ROUGHNESS_DB) +
		           FAST_PER_SLOW * vmin(slow, splat(MOST_SLOW_FOR_FAST_DB));

		slow += SLOW_PER_DEVIATION *
		        (load(self->slow.deviation.at + c) - USUAL_DEVIATION_DB);

		vec db = vmax(FAST_SLOPE * knee(fast - load(coefs->fast_threshold.at + c)),
		              SLOW_SLOPE * knee(slow - load(coefs->slow_threshold.at + c)));

		/* Never dig a hole. */
		db = vmin(db, vmax(level - ground + coefs->allowance, splat(0)));
		if (coefs->hard)
			db *= vmax(level + hard_offset, splat(0)) * (1 / HARD_RANGE_DB);
		store(cut + c, vmin(db * coefs->scale, splat(coefs->cap)));
	}
}

static void thin(struct padded *peaks, float thinning)
{
	repeat_edges(peaks);

	struct padded before = *peaks;

	for_each_cell_vec(c) {
		const float *at = inner(&before) + c;
		vec db = load(at), deepest = db;

		for (size_t k = 1; k <= THINNING_CELLS; k++)
			deepest = vmax(deepest, vmax(load(at - k), load(at + k)));
		store(inner(peaks) + c, vmax(db - thinning * (deepest - db), splat(0)));
	}
}

static void widen_and_follow(struct detector *self, const struct coefs *coefs, size_t channel,
                             struct padded *peaks)
{
	vec deepest = splat(smaller(BOOSTED_CAP * coefs->cap, DEEPEST_CUT_DB));

	if (coefs->thinning > 0)
		thin(peaks, coefs->thinning);
	repeat_edges(peaks);
	for_each_cell_vec(c) {
		const float *at = inner(peaks) + c;
		vec db = load(at);

		for (size_t k = 1; k <= coefs->skirt_cells; k++)
			db = vmax(db, vmax(load(at - k), load(at + k)) * coefs->skirt[k - 1]);
		db = vmin(db * load(coefs->weight[channel].at + c), deepest);
		follow(&self->wanted, c, db, &coefs->cut);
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

void detector_update(struct detector *self, const struct coefs *coefs, size_t channel,
                     const struct cells *heard, const struct cells *played)
{
	struct padded peaks;

	if (peak_of(heard->at, CELLS) > SILENT_POWER) {
		find_peaks(self, coefs, heard, inner(&peaks));
	} else {
		self->fast = (struct cells){ 0 };
		peaks = (struct padded){ 0 };
	}
	widen_and_follow(self, coefs, channel, &peaks);

	for_each_cell_vec(c)
		approach(&self->loudness, c, load(played->at + c) * load(coefs->loudness.at + c),
		         splat(coefs->loudness_step));

	float share = coefs->most_loudness_loss > 0 ? guard(self, coefs->most_loudness_loss) : 1;

	for_each_cell_vec(c)
		store(self->cut.at + c, load(self->wanted.at + c) * share);
}

void detector_pause(struct detector *self)
{
	*self = (struct detector){ .slow = self->slow };
}

void detector_reset(struct detector *self)
{
	*self = (struct detector){ .slow.fullness = FIRST_FULLNESS };
	for_each_cell_vec(c)
		store(self->slow.deviation.at + c, splat(FIRST_DEVIATION_DB));
}
