/* SPDX-License-Identifier: MIT */
/* Assets: data too large for a row, prepared on one thread and played on another. */
#pragma once

#include "dsp/stage.h"

/* The head of one block, which also holds all that the stage has prepared. */
struct velour_asset {
	ALIGNED enum velour_asset_id id;
	uint32_t rate;
	void *prepared; /* NULL for none */
	uint32_t warm_up_ticks;
	float energy_db; /* of its clip's channels, on average; 0 for none */
};

/* An asset moves through these in turn, and the chain owns it until it is collected. */
struct asset_swap {
	struct velour_asset *offered, *present, *replaced;
	uint32_t warming_ticks; /* until the fade starts */
	struct ramp fade;
};
