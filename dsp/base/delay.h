/* SPDX-License-Identifier: MIT */
/*
 * A delay line that is written and read a tick at a time, always in one piece: the ring is preceded
 * by a copy of its last tick. It keeps no position, so writing a tick twice is harmless.
 */
#pragma once

#include "dsp/base/pool.h"
#include "dsp/base/tick.h"

struct delay {
	float *data;
	uint32_t mask;
};

static inline void delay_init(struct delay *delay, uint32_t longest, struct pool *pool)
{
	uint32_t length = power_of_two_from((longest > TICK ? longest : TICK) + TICK);

	delay->data = pool_floats(pool, TICK + length);
	delay->mask = length - 1;
}

static inline void delay_clear(const struct delay *delay)
{
	memset(delay->data, 0, (TICK + delay->mask + 1) * sizeof(float));
}

/*
 * The place for the tick that starts at `frame`, with the tick before it right in front. Call it
 * before tapping.
 */
INLINE float *delay_open(const struct delay *delay, uint32_t frame)
{
	if ((frame & delay->mask) == 0)
		memcpy(delay->data, delay->data + delay->mask + 1, TICK * sizeof(float));
	return delay->data + TICK + (frame & delay->mask);
}

INLINE const float *delay_write(const struct delay *delay, uint32_t frame, const float *tick)
{
	float *place = delay_open(delay, frame);

	UNROLL
	for_each_vec(i)
		store(place + i, load(tick + i));
	return place;
}

/* A tick's worth of samples, from `lag` frames before `frame`. */
INLINE const float *delay_tap(const struct delay *delay, uint32_t frame, uint32_t lag)
{
	return delay->data + ((frame - lag + TICK - 1) & delay->mask) + 1;
}
