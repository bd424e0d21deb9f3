/* SPDX-License-Identifier: MIT */
/* Elementary functions on vectors: plain power series, good to a few parts in a million. */
#pragma once

#include <math.h>

#include "dsp/base/vec.h"

#define PI ((float)M_PI)
#define LN2 ((float)M_LN2)
/* Decibels in a doubling of power. */
#define DB_PER_DOUBLING 3.0103f

#define MANTISSA_BITS 23
/* Adding this pushes the fraction out of a float, and leaves the whole number in its low bits. */
#define ROUNDER 0x1.8p23f

static inline float db_to_gain(float db)
{
	return powf(10, db / 20);
}

/* The step of a one-pole smoother that is updated every `interval`. */
static inline float one_pole(float interval, float time_constant)
{
	/* In double, because the last bit of expm1f() differs between architectures. */
	return (float)-expm1((double)(-interval / time_constant));
}

INLINE vec vround(vec x)
{
	return (x + ROUNDER) - ROUNDER;
}

/* For x between -125 and 127. */
INLINE vec vexp2(vec x)
{
	typedef uint32_t bits __attribute__((vector_size(sizeof(vec))));
	vec y = (x - vround(x)) * LN2;
	vec y2 = y * y;
	vec series = (1 + y) + y2 * ((1.f / 2 + y * (1.f / 6)) + y2 * (1.f / 24 + y * (1.f / 120)));

	return (vec)((bits)series + ((bits)(x + ROUNDER) << MANTISSA_BITS));
}

/* For normal, positive x. */
INLINE vec vlog2(vec x)
{
	ivec exponent = ((ivec)x - (ivec)splat((float)M_SQRT1_2)) >> MANTISSA_BITS;
	vec mantissa = (vec)((ivec)x - exponent * (1 << MANTISSA_BITS));
	vec z = (mantissa - 1) / (mantissa + 1);
	vec z2 = z * z;

	return to_float(exponent) + z * (2 / LN2 + z2 * (2 / LN2 / 3 + z2 * (2 / LN2 / 5)));
}

/* Of an angle in whole turns. */
INLINE void vsincos(vec turns, vec *sine, vec *cosine)
{
	vec x = (turns - vround(turns)) * (PI / 2); /* a quarter of the angle */
	vec x2 = x * x;
	vec s = x + x * x2 * (-1.f / 6 + x2 * (1.f / 120 - x2 * (1.f / 5040)));
	vec c = 1 + x2 * (-1.f / 2 + x2 * (1.f / 24 + x2 * (-1.f / 720 + x2 * (1.f / 40320))));
	vec half_s = 2 * s * c, half_c = 1 - 2 * s * s;

	*sine = 2 * half_s * half_c;
	*cosine = 1 - 2 * half_s * half_s;
}
