/* SPDX-License-Identifier: MIT */
#include "render/analysis.h"

#include <errno.h>
#include <math.h>
#include <string.h>

int analysis_init(struct analysis *analysis, uint32_t rate, uint32_t block_frames)
{
	memset(analysis, 0, sizeof(*analysis));
	analysis->rate = rate;
	analysis->row_frames = block_frames;
	analysis->before = spectrum_new(rate);
	analysis->after = spectrum_new(rate);
	return analysis->before && analysis->after ? 0 : -ENOMEM;
}

void analysis_free(struct analysis *analysis)
{
	spectrum_free(analysis->before);
	spectrum_free(analysis->after);
}

static void merge_rows(struct analysis *analysis)
{
	for (size_t row = 0; row < ANALYSIS_MAX_ROWS / 2; row++)
		for (size_t cell = 0; cell < VELOUR_N_CELLS; cell++)
			analysis->cut[row][cell] =
				(analysis->cut[2 * row][cell] + analysis->cut[2 * row + 1][cell]) /
				2;
	analysis->row_frames *= 2;
}

void analysis_add_cut(struct analysis *analysis, struct velour *engine, size_t frames)
{
	struct velour_meters meters;

	velour_read_meters(engine, &meters);
	while (frames > 0) {
		if (analysis->n_frames == ANALYSIS_MAX_ROWS * analysis->row_frames)
			merge_rows(analysis);

		float *row = analysis->cut[analysis->n_frames / analysis->row_frames];
		uint64_t had = analysis->n_frames % analysis->row_frames;
		uint64_t taken =
			frames < analysis->row_frames - had ? frames : analysis->row_frames - had;
		float share = (float)taken / (float)(had + taken);

		for (size_t cell = 0; cell < VELOUR_N_CELLS; cell++)
			row[cell] =
				(1 - share) * row[cell] +
				share * fmaxf(meters.value[VELOUR_METER_SUPPRESS_FIRST + cell],
			                      meters.value[VELOUR_METER_SUPPRESS_SECOND + cell]);
		analysis->n_frames += taken;
		frames -= taken;
	}
}

size_t analysis_rows(const struct analysis *analysis)
{
	return (size_t)((analysis->n_frames + analysis->row_frames - 1) / analysis->row_frames);
}
