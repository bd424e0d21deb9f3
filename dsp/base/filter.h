/* SPDX-License-Identifier: MIT */
/* Up to three state-variable sections in series, whose frequencies can glide, for two channels. */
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

/* GROUP numbers for each channel, in turns of four, so that a wide vector holds both channels. */
struct interleaved {
	float at[GROUP / QUAD][2][QUAD];
};

/* What a unit value adds to the next GROUP outputs, and to the states after them. */
struct filter_effect {
	struct interleaved output, state;
};

struct filter {
	ALIGNED struct filter_effect of_input[GROUP];
	struct filter_effect of_state[2 * FILTER_MAX_SECTIONS];
	uint32_t n_sections;
	struct section section[FILTER_MAX_SECTIONS];
	float pitch_target[2][FILTER_MAX_SECTIONS]; /* tan(pi f / rate) */
	struct ramp pitch[2][FILTER_MAX_SECTIONS];
	bool is_settled; /* no frequency glides, and the effects are worked out */
};

/* The memory of two channels. All zeros is silence. */
struct filter_state {
	struct interleaved now, next;
};

static inline void filter_state_advance(struct filter_state *state)
{
	state->now = state->next;
}

void filter_append(struct filter *filter, struct section section) PER_ISA(filter_append);
void filter_tune_each(struct filter *filter, uint32_t section, const float hz[2], float rate)
	PER_ISA(filter_tune_each);
void filter_advance(struct filter *filter, struct smoothing smoothing) PER_ISA(filter_advance);

static inline void filter_tune(struct filter *filter, uint32_t section, float hz, float rate)
{
	filter_tune_each(filter, section, (const float[]){ hz, hz }, rate);
}

/* Filters a tick of one or two channels, in place. */
void filter_render(const struct filter *filter, struct filter_state *state, float (*audio)[TICK],
                   size_t channels) PER_ISA(filter_render);

/* The same for any number of channels, with a state for each two. */
static inline void filter_render_all(const struct filter *filter, struct filter_state *states,
                                     float (*audio)[TICK], size_t channels)
{
	for (size_t c = 0; c < channels; c += 2)
		filter_render(filter, &states[c / 2], audio + c, channels - c > 1 ? 2 : 1);
}
