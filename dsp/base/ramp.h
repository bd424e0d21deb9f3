/* SPDX-License-Identifier: MIT */
/* Control signals: set once a tick, smooth at every sample. */
#pragma once

#include "dsp/base/tick.h"
#include "dsp/base/vecmath.h"

/*
 * A quadratic B-spline through one point a tick. It stays between its points and has no corners;
 * straight lines would have one every tick, and those are heard above 2 kHz under a bass note.
 */
struct curve {
	float point[2]; /* newest first */
	float start, slope, bend;
};

static inline void curve_jump(struct curve *curve, float value)
{
	*curve = (struct curve){ .point = { value, value }, .start = value };
}

static inline void curve_add(struct curve *curve, float value)
{
	float last = curve->point[0], slope = last - curve->point[1];

	*curve = (struct curve){
		.point = { value, last },
		.start = last - slope / 2,
		.slope = slope,
		.bend = (value - last - slope) / 2,
	};
}

static inline bool curve_moves(const struct curve *curve)
{
	return curve->slope != 0 || curve->bend != 0;
}

INLINE vec curve_at(struct curve curve, size_t i)
{
	vec t = tick_position(i);

	return curve.start + t * (curve.slope + t * curve.bend);
}

/* Multiplies a tick by a curve. `in` may be `out`. */
INLINE void curve_scale(struct curve curve, const float *in, float *out)
{
	if (curve_moves(&curve)) {
		for_each_vec(i)
			store(out + i, load(in + i) * curve_at(curve, i));
	} else {
		UNROLL
		for_each_vec(i)
			store(out + i, load(in + i) * curve.start);
	}
}

/* Blends `to` with `from`: all of `from` where the curve is 0, and exactly itself where it is 1. */
INLINE void curve_crossfade(struct curve curve, const float *from, float *to)
{
	for_each_vec(i) {
		vec along = curve_at(curve, i);

		store(to + i, load(from + i) * (1 - along) + load(to + i) * along);
	}
}

/* How fast a ramp moves. With no ticks, it jumps. */
struct smoothing {
	float step;
	uint32_t ticks;
};

#define NO_SMOOTHING ((struct smoothing){ 0 })

/* For a value that is smooth already: `smoothing` only says whether to jump. */
static inline void curve_follow(struct curve *curve, float value, struct smoothing smoothing)
{
	if (smoothing.ticks == 0)
		curve_jump(curve, value);
	else
		curve_add(curve, value);
}

/* After this many time constants, three poles are within a thousandth of their target. */
#define RAMP_TIME_CONSTANTS 11.3f

static inline struct smoothing smoothing_of(float time_constant, float rate)
{
	return (struct smoothing){
		.step = one_pole(tick_seconds(rate), time_constant),
		.ticks = ticks_in(RAMP_TIME_CONSTANTS * time_constant, rate),
	};
}

/* Follows a target through three poles, never overshoots, and lands on it exactly. */
struct ramp {
	struct curve curve;
	float target, pole[2];
	uint32_t ticks_left;
};

static inline void ramp_jump(struct ramp *ramp, float value)
{
	*ramp = (struct ramp){ .target = value, .pole = { value, value } };
	curve_jump(&ramp->curve, value);
}

static inline float ramp_value(const struct ramp *ramp)
{
	return ramp->curve.point[0];
}

/* True when it has come to rest at `value`. */
static inline bool ramp_rests_at(const struct ramp *ramp, float value)
{
	return ramp->ticks_left == 0 && ramp->target == value;
}

/* The curve takes this many ticks to flatten after its last new point. */
#define CURVE_TICKS 3

static inline void ramp_advance(struct ramp *ramp, float target, struct smoothing smoothing)
{
	if (ramp_rests_at(ramp, target))
		return;
	if (smoothing.ticks == 0) {
		ramp_jump(ramp, target);
		return;
	}
	if (target != ramp->target) {
		ramp->target = target;
		ramp->ticks_left = smoothing.ticks + CURVE_TICKS;
	}

	float value = ramp_value(ramp);

	if (--ramp->ticks_left < CURVE_TICKS) {
		ramp->pole[0] = ramp->pole[1] = value = target;
	} else {
		ramp->pole[0] += smoothing.step * (target - ramp->pole[0]);
		ramp->pole[1] += smoothing.step * (ramp->pole[0] - ramp->pole[1]);
		value += smoothing.step * (ramp->pole[1] - value);
	}
	curve_add(&ramp->curve, value);
}
