/* SPDX-License-Identifier: MIT */
/* Cuts a host's blocks at the chain's ticks, with no delay. See base/tick.h. */
#pragma once

#include "dsp/chain.h"

struct clock {
	struct chain chain;
	struct frames in;
	struct stereo side;
	uint32_t filled; /* frames of this tick that have been played */
	/* Clamped values, which the next tick takes over. */
	float value[VELOUR_N_PARAMS];
	bool changed;
};

typedef void clock_run_fn(struct clock *clock, const struct velour_io *io, size_t frames);

clock_run_fn clock_run PER_ISA(clock_run);

#ifdef VELOUR_HAS_AVX2_COPY
clock_run_fn velour_clock_run_avx2;
#endif
