/* SPDX-License-Identifier: MIT */
/* Up to three state-variable sections in series, whose frequencies can glide. */
#pragma once

#include "dsp/base/ramp.h"

#define FILTER_MAX_SECTIONS 3
#define BUTTERWORTH_DAMPING ((float)M_SQRT2)

/* A section's output is a mix of its three responses. Damping is 1/Q. */
struct section {
	float damping, low, band, high;
};

#define HIGH_PASS(d) ((struct section){ .damping = (d), .high = 1 })
#define LOW_PASS(d) ((struct section){ .damping = (d), .low = 1 })

/* What a unit value adds to the next GROUP outputs, and to the states after them. */
struct filter_effect {
	float output[GROUP], state[GROUP];
};

struct filter {
	uint32_t n_sections;
	struct section section[FILTER_MAX_SECTIONS];
	float pitch_target[FILTER_MAX_SECTIONS]; /* tan(pi f / rate) */
	struct ramp pitch[FILTER_MAX_SECTIONS];
	bool gliding, effects_known;
	ALIGNED struct filter_effect of_input[GROUP];
	struct filter_effect of_state[2 * FILTER_MAX_SECTIONS];
};

/* One channel's memory. All zeros is silence. */
struct filter_state {
	float now[GROUP], next[GROUP];
};

static inline void filter_state_advance(struct filter_state *state)
{
	memcpy(state->now, state->next, sizeof(state->now));
}

void filter_append(struct filter *filter, struct section section) PER_ISA(filter_append);
void filter_tune(struct filter *filter, uint32_t section, float hz, float rate)
	PER_ISA(filter_tune);
void filter_advance(struct filter *filter, struct smoothing smoothing) PER_ISA(filter_advance);

/* One tick. `in` may be `out`. */
void filter_render(const struct filter *filter, struct filter_state *state, const float *in,
                   float *out) PER_ISA(filter_render);
