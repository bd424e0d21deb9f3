/* SPDX-License-Identifier: MIT */
/*
 * Works out what a chain of compressors and levellers does to the spectrum of average music, at
 * each loudness. One compressor is then fitted to the change of loudness, and filters to the rest.
 */
#include "settings/import/ee-model.h"

#define USUAL_LUFS (-18)
#define QUIETEST_LUFS (-42)
#define LUFS_STEP 3
#define N_LEVELS 13
/* An envelope with a quick attack rides this far over the music's RMS level. */
#define ENVELOPE_DB 2
/* Two channels of the same power, with the standard's offset. */
#define STEREO_LUFS_OVER_DBFS 2.32
#define TONE_BANDS 6

/* Power in each point's share of an octave. */
static double music_power(double hz)
{
	return 1 / (1 + pow(45 / hz, 4)) / pow(1 + pow(hz / 700, 2), 0.45) /
	       (1 + pow(hz / 11000, 4));
}

static double k_weight(double hz)
{
	double high = pow(hz / 1500, 4);

	return pow(hz * hz / (hz * hz + 38 * 38), 2) * (1 + 2.51 * high) / (1 + high);
}

/* A band's part of the signal, with crossovers of the fourth order. */
static double band_share(const struct step *step, size_t band, double hz)
{
	double above = band == 0 ? 1 : 1 / (1 + pow(step->band[band].from_hz / hz, 4));

	return above - (band + 1 == step->n_bands
	                        ? 0
	                        : 1 / (1 + pow(step->band[band + 1].from_hz / hz, 4)));
}

/* The music through two curves, in dB on a scale of its own. Without a step, it is K-weighted. */
static double level_of(const struct db_curve *one, const struct db_curve *other,
                       const struct step *step, size_t band)
{
	double power = 0;

	for (size_t i = 0; i < CURVE_POINTS; i++) {
		double hz = curve_hz(i),
		       weight = step ? pow(band_share(step, band, hz), 2) : k_weight(hz);

		power += music_power(hz) * weight * pow(10, (one->db[i] + other->db[i]) / 10);
	}
	return db_of(sqrt(power));
}

static const struct db_curve flat;
static const struct step whole = { .n_bands = 1 };

static double loudness_change(const struct db_curve *one, const struct db_curve *other)
{
	return level_of(one, other, NULL, 0) - level_of(&flat, &flat, NULL, 0);
}

static double envelope_db(double lufs, const struct step *step, size_t band,
                          const struct db_curve *so_far)
{
	return lufs - STEREO_LUFS_OVER_DBFS + ENVELOPE_DB +
	       level_of(&step->before, so_far, step, band) - level_of(&flat, &flat, NULL, 0);
}

static double compression_db(const struct compression *c, double level_db)
{
	double past = c->upward ? c->threshold_db - level_db : level_db - c->threshold_db;
	double bent = 2 * fabs(past) < c->knee_db ? pow(past + c->knee_db / 2, 2) / (2 * c->knee_db)
	                                          : fmax(past, 0);
	double change = bent * (1 - 1 / c->ratio);

	return c->makeup_db + (c->upward ? fmin(change, c->most_boost_db) : -change);
}

static void compress(const struct step *step, double lufs, struct db_curve *so_far)
{
	double gain[MULTIBAND_MAX_BANDS];

	for (size_t band = 0; band < step->n_bands; band++)
		gain[band] = gain_of(
			compression_db(&step->band[band], envelope_db(lufs, step, band, so_far)));
	for (size_t i = 0; i < CURVE_POINTS; i++) {
		double sum = step->dry;

		for (size_t band = 0; band < step->n_bands; band++)
			sum += gain[band] * band_share(step, band, curve_hz(i));
		so_far->db[i] += db_of(sum);
	}
}

/* A leveller is slow, so it holds the gain that it found for the usual loudness, in `held`. */
static struct db_curve simulate(const struct model *model, double lufs, bool settle, double *held)
{
	struct db_curve so_far = { 0 };

	for (size_t s = 0; s < model->n_steps; s++) {
		const struct step *step = &model->step[s];

		if (!step->is_leveller)
			compress(step, lufs, &so_far);
		else if (settle)
			held[s] =
				step->target_lufs - lufs - loudness_change(&step->before, &so_far);
		for (size_t i = 0; step->is_leveller && i < CURVE_POINTS; i++)
			so_far.db[i] += held[s];
	}
	return so_far;
}

static void set_compressor(struct model *model, const struct compression *c)
{
	model_set(model, VELOUR_COMPRESS_ENABLED, 1);
	model_set(model, VELOUR_COMPRESS_DETECTOR, 1);
	model_set(model, VELOUR_COMPRESS_DIRECTION, c->upward);
	model_set(model, VELOUR_COMPRESS_THRESHOLD, c->threshold_db);
	model_set(model, VELOUR_COMPRESS_RATIO, c->ratio);
	model_set(model, VELOUR_COMPRESS_KNEE, c->knee_db);
	model_set(model, VELOUR_COMPRESS_MAKEUP, c->makeup_db);
	model_set(model, VELOUR_COMPRESS_ATTACK, c->attack_ms);
	model_set(model, VELOUR_COMPRESS_RELEASE, c->release_ms);
	if (c->upward)
		model_set(model, VELOUR_COMPRESS_BOOST, c->most_boost_db);
}

