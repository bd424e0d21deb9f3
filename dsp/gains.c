/* SPDX-License-Identifier: MIT */
#include "dsp/gains.h"

#include <math.h>

float loudness_turned_down_db(const float value[VELOUR_N_PARAMS])
{
	float db = value[VELOUR_LOUDNESS_REFERENCE] - value[VELOUR_LOUDNESS_VOLUME];

	return value[VELOUR_LOUDNESS_ENABLED] != 0 ? fminf(fmaxf(db, 0), CONTOUR_MOST_DB) : 0;
}

void filter_stage_read(struct equaliser *eq, enum filter_stage stage,
                       const float value[VELOUR_N_PARAMS])
{
	if (stage != FILTER_LOUDNESS) {
		equaliser_read(eq, stage == FILTER_EQ ? EQ_OF_PRESET : EQ_OF_DEVICE, value);
		return;
	}

	struct biquad_pair contour = biquad_contour(loudness_turned_down_db(value));

	*eq = (struct equaliser){ .gain_db[EQ_BOTH] = -contour.spec[0].db,
		                  .n_bands = 2,
		                  .band = { { .spec = contour.spec[0] },
		                            { .spec = contour.spec[1] } } };
}

float compressor_curve_db(const float value[VELOUR_N_PARAMS], float level_db)
{
	bool upward = value[VELOUR_COMPRESS_DIRECTION] != 0;
	float knee = value[VELOUR_COMPRESS_KNEE], slope = 1 - 1 / value[VELOUR_COMPRESS_RATIO];
	float past = (level_db - value[VELOUR_COMPRESS_THRESHOLD]) * (upward ? -1.f : 1.f);

	if (value[VELOUR_COMPRESS_ENABLED] == 0)
		return 0;
	if (2 * fabsf(past) < knee)
		past = (past + knee / 2) * (past + knee / 2) / (2 * knee);
	past = fmaxf(past, 0);
	return upward ? fminf(slope * past, value[VELOUR_COMPRESS_BOOST]) : -slope * past;
}

float leveller_gain_db(const float value[VELOUR_N_PARAMS], float lufs)
{
	if (value[VELOUR_LEVEL_ENABLED] == 0)
		return 0;
	return fminf(fmaxf(value[VELOUR_LEVEL_TARGET] - lufs, -value[VELOUR_LEVEL_CUT]),
	             value[VELOUR_LEVEL_BOOST]);
}

float suppressor_gain_db(const float value[VELOUR_N_PARAMS])
{
	float mix = value[VELOUR_SUPPRESS_ENABLED] * value[VELOUR_SUPPRESS_MIX] / 100;

	return 20 * log10f(1 + mix * (powf(10, value[VELOUR_SUPPRESS_TRIM] / 20) - 1));
}
