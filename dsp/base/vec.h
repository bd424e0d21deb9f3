/* SPDX-License-Identifier: MIT */
/*
 * Vectors of LANES floats. No result may depend on LANES: code either works lane by lane, or fixes
 * the order of its sums in GROUPs or quads.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "dsp/base/isa.h"

/* A whole number of vectors on every instruction set. */
#define GROUP 8
/* The narrowest vector. Shuffles within one are the cheap ones on wider vectors too. */
#define QUAD 4

#define ALIGNED _Alignas(64)
#define INLINE static inline __attribute__((always_inline))
/* Given a count, clang would unroll before inlining has made the bounds constant. */
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16)));

/* Unlike memcpy, access through these types tells the compiler that only floats change. */
typedef vec loose_vec __attribute__((aligned(4)));
typedef quad loose_quad __attribute__((aligned(4)));

INLINE vec load(const float *from)
{
	return *(const loose_vec *)from;
}

INLINE void store(float *to, vec x)
{
	*(loose_vec *)to = x;
}

INLINE vec splat(float x)
{
	return x - (vec){ 0 };
}

INLINE vec to_float(ivec x)
{
	return __builtin_convertvector(x, vec);
}

/* Rounds toward zero. */
INLINE ivec to_int(vec x)
{
	return __builtin_convertvector(x, ivec);
}

