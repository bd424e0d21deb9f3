/* SPDX-License-Identifier: MIT */
/* The part of a convolution that can't wait for a transform: what a tick adds to its own output. */
#pragma once

#include "dsp/base/tick.h"

/*
 * `taps` is a filter's first TICK taps, `in` has GROUP zeros before it, and `earlier` is what
 * earlier ticks add. Taps a GROUP apart use the same shifted inputs, so each is loaded once.
 */
INLINE void convolve_tick(const float *taps, const float *in, const float *earlier, float *out)
{
	vec sum[TICK / LANES];

	UNROLL
	for_each_vec(i)
		sum[i / LANES] = load(earlier + i);
	for (size_t shift = 0; shift < GROUP; shift++) {
		UNROLL
		for_each_vec(from) {
			vec x = load(in + from - shift);

			UNROLL
			for (size_t lag = 0; lag < TICK; lag += GROUP)
				if (from + lag < TICK)
					sum[(from + lag) / LANES] += x * taps[lag + shift];
		}
	}
	UNROLL
	for_each_vec(i)
		store(out + i, sum[i / LANES]);
}
