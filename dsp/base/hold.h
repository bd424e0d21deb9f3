/* SPDX-License-Identifier: MIT */
/* The largest of the last ticks' peaks. */
#pragma once

#include "dsp/base/pool.h"
#include "dsp/base/tick.h"

/* Just over half a cycle of 20 Hz, so that a gain does not follow the waveform of a deep note. */
#define HOLD_SECONDS 0.03f

struct hold {
	float *peaks, largest;
	uint32_t length, oldest;
};

static inline void hold_init(struct hold *hold, float rate, struct pool *pool)
{
	hold->length = ticks_in(HOLD_SECONDS, rate);
	hold->peaks = pool_floats(pool, hold->length + GROUP);
}

static inline void hold_clear(struct hold *hold)
{
	memset(hold->peaks, 0, hold->length * sizeof(float));
	hold->largest = 0;
	hold->oldest = 0;
}

static inline float hold_add(struct hold *hold, float peak)
{
	float leaving = hold->peaks[hold->oldest];

	hold->peaks[hold->oldest] = peak;
	if (++hold->oldest == hold->length)
		hold->oldest = 0;

	if (peak >= hold->largest)
		hold->largest = peak;
	else if (leaving == hold->largest)
		hold->largest =
			peak_of(hold->peaks, (size_t)(hold->length + GROUP - 1) / GROUP * GROUP);
	return hold->largest;
}
