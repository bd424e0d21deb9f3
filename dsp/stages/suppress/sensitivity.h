/* SPDX-License-Identifier: MIT */
/* The sensitivity curve: six bands that filter no audio, but weigh the cut at each frequency. */
#pragma once

#include "dsp/stages/suppress/cells.h"

/* How much of something a channel gets at a balance from -100 to 100. */
static inline float balance_share(float balance, size_t channel)
{
	return smaller(1 + (channel == 0 ? -balance : balance) / 100, 1);
}

/* In dB, so 6 doubles the cut. `value` must be clamped. */
void sensitivity_of(const float *value, size_t channel, struct cells *db) PER_ISA(sensitivity_of);
