/* SPDX-License-Identifier: MIT */
/*
 * Turns the gain reduction that each sample needs into a smooth gain that is never too high.
 *
 *   need -> hold -> release -> instant gain -> box -> box -> smooth gain, for audio `span` late
 */
#pragma once

#include "dsp/base/delay.h"
#include "dsp/base/hold.h"

struct lookahead {
	uint32_t span, box[2];
	/* Reductions are whole numbers of 1/steps, so that the running sums never drift. */
	float steps;
	float release_step;
	struct hold hold;
	struct delay history;

	float from, to; /* the reduction that earlier ticks ask for, across this one */
	float largest_need;
	uint32_t idle_frames;
	struct box_sums {
		int32_t first, second;
	} now, next;
};

struct lookahead_gain {
	ALIGNED float instant[TICK];
	float smooth[TICK];
};

void lookahead_init(struct lookahead *self, uint32_t span, float release_seconds, float rate,
                    struct pool *pool) PER_ISA(lookahead_init);
void lookahead_clear(struct lookahead *self) PER_ISA(lookahead_clear);
void lookahead_advance(struct lookahead *self) PER_ISA(lookahead_advance);

/*
 * `need` is 1 minus the highest gain that each sample allows, or NULL when all allow 1. Returns
 * false, with `gain` unset, when both gains are exactly 1.
 */
bool lookahead_render(struct lookahead *self, uint32_t frame, const float *need, bool needs_instant,
                      struct lookahead_gain *gain) PER_ISA(lookahead_render);

/* The reduction in force, from 0 to 1. */
static inline float lookahead_reduction(const struct lookahead *self)
{
	return self->from;
}

/* The largest need of the last HOLD_SECONDS. */
static inline float lookahead_recent_need(const struct lookahead *self)
{
	return self->hold.largest;
}
