/* SPDX-License-Identifier: MIT */
/*
 * The core works in ticks of a fixed number of frames, whatever the host's blocks. A stage has two
 * functions for each tick:
 *
 *   advance  runs once, at the tick's start. It takes over what the last tick left, and moves the
 *            controls. It sees no audio of the new tick.
 *   render   turns the whole tick's input into output. When a host's block ends inside a tick, the
 *            rest is zeros, and render runs again when more has come.
 *
 * So render must be causal to the bit, must not change what it reads, and must overwrite all that
 * an earlier run may have written. In return no stage ever deals with a partial vector.
 */
#pragma once

#include <math.h>

#include "dsp/base/vec.h"

#define TICK 64

#define for_each_vec(i) for (size_t i = 0; (i) < TICK; (i) += LANES)

struct stereo {
	ALIGNED float ch[2][TICK];
};

/* Written out, since gcc would use a string instruction, which takes longer than this to start. */
INLINE void zero_tick(float *tick)
{
	UNROLL
	for_each_vec(i)
		store(tick + i, splat(0));
}

/* How far through a tick the frames from `i` on are, from 0 to 1. */
INLINE vec tick_position(size_t i)
{
	return (LANE_INDEX + (float)(int)i) * (1.f / TICK);
}

static inline float tick_seconds(float rate)
{
	return TICK / rate;
}

static inline uint32_t frames_in(float seconds, float rate)
{
	return (uint32_t)lroundf(seconds * rate);
}

/* Rounds up. */
static inline uint32_t ticks_in(float seconds, float rate)
{
	return (uint32_t)ceilf(seconds * rate / TICK);
}
