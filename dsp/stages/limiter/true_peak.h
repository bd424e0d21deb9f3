/* SPDX-License-Identifier: MIT */
/* The peaks between samples, by four times oversampling. */
#pragma once

#include "dsp/base/tick.h"
#include "dsp/latency.h"

struct true_peak {
	uint32_t reach;
	/* Weights for the sum and the difference of the two samples at each distance from a gap. */
	float middle[TRUE_PEAK_REACH], quarter_even[TRUE_PEAK_REACH], quarter_odd[TRUE_PEAK_REACH];
	float top_band[TRUE_PEAK_REACH];
	/* No peak exceeds its neighbours by more than this times the largest second difference. */
	float overshoot;
};

void true_peak_init(struct true_peak *self, uint32_t reach) PER_ISA(true_peak_init);

/*
 * Raises peak[i] to the true peak from sample `i - reach` to the next. `tick` must be preceded by
 * the tick before it. Returns false, and does nothing, when no peak can reach `floor`.
 */
bool true_peak_raise(const struct true_peak *self, const float *tick, float floor, float *peak)
	PER_ISA(true_peak_raise);
