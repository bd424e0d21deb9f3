/* SPDX-License-Identifier: MIT */
/*
 * A resonance is a filter, so it lifts its cells by the same decibels whatever plays: noise,
 * attacks, decays, and the floor between notes. A note lifts them only while it sounds. So most of
 * these are means of a cell's contrast with its neighbours, each over another kind of moment.
 *
 * Any change here needs new weights: see docs/training.md.
 */
#include "dsp/stages/suppress/statistics.h"

#include "dsp/stages/suppress/neighbours.h"

#define SHORT_MEMORY_SECONDS 0.8f
#define MOST_CONTRAST_DB 18.f
#define MOST_CHANGE_DB 10.f
#define LEAST_WEIGHT 1e-3f

/* Levels are relative to the mean of these cells, 100 Hz to 8 kHz, which no one peak moves. */
#define FIRST_BROAD_CELL 8
#define BROAD_CELLS 128

static const struct neighbours NEAR = { 2, 8 };

enum mean {
	LEVEL,
	SHARE, /* of the loudness */
	CONTRAST,
	CONTRAST_SPREAD,
	CURVATURE,
	SLOPE,
	SLOPE_SPREAD,
	FLUX,
	OWN_FLUX, /* what its neighbours do not share */
	/* The share of the time in which the contrast is over each of OVER_DB. */
	OVER,
	/* Each of these is a mean weight, followed by the mean of the weighted contrast. */
	IN_NOISE = OVER + 4,
	IN_ATTACKS = IN_NOISE + 2,
	IN_DECAYS = IN_ATTACKS + 2,
	IN_FLUX = IN_DECAYS + 2,
	WHEN_LOW = IN_FLUX + 2,
	WHEN_FLANKED = WHEN_LOW + 2,
	/* These have the short memory. */
	LATELY_IN_NOISE = WHEN_FLANKED + 2,
	LATE_LEVEL = LATELY_IN_NOISE + 2,
	LATE_CONTRAST,
	LATE_OVER,
	LATE_FLUX,
	END_OF_MEANS,
};
_Static_assert(END_OF_MEANS == N_MEANS, "N_MEANS is the number of means");

static const float OVER_DB[] = { -5, -1, 3, 8 };

/* One spectrum, in dB. */
struct moment {
	struct cells level, ground, contrast, roughness, change, change_around, lift_around, share;
	struct padded relative;
};

void statistics_coefs_init(struct statistics_coefs *coefs)
{
	for (size_t c = 0; c < CELLS; c++) {
		float hz = cell_to_hz((float)c), low = hz * hz / (hz * hz + 38 * 38);
		float high = powf(hz / 1682, 4);

		coefs->tilt.at[c] = (hz + 100) / 1000;
		/* BS.1770's high-pass and 4 dB shelf, times the cell's width. */
		coefs->loudness.at[c] =
			low * low * (1 + 2.512f * high) / (1 + high) * (hz / CELL_CORNER_HZ + 1);
		coefs->octave_up.at[c] = smaller(hz_to_cell(2 * hz), CELLS - 2);
		coefs->octave_down.at[c] = hz_to_cell(hz / 2);
	}
}

/* Levels under the loudest cell, and their change since the last spectrum. */
static void take_levels(struct statistics *self, const struct statistics_coefs *coefs,
                        const struct cells *power, struct moment *now)
{
	for_each_cell_vec(c) {
		store(now->level.at + c, load(power->at + c) * load(coefs->tilt.at + c));
		store(now->share.at + c, load(power->at + c) * load(coefs->loudness.at + c));
	}

	float loudest_db = relative_levels(&now->level, &now->level);
	float to_share = 1 / larger(sum_of(now->share.at, CELLS), 1e-30f);

	if (self->fullness == 0) {
		self->last_level = now->level;
		self->last_loudest_db = loudest_db;
	}
	for_each_cell_vec(c) {
		vec change = load(now->level.at + c) - load(self->last_level.at + c);

		store(now->change.at + c, vclamp(change + (loudest_db - self->last_loudest_db),
		                                 -MOST_CHANGE_DB, MOST_CHANGE_DB));
		store(now->share.at + c, load(now->share.at + c) * to_share);
	}
	self->last_level = now->level;
	self->last_loudest_db = loudest_db;
}

