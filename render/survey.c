/* SPDX-License-Identifier: MIT */
#include "render/survey.h"

#include <errno.h>
#include <math.h>
#include <string.h>

int survey_init(struct survey *survey, uint32_t rate, uint32_t block_frames)
{
	memset(survey, 0, sizeof(*survey));
	survey->rate = rate;
	survey->row_frames = block_frames;
	survey->before = spectrum_new(rate);
	survey->after = spectrum_new(rate);
	return survey->before && survey->after ? 0 : -ENOMEM;
}

void survey_free(struct survey *survey)
{
	spectrum_free(survey->before);
	spectrum_free(survey->after);
}

static void merge_rows(struct survey *survey)
{
	for (size_t row = 0; row < SURVEY_MAX_ROWS / 2; row++)
		for (size_t cell = 0; cell < VELOUR_N_CELLS; cell++)
			survey->cut[row][cell] =
				(survey->cut[2 * row][cell] + survey->cut[2 * row + 1][cell]) / 2;
	survey->row_frames *= 2;
}

void survey_add_cut(struct survey *survey, struct velour *engine, size_t frames)
{
	struct velour_meters meters;

	velour_read_meters(engine, &meters);
	while (frames > 0) {
		if (survey->n_frames == SURVEY_MAX_ROWS * survey->row_frames)
			merge_rows(survey);

		float *row = survey->cut[survey->n_frames / survey->row_frames];
		uint64_t had = survey->n_frames % survey->row_frames;
		uint64_t taken =
			frames < survey->row_frames - had ? frames : survey->row_frames - had;
		float share = (float)taken / (float)(had + taken);

		for (size_t cell = 0; cell < VELOUR_N_CELLS; cell++)
			row[cell] =
				(1 - share) * row[cell] +
				share * fmaxf(meters.value[VELOUR_METER_SUPPRESS_FIRST + cell],
			                      meters.value[VELOUR_METER_SUPPRESS_SECOND + cell]);
		survey->n_frames += taken;
		frames -= taken;
	}
}

size_t survey_rows(const struct survey *survey)
{
	return (size_t)((survey->n_frames + survey->row_frames - 1) / survey->row_frames);
}
