/* SPDX-License-Identifier: MIT */
#include "dsp/base/lookahead.h"

#include "dsp/base/vecmath.h"

/* Four such numbers still add up exactly in a float. */
#define MOST_STEPS (1u << 22)
/* The release aims this far past its goal, so that it gets there. */
#define RELEASE_OVERSHOOT 1e-3f

void lookahead_init(struct lookahead *self, uint32_t span, float release_seconds, float rate,
                    struct pool *pool)
{
	self->span = span;
	/* Unequal boxes put their nulls at different frequencies. */
	self->box[0] = (span + 2) * 3 / 7;
	self->box[1] = span + 2 - self->box[0];

	uint32_t steps = (1u << 30) / power_of_two_from(self->box[0] * self->box[1]);

	self->steps = (float)(steps < MOST_STEPS ? steps : MOST_STEPS);
	self->release_step = one_pole(tick_seconds(rate), release_seconds);
	hold_init(&self->hold, rate, pool);
	delay_init(&self->history, span + 2, pool);
}

void lookahead_clear(struct lookahead *self)
{
	hold_clear(&self->hold);
	delay_clear(&self->history);
	self->from = self->to = self->largest_need = 0;
	self->idle_frames = self->span + 2;
	self->next = (struct box_sums){ 0 };
}

void lookahead_advance(struct lookahead *self)
{
	float held = hold_add(&self->hold, self->largest_need);

	if (self->from > 0 || self->largest_need > 0)
		self->idle_frames = 0;
	else if (self->idle_frames < self->span + 2)
		self->idle_frames += TICK;

	self->now = self->next;
	self->from = larger(self->to, held);
	self->to = larger(held, self->from - self->release_step *
	                                             (self->from - held + RELEASE_OVERSHOOT));
}

INLINE ivec last_lane(ivec x)
{
	return x[LANES - 1] + (ivec){ 0 };
}

/* Combines each lane of `x` with all those before it. Zero must be neutral to `combine`. */
#if LANES == 8
#define SCAN(combine, x, zero)                                                                     \
	((x) = combine(x, __builtin_shufflevector(zero, x, 3, 8, 9, 10, 7, 12, 13, 14)),           \
	 (x) = combine(x, __builtin_shufflevector(zero, x, 2, 3, 8, 9, 6, 7, 12, 13)),             \
	 combine(x, __builtin_shufflevector(zero, x, 0, 0, 0, 0, 11, 11, 11, 11)))
#else
#define SCAN(combine, x, zero)                                                                     \
	((x) = combine(x, __builtin_shufflevector(zero, x, 3, 4, 5, 6)),                           \
	 combine(x, __builtin_shufflevector(zero, x, 2, 3, 4, 5)))
#endif

INLINE ivec add(ivec a, ivec b)
{
	return a + b;
}

/* Whole numbers add up the same in any order. */
INLINE ivec running_sum(ivec x)
{
	return SCAN(add, x, (ivec){ 0 });
}

INLINE vec running_max(vec x)
{
	return SCAN(vmax, x, splat(0));
}

/* Each sample's reduction: the most that it, the tick so far or earlier ticks ask for. */
static void hold_within_tick(const struct lookahead *self, const float *need, float *reduction)
{
	float from = self->from, slope = self->to - self->from, steps = self->steps;
	bool rises = need && self->largest_need > self->to;
	vec highest = { 0 };

	UNROLL
	for_each_vec(i) {
		if (rises)
			highest = vmax(splat(highest[LANES - 1]), running_max(load(need + i)));

		vec exact = vmax(highest, from + slope * tick_position(i)) * steps;
		ivec whole = to_int(exact);

		/* Rounded up: a true comparison is -1. */
		store(reduction + i, to_float(whole - (to_float(whole) < exact)));
	}
}

/* Two moving averages, as their differences summed twice. */
static void smooth(struct lookahead *self, uint32_t frame, const float *reduction, float *gain)
{
	const float *a = delay_tap(&self->history, frame, self->box[0]);
	const float *b = delay_tap(&self->history, frame, self->box[1]);
	const float *both = delay_tap(&self->history, frame, self->box[0] + self->box[1]);
	float scale = 1 / (self->steps * (float)(self->box[0] * self->box[1]));
	ivec first = self->now.first + (ivec){ 0 }, second = self->now.second + (ivec){ 0 };

	UNROLL
	for_each_vec(i) {
		ivec step = to_int((load(reduction + i) - load(a + i)) -
		                   (load(b + i) - load(both + i)));

		first = last_lane(first) + running_sum(step);
		second = last_lane(second) + running_sum(first);
		store(gain + i, 1 - to_float(second) * scale);
	}
	self->next = (struct box_sums){ first[LANES - 1], second[LANES - 1] };
}

bool lookahead_render(struct lookahead *self, uint32_t frame, const float *need, bool needs_instant,
                      struct lookahead_gain *gain)
{
	float *reduction = delay_open(&self->history, frame);

	self->largest_need = need ? peak_of(need, TICK) : 0;
	if (self->largest_need == 0 && self->from == 0 && self->idle_frames >= self->span + 2) {
		zero_tick(reduction);
		self->next = self->now;
		return false;
	}

	hold_within_tick(self, need, reduction);
	if (needs_instant)
		for_each_vec(i)
			store(gain->instant + i, 1 - load(reduction + i) * (1 / self->steps));
	smooth(self, frame, reduction, gain->smooth);
	return true;
}