static void compare_with_neighbours(const struct statistics *self, struct moment *now)
{
	float broad = sum_of(now->level.at + FIRST_BROAD_CELL, BROAD_CELLS) / BROAD_CELLS;
	float has_past = self->fullness > 0 ? 1 : 0;

	mean_around(&now->level, NEAR, &now->ground);
	for_each_cell_vec(c) {
		vec level = load(now->level.at + c);
		vec contrast = vclamp(level - load(now->ground.at + c), -MOST_CONTRAST_DB,
		                      MOST_CONTRAST_DB);

		store(inner(&now->relative) + c, level - broad);
		store(now->contrast.at + c, contrast);
		store(now->roughness.at + c, vabs(contrast));
		store(now->lift_around.at + c,
		      (level - broad - load(self->mean[LEVEL].at + c)) * has_past);
	}
	repeat_edges(&now->relative);
	mean_around(&now->roughness, NEAR, &now->roughness);
	mean_around(&now->change, NEAR, &now->change_around);
	mean_around(&now->lift_around, NEAR, &now->lift_around);
}

/* The means of one vector of cells, and the step that they take. */
struct averager {
	struct cells *mean;
	size_t c;
	vec step;
};

/* Returns how far `x` is from the new mean. */
INLINE vec average(struct averager a, size_t which, vec x)
{
	vec mean = lerp(load(a.mean[which].at + a.c), x, a.step);

	store(a.mean[which].at + a.c, mean);
	return x - mean;
}

INLINE void average_weighted(struct averager a, size_t which, vec x, vec weight)
{
	average(a, which, weight + LEAST_WEIGHT);
	average(a, which + 1, (weight + LEAST_WEIGHT) * x);
}

INLINE vec is_over(vec contrast, float db)
{
	return vclamp((contrast - db) * 0.25f + 0.5f, 0, 1);
}

INLINE vec square_above_zero(vec x)
{
	return x * vmax(x, splat(0));
}

INLINE void average_cells(struct averager slow, struct averager late, struct moment *now)
{
	size_t c = slow.c;
	const float *at = inner(&now->relative) + c;
	vec level = load(at), contrast = load(now->contrast.at + c);
	vec change = load(now->change.at + c), around = load(now->change_around.at + c);
	vec smoothness = 2 / (0.5f + load(now->roughness.at + c));
	vec noisiness = smoothness * smoothness * smoothness;
	vec lift = average(slow, LEVEL, level);

	average(slow, SHARE, load(now->share.at + c));
	average(slow, CONTRAST_SPREAD, vabs(average(slow, CONTRAST, contrast)));
	average(slow, CURVATURE,
	        vclamp(level - (load(at - 2) + load(at + 2)) * 0.5f, -MOST_CHANGE_DB,
	               MOST_CHANGE_DB));
	average(slow, SLOPE_SPREAD, vabs(average(slow, SLOPE, load(at + 1) - load(at - 1))));
	average(slow, FLUX, vabs(change));
	average(slow, OWN_FLUX, vabs(change - around));
	UNROLL
	for (size_t i = 0; i < 4; i++)
		average(slow, OVER + i, is_over(contrast, OVER_DB[i]));
	average_weighted(slow, IN_NOISE, contrast, noisiness);
	average_weighted(slow, IN_ATTACKS, contrast, square_above_zero(around));
	average_weighted(slow, IN_DECAYS, contrast, square_above_zero(-around));
	average_weighted(slow, IN_FLUX, contrast, change * change);
	average_weighted(slow, WHEN_LOW, contrast, vclamp(-lift, 0, 8));
	average_weighted(slow, WHEN_FLANKED, contrast,
	                 square_above_zero(load(now->lift_around.at + c)));

	average_weighted(late, LATELY_IN_NOISE, contrast, noisiness);
	average(late, LATE_LEVEL, level);
	average(late, LATE_CONTRAST, contrast);
	average(late, LATE_OVER, is_over(contrast, OVER_DB[1]));
	average(late, LATE_FLUX, vabs(change));
}

/* While a memory fills, its mean is that of all the time so far. */
static float next_step(float *fullness, float seconds, float memory_seconds)
{
	float step = seconds / memory_seconds;

	*fullness += (1 - *fullness) * step;
	return step / *fullness;
}