INLINE vec pick(ivec mask, vec yes, vec no)
{
	return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

INLINE vec vabs(vec x)
{
	return (vec)((ivec)x & INT32_MAX);
}

/* gcc doesn't find x86's own instructions in pick(a > b, a, b), though they do just that. */
#if LANES == 8
#define vmax __builtin_ia32_maxps256
#define vmin __builtin_ia32_minps256
#elif defined(__SSE2__)
#define vmax __builtin_ia32_maxps
#define vmin __builtin_ia32_minps
#else
INLINE vec vmax(vec a, vec b)
{
	return pick(a > b, a, b);
}

INLINE vec vmin(vec a, vec b)
{
	return pick(a < b, a, b);
}
#endif

/* fmaxf() and fminf() are calls, for the sake of NaN, which the core never sees. */
INLINE float larger(float a, float b)
{
	return a > b ? a : b;
}

INLINE float smaller(float a, float b)
{
	return a < b ? a : b;
}

INLINE vec vclamp(vec x, float low, float high)
{
	return vmin(vmax(x, splat(low)), splat(high));
}

INLINE vec lerp(vec from, vec to, vec along)
{
	return from + (to - from) * along;
}

#if LANES == 8
#define LANE_INDEX ((vec){ 0, 1, 2, 3, 4, 5, 6, 7 })
#define REVERSED 7, 6, 5, 4, 3, 2, 1, 0
#define EVERY_OTHER(a) a, (a) + 2, (a) + 4, (a) + 6, (a) + 8, (a) + 10, (a) + 12, (a) + 14
#define IN_EACH_QUAD(a, b, c, d) a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4
#else
#define LANE_INDEX ((vec){ 0, 1, 2, 3 })
#define REVERSED 3, 2, 1, 0
#define EVERY_OTHER(a) a, (a) + 2, (a) + 4, (a) + 6
#define IN_EACH_QUAD(a, b, c, d) a, b, c, d
#endif

INLINE vec reverse(vec x)
{
	return __builtin_shufflevector(x, x, REVERSED);
}

/* A quad from `first`, and on a wide vector one from `second` beside it. */
INLINE vec load_quads(const float *first, const float *second)
{
#if LANES == 8
	return __builtin_shufflevector(*(const loose_quad *)first, *(const loose_quad *)second, 0,
	                               1, 2, 3, 4, 5, 6, 7);
#else
	(void)second;
	return load(first);
#endif
}

/* If both are the same place, it gets the first quad. */
INLINE void store_quads(float *first, float *second, vec x)
{
#if LANES == 8
	*(loose_quad *)second = __builtin_shufflevector(x, x, 4, 5, 6, 7);
#else
	(void)second;
#endif
	*(loose_quad *)first = __builtin_shufflevector(x, x, 0, 1, 2, 3);
}

/* Fills each quad with its own lane number `lane`, which must be a constant once inlined. */
INLINE vec splat_in_quads(vec x, size_t lane)
{
	switch (lane) {
	case 0:
		return __builtin_shufflevector(x, x, IN_EACH_QUAD(0, 0, 0, 0));
	case 1:
		return __builtin_shufflevector(x, x, IN_EACH_QUAD(1, 1, 1, 1));
	case 2:
		return __builtin_shufflevector(x, x, IN_EACH_QUAD(2, 2, 2, 2));
	default:
		return __builtin_shufflevector(x, x, IN_EACH_QUAD(3, 3, 3, 3));
	}
}

INLINE float largest_lane(vec x)
{
	x = vmax(x, reverse(x));
	x = vmax(x, __builtin_shufflevector(x, x, IN_EACH_QUAD(1, 0, 3, 2)));
#if LANES == 8
	x = vmax(x, __builtin_shufflevector(x, x, IN_EACH_QUAD(2, 3, 0, 1)));
#endif
	return x[0];
}

/* Whether a comparison holds in any lane. */
INLINE bool any_lane(ivec mask)
{
#if LANES == 8
	return __builtin_ia32_movmskps256((vec)mask) != 0;
#elif defined(__SSE2__)
	return __builtin_ia32_movmskps((vec)mask) != 0;
#else
	return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

/* Transposes each 4 by 4 square of four rows. */
INLINE void transpose_quads(vec row[4])
{
	vec a = __builtin_shufflevector(row[0], row[1], IN_EACH_QUAD(0, LANES, 1, LANES + 1));
	vec b = __builtin_shufflevector(row[0], row[1], IN_EACH_QUAD(2, LANES + 2, 3, LANES + 3));
	vec c = __builtin_shufflevector(row[2], row[3], IN_EACH_QUAD(0, LANES, 1, LANES + 1));
	vec d = __builtin_shufflevector(row[2], row[3], IN_EACH_QUAD(2, LANES + 2, 3, LANES + 3));

	row[0] = __builtin_shufflevector(a, c, IN_EACH_QUAD(0, 1, LANES, LANES + 1));
	row[1] = __builtin_shufflevector(a, c, IN_EACH_QUAD(2, 3, LANES + 2, LANES + 3));
	row[2] = __builtin_shufflevector(b, d, IN_EACH_QUAD(0, 1, LANES, LANES + 1));
	row[3] = __builtin_shufflevector(b, d, IN_EACH_QUAD(2, 3, LANES + 2, LANES + 3));
}

/* Stores lane 0 of every row, then lane 1 of every row, and so on. */
INLINE void store_columns(float *to, vec row[GROUP])
{
	transpose_quads(row);
	transpose_quads(row + 4);
	UNROLL
	for (size_t i = 0; i < 4; i++) {
#if LANES == 8
		vec a = row[i], b = row[i + 4];

		store(to + GROUP * i, __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11));
		store(to + GROUP * (i + 4),
		      __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15));
#else
		store(to + GROUP * i, row[i]);
		store(to + GROUP * i + 4, row[i + 4]);
#endif
	}
}

/* The largest magnitude among `n` floats, a multiple of GROUP. */
INLINE float peak_of(const float *x, size_t n)
{
	vec peak = { 0 };

	for (size_t i = 0; i < n; i += LANES)
		peak = vmax(peak, vabs(load(x + i)));
	return largest_lane(peak);
}

/* The sum of `n` floats, a multiple of GROUP. */
INLINE float sum_of(const float *x, size_t n)
{
	float s[GROUP] = { 0 };

	for (size_t i = 0; i < n; i += GROUP)
		UNROLL
	for (size_t lane = 0; lane < GROUP; lane += LANES)
		store(s + lane, load(s + lane) + load(x + i + lane));
	return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
}
