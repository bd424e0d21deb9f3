/* SPDX-License-Identifier: MIT */
#include "dsp/asset.h"

#include <stdlib.h>

#include "dsp/slots.h"

#define LEAST_ENERGY 1e-12

static float energy_db(const struct velour_clip *clip)
{
	double energy = LEAST_ENERGY;

	for (size_t i = 0; i < clip->frames * clip->channels; i++)
		energy += (double)clip->samples[i] * (double)clip->samples[i];
	return (float)(10 * log10(energy / clip->channels));
}

struct velour_asset *velour_asset_new(enum velour_asset_id id, uint32_t rate,
                                      const struct velour_layout *layout,
                                      const struct velour_clip *clip)
{
	struct setup setup = { (float)rate, layout->channels, layout->main_channels, 0, layout };
	struct pool pool = { NULL, sizeof(struct velour_asset) };

	if (clip)
		stage_of_asset(id)->prepare(id, &setup, clip, &pool);

	struct velour_asset *asset = pool_allocate(&pool);

	if (!asset)
		return NULL;
	pool.used = sizeof(*asset);
	asset->id = id;
	asset->rate = rate;
	asset->energy_db = clip ? energy_db(clip) : 0;
	asset->prepared = clip ? stage_of_asset(id)->prepare(id, &setup, clip, &pool) : NULL;
	if (clip && stage_of_asset(id)->warm_up_ticks)
		asset->warm_up_ticks = stage_of_asset(id)->warm_up_ticks(asset->prepared);
	return asset;
}

void velour_asset_free(struct velour_asset *asset)
{
	free(asset);
}
