/* SPDX-License-Identifier: MIT */
/* The suppressor's own analysis, for front_end.py. So training sees what the product will. */
#include <stdlib.h>

#include "dsp/stages/suppress/neighbours.h"
#include "dsp/stages/suppress/peaks.h"
#include "dsp/stages/suppress/spectrum.h"

#define EXPORT __attribute__((visibility("default")))
/* The gate learns from all that the fast path would cut at this depth. */
#define GATED_DEPTH_DB 12

/* b0, b1, b2, a1, a2 */
typedef double section[5];

EXPORT void filter(float (*audio)[2], size_t frames, const section *sections, size_t block);
EXPORT int take_spectra(const float (*audio)[2], float rate, size_t hop, size_t n_spectra,
                        float (*power)[CELLS]);
EXPORT void take_features(const float (*power)[CELLS], size_t n_spectra, float memory_seconds,
                          const int64_t *readings, float (*features)[CELLS][N_FEATURES],
                          float (*excess)[CELLS]);

/* In place, with a new section for each block. */
void filter(float (*audio)[2], size_t frames, const section *sections, size_t block)
{
	typedef double pair __attribute__((vector_size(16)));
	pair x1 = { 0 }, x2 = { 0 }, y1 = { 0 }, y2 = { 0 };

	for (size_t start = 0; start < frames; start += block) {
		const double *k = sections[start / block];

		for (size_t i = start; i < start + block && i < frames; i++) {
			/* The offset keeps a tail from decaying into denormals. */
			pair x = (pair){ (double)audio[i][0], (double)audio[i][1] } + 1e-20;
			pair y = k[0] * x + k[1] * x1 + k[2] * x2 - k[4] * y2 - k[3] * y1;

			x2 = x1, x1 = x, y2 = y1, y1 = y;
			audio[i][0] = (float)y[0];
			audio[i][1] = (float)y[1];
		}
	}
}

struct analyser {
	struct spectrum spectrum;
	struct delay audio[2];
};

static void analyser_init(struct analyser *self, float rate, struct pool *pool)
{
	spectrum_init(&self->spectrum, rate, pool);
	for (size_t c = 0; c < 2; c++)
		delay_init(&self->audio[c], self->spectrum.length, pool);
}

/* `hop` is a whole number of ticks. Returns -1 without memory. */
int take_spectra(const float (*audio)[2], float rate, size_t hop, size_t n_spectra,
                 float (*power)[CELLS])
{
	struct analyser self;
	struct pool pool = { 0 };

	analyser_init(&self, rate, &pool);
	if (!pool_allocate(&pool))
		return -1;

	analyser_init(&self, rate, &pool);

	for (uint32_t frame = 0; frame < n_spectra * hop; frame += TICK) {
		struct cells cells;

		for (size_t c = 0; c < 2; c++) {
			float *tick = delay_open(&self.audio[c], frame);

			for (size_t i = 0; i < TICK; i++)
				tick[i] = audio[frame + i][c];
		}
		if ((frame + TICK) % hop != 0)
			continue;
		spectrum_transform(&self.spectrum, self.audio, frame + TICK, false);
		spectrum_mean(&self.spectrum, &cells);
		memcpy(power[frame / hop], cells.at, sizeof(cells.at));
	}
	free(pool.memory);
	return 0;
}

static void read_features(const struct statistics *statistics, const struct coefs *coefs,
                          float features[CELLS][N_FEATURES])
{
	for (size_t first = 0; first < CELLS; first += SLICE) {
		float slice[N_FEATURES][SLICE];

		statistics_read(statistics, &coefs->grid, first, slice);
		for (size_t k = 0; k < N_FEATURES; k++)
			for (size_t i = 0; i < SLICE; i++)
				features[first + i][k] = slice[k][i];
	}
}

/*
 * The features after each spectrum in `readings`, which rise and end with -1, and the fast path's
 * excess in every spectrum that is not silent.
 */
void take_features(const float (*power)[CELLS], size_t n_spectra, float memory_seconds,
                   const int64_t *readings, float (*features)[CELLS][N_FEATURES],
                   float (*excess)[CELLS])
{
	struct statistics statistics = { 0 };
	struct coefs coefs;
	struct cells smoothed = { 0 }, cells;
	struct peaks peaks;
	float value[VELOUR_N_PARAMS];

	for (size_t id = 0; id < VELOUR_N_PARAMS; id++)
		value[id] = velour_params[id].def;
	value[VELOUR_SUPPRESS_DEPTH] = GATED_DEPTH_DB;
	statistics_coefs_init(&coefs.grid);
	coefs_set(&coefs, value, STATISTICS_SECONDS);

	for (size_t i = 0; i < n_spectra; i++) {
		memcpy(cells.at, power[i], sizeof(cells.at));
		if (peak_of(cells.at, CELLS) > SILENT_POWER) {
			statistics_add(&statistics, &coefs.grid, &cells, STATISTICS_SECONDS,
			               memory_seconds);
			peaks_find(&smoothed, &coefs, &cells, &peaks);
			memcpy(excess[i], peaks.excess.at, sizeof(peaks.excess.at));
		}
		if (*readings == (int64_t)i) {
			read_features(&statistics, &coefs, *features++);
			readings++;
		}
	}
}