void statistics_add(struct statistics *self, const struct statistics_coefs *coefs,
                    const struct cells *power, float seconds, float memory_seconds)
{
	struct moment now;

	take_levels(self, coefs, power, &now);
	compare_with_neighbours(self, &now);

	float slow = next_step(&self->fullness, seconds, memory_seconds);
	float late = next_step(&self->short_fullness, seconds, SHORT_MEMORY_SECONDS);

	self->uncertainty = self->uncertainty * (1 - slow) * (1 - slow) + slow * slow;
	for_each_cell_vec(c)
		average_cells((struct averager){ self->mean, c, splat(slow) },
		              (struct averager){ self->mean, c, splat(late) }, &now);
}

const struct cells *statistics_contrast(const struct statistics *self)
{
	return &self->mean[CONTRAST];
}

/* The higher of the two cells around each of the places from `c` on. */
INLINE vec gather(const struct cells *from, const struct cells *places, size_t c)
{
	vec result = { 0 };

	for (size_t lane = 0; lane < LANES; lane++) {
		const float *below = from->at + (int)places->at[c + lane];

		result[lane] = larger(below[0], below[1]);
	}
	return result;
}

void statistics_read(const struct statistics *self, const struct statistics_coefs *coefs,
                     size_t first_cell, float features[N_FEATURES][SLICE])
{
	static const struct neighbours FAR = { 5, 12 };
	struct cells ground;
	float noisiness = sum_of(self->mean[IN_NOISE].at + FIRST_BROAD_CELL, BROAD_CELLS);

	mean_around(&self->mean[LEVEL], FAR, &ground);
	for (size_t i = 0, c = first_cell; i < SLICE; i += LANES, c += LANES) {
#define MEAN(which) load(self->mean[which].at + c)
#define WEIGHTED(which) (MEAN((which) + 1) / MEAN(which) * 0.25f)
		const vec row[N_FEATURES] = {
			MEAN(CONTRAST) * 0.25f,
			vclamp(MEAN(LEVEL) - load(ground.at + c), -30, 30) * 0.2f,
			vclamp(MEAN(LEVEL), -40, 40) * 0.0625f,
			vlog2(MEAN(SHARE) + 1e-6f) * 0.2f + 2,
			MEAN(CONTRAST_SPREAD) * 0.5f - 1,
			MEAN(CURVATURE) * 0.5f,
			MEAN(SLOPE_SPREAD) * 0.5f - 1.5f,
			MEAN(FLUX) * 0.5f - 1.5f,
			MEAN(OWN_FLUX) - 2,
			MEAN(OVER) * 4 - 3.5f,
			MEAN(OVER + 1) * 3 - 1.7f,
			MEAN(OVER + 2) * 3 - 0.7f,
			MEAN(OVER + 3) * 4,
			WEIGHTED(IN_NOISE),
			WEIGHTED(IN_ATTACKS),
			WEIGHTED(IN_DECAYS),
			WEIGHTED(IN_FLUX),
			WEIGHTED(WHEN_LOW),
			WEIGHTED(WHEN_FLANKED),
			vlog2(MEAN(IN_NOISE)) * 0.4f + 1,
			vlog2(MEAN(IN_ATTACKS) + 0.05f) * 0.4f,
			WEIGHTED(LATELY_IN_NOISE),
			vlog2(MEAN(LATELY_IN_NOISE)) * 0.4f + 1,
			vclamp(MEAN(LATE_LEVEL) - MEAN(LEVEL), -20, 20) * 0.3f,
			MEAN(LATE_CONTRAST) * 0.25f,
			MEAN(LATE_OVER) * 3 - 1.7f,
			MEAN(LATE_FLUX) * 0.5f - 1.5f,
			/* A note has partials, and a resonance has none. */
			gather(&self->mean[CONTRAST], &coefs->octave_up, c) * 0.25f,
			gather(&self->mean[CONTRAST], &coefs->octave_down, c) * 0.25f,
			vlog2(splat(noisiness / BROAD_CELLS)) * 0.4f + 1,
			vlog2(splat(self->uncertainty)) * 0.6f + 4,
			(LANE_INDEX + (float)(int)c) * (1.f / 48) - 2,
		};
#undef WEIGHTED
#undef MEAN

		for (size_t k = 0; k < N_FEATURES; k++)
			store(features[k] + i, row[k]);
	}
}
