/* SPDX-License-Identifier: MIT */
/* What stages share whose gain follows the sound: levels in decibels, once a tick. */
#pragma once

#include "dsp/base/ramp.h"

/* -200 dB, which stands for silence. */
#define LEAST_POWER 1e-20f

/* Cheaper than libm's, and the same to the bit on every machine. */
INLINE float power_to_db(float power)
{
	return DB_PER_DOUBLING * vlog2(splat(larger(power, LEAST_POWER)))[0];
}

INLINE float db_to_power(float db)
{
	return vexp2(splat(db / DB_PER_DOUBLING))[0];
}

INLINE float clamped(float x, float low, float high)
{
	return smaller(larger(x, low), high);
}

/* The mean square of a tick. */
INLINE float tick_power(const float *tick)
{
	ALIGNED float squares[TICK];

	UNROLL
	for_each_vec(i)
		store(squares + i, load(tick + i) * load(tick + i));
	return sum_of(squares, TICK) / TICK;
}

/* Takes the corners out of a gain that turns abruptly, since they would be heard as clicks. */
struct rounder {
	float step, pole[2];
};

static inline void rounder_jump(struct rounder *rounder, float value)
{
	rounder->pole[0] = rounder->pole[1] = value;
}

static inline float rounder_add(struct rounder *rounder, float value)
{
	rounder->pole[0] += rounder->step * (value - rounder->pole[0]);
	rounder->pole[1] += rounder->step * (rounder->pole[0] - rounder->pole[1]);
	return rounder->pole[1];
}
