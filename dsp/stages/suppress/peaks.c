/* SPDX-License-Identifier: MIT */
#include "dsp/stages/suppress/peaks.h"

#include "dsp/stages/suppress/neighbours.h"

static const struct neighbours GROUND = { 4, 16 }, PEAKS = { 7, 24 };

/*
 * Roughness is how far the peaks around a cell stand over the ground: low in noise, and high among
 * notes, where a peak must stand out further. These and the thresholds were fitted on music.
 */
#define USUAL_ROUGHNESS_DB 3.f
#define THRESHOLD_PER_ROUGHNESS 0.6f

void peaks_find(struct cells *smoothed, const struct coefs *coefs, const struct cells *power,
                struct peaks *peaks)
{
	struct cells around;

	peaks_smooth(smoothed, coefs, power);
	peaks->loudest_db = relative_levels(smoothed, &peaks->level);
	mean_around(&peaks->level, GROUND, &peaks->ground);
	peaks_around(&peaks->level, PEAKS, &around);

	for_each_cell_vec(c) {
		vec roughness = vmax(load(around.at + c) - load(peaks->ground.at + c), splat(0));
		vec threshold = load(coefs->fast_threshold.at + c) +
		                THRESHOLD_PER_ROUGHNESS * (roughness - USUAL_ROUGHNESS_DB);

		store(peaks->excess.at + c,
		      load(peaks->level.at + c) - load(around.at + c) - threshold);
	}
}