/* Sets the makeup that fits best, and returns the error. Levels near the usual one count most. */
static double judge(struct compression *c, const double *level, const double *wanted,
                    double usual_lufs)
{
	double sum = 0, squares = 0, weights = 0;

	c->makeup_db = 0;
	for (int i = 0; i < N_LEVELS; i++) {
		double weight = 1 / (1 + pow((QUIETEST_LUFS + LUFS_STEP * i - usual_lufs) / 6, 2));
		double error = wanted[i] - compression_db(c, level[i]);

		sum += weight * error;
		squares += weight * error * error;
		weights += weight;
	}
	c->makeup_db = sum / weights;
	return squares - sum * sum / weights;
}

/* The times are the mean of all, in ratio. */
static struct compression mean_times(const struct model *model)
{
	double attack = 0, release = 0, count = 0;

	for (const struct step *step = model->step; step < model->step + model->n_steps; step++) {
		for (size_t band = 0; band < step->n_bands; band++) {
			double weight = 1 / (double)step->n_bands;

			attack += weight * log(step->band[band].attack_ms);
			release += weight * log(step->band[band].release_ms);
			count += weight;
		}
	}
	return (struct compression){ .attack_ms = exp(attack / count),
		                     .release_ms = exp(release / count) };
}

static void fit_compressor(struct model *model, double usual_lufs, double *held)
{
	const struct db_curve *last = &model->step[model->n_steps - 1].before;
	struct compression best = mean_times(model), c = best;
	double level[N_LEVELS], wanted[N_LEVELS], least = INFINITY;

	for (int i = 0; i < N_LEVELS; i++) {
		struct db_curve change =
			simulate(model, QUIETEST_LUFS + LUFS_STEP * i, false, held);

		level[i] = envelope_db(QUIETEST_LUFS + LUFS_STEP * i, &whole, 0, &flat);
		wanted[i] = loudness_change(last, &change) - loudness_change(last, &flat);
	}
	for (int threshold = 0; threshold >= -60; threshold -= 2) {
		for (int slope = 0; slope < 49; slope++) {
			for (int knee = 6; knee <= 48; knee *= 2) {
				c.threshold_db = threshold;
				c.ratio = 1 / (1 - slope / 50.0);
				c.knee_db = knee;

				double error = judge(&c, level, wanted, usual_lufs);

				best = error < least ? c : best;
				least = fmin(least, error);
			}
		}
	}
	model->gain_db[EQ_BOTH] += best.makeup_db;
	best.makeup_db = 0;
	set_compressor(model, &best);
}

/* What is left of a multiband compressor's work at the usual loudness, once its level is taken. */
static void add_tone(struct model *model, struct db_curve change)
{
	const struct db_curve *last = &model->step[model->n_steps - 1].before;
	double level = loudness_change(last, &change) - loudness_change(last, &flat), most = 0;

	for (size_t i = 0; i < CURVE_POINTS; i++) {
		change.db[i] -= level;
		most = fmax(most, fabs(change.db[i]));
	}
	if (most >= 0.1)
		model_add_curve(model, &change, TONE_BANDS);
}

static size_t count_levellers(const struct model *model)
{
	size_t count = 0;

	for (size_t s = 0; s < model->n_steps; s++)
		count += model->step[s].is_leveller;
	return count;
}

static bool dynamics_are_plain(const struct model *model)
{
	return model->n_steps == 1 && model->step[0].n_bands == 1 && model->step[0].dry == 0;
}

/* Velour's leveller comes first. Its target is the loudness at which theirs would add no gain. */
static double set_leveller(struct model *model, double *held)
{
	double target = USUAL_LUFS;

	simulate(model, target, true, held);
	for (size_t s = 0; s < model->n_steps; s++)
		target += held[s];
	model_set(model, VELOUR_LEVEL_ENABLED, 1);
	model_set(model, VELOUR_LEVEL_TARGET, target);
	return model->preset->values[VELOUR_LEVEL_TARGET];
}

void dynamics_finish(struct model *model)
{
	double held[MODEL_MAX_STEPS] = { 0 };

	if (model->n_steps == 0)
		return;
	if (dynamics_are_plain(model)) {
		struct compression c = model->step[0].band[0];

		c.threshold_db -= level_of(&model->step[0].before, &flat, &whole, 0) -
		                  level_of(&flat, &flat, &whole, 0);
		set_compressor(model, &c);
		return;
	}

	double usual_lufs = count_levellers(model) > 0 ? set_leveller(model, held) : USUAL_LUFS;
	struct db_curve change = simulate(model, usual_lufs, true, held);

	if (count_levellers(model) == model->n_steps) {
		model->gain_db[EQ_BOTH] += change.db[0];
		return;
	}
	fit_compressor(model, usual_lufs, held);
	add_tone(model, change);
}
