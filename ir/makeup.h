/* SPDX-License-Identifier: MIT */
/* What becomes of the settings around an impulse response that cannot be played. */
#pragma once

#include "dsp/params.h"

/*
 * Takes away each plain boost of the preset or the correction that the response belongs to. Nothing
 * tells how much of it made up for the response, so all of it goes. NAN is left alone.
 */
static inline void ir_drop_makeup(enum velour_asset_id asset, float values[VELOUR_N_PARAMS])
{
	static const enum velour_param gains[] = {
		VELOUR_INPUT_GAIN,
		VELOUR_EQ_PREAMP,
		VELOUR_EQ_LEFT_GAIN,
		VELOUR_EQ_RIGHT_GAIN,
		VELOUR_CORRECTION_PREAMP,
		VELOUR_CORRECTION_LEFT_GAIN,
		VELOUR_CORRECTION_RIGHT_GAIN,
	};
	enum velour_scope scope = velour_scope_of(velour_assets[asset].flags);

	for (unsigned i = 0; i < sizeof(gains) / sizeof(gains[0]); i++)
		if (velour_scope_of(velour_params[gains[i]].flags) == scope && values[gains[i]] > 0)
			values[gains[i]] = 0;
}
