/* SPDX-License-Identifier: MIT */
/* What settings do to the level, worked out from their values alone. The values must be clamped. */
#pragma once

#include "dsp/equaliser.h"

/* How far `loudness` takes the device to be turned down; 0 while it is off. */
float loudness_turned_down_db(const float value[VELOUR_N_PARAMS]);

/* The stages that are filters, in the form of an equaliser. */
enum filter_stage {
	FILTER_EQ,
	FILTER_LOUDNESS,
	FILTER_CORRECTION,
	N_FILTER_STAGES
};

void filter_stage_read(struct equaliser *eq, enum filter_stage stage,
                       const float value[VELOUR_N_PARAMS]);

/* The compressor's gain for a steady sound at this level, before its make-up. */
float compressor_curve_db(const float value[VELOUR_N_PARAMS], float level_db);
/* The gain that the leveller settles on for a programme of this loudness. */
float leveller_gain_db(const float value[VELOUR_N_PARAMS], float lufs);
/* The suppressor's gain where it finds nothing to cut. */
float suppressor_gain_db(const float value[VELOUR_N_PARAMS]);
