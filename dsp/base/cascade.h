/* SPDX-License-Identifier: MIT */
/*
 * Second-order sections in series, in double precision, for one or two channels. Anything about
 * them may change at any time, and the sound moves to the new response without a click.
 *
 *   in -+-> the sections as they were ------------> crossfade -> out
 *       +-> fade in -> the sections as they are now ----^
 *
 * Coefficients that glide would sweep a ringing section's note across the spectrum. Two fixed
 * filters cannot, whatever their types, and they run at full speed.
 */
#pragma once

#include "dsp/base/ramp.h"
#include "dsp/biquad.h"

#define CASCADE_MAX_SECTIONS 65

/* What the cascade is to do. All zeros is nothing. */
struct cascade_design {
	struct cascade_channel {
		float gain_db;
		uint32_t count;
		struct biquad_spec spec[CASCADE_MAX_SECTIONS];
	} ch[2];
};

/* One more, since sections run two at a time. */
#define CASCADE_SLOTS (CASCADE_MAX_SECTIONS + 1)

/* A design at work. The last index of each array is the channel. */
struct cascade_filter {
	struct cascade_design design;
	uint32_t count;
	double in_gain[2], out_gain[2];
	ALIGNED double coef[CASCADE_SLOTS][4][2];
	double state[2][CASCADE_SLOTS][2][2]; /* before and after the tick */
	uint32_t before;                      /* which of the two that is */
};

/* It starts as zeros. */
struct cascade {
	struct cascade_design target;
	bool retargeted;
	enum {
		CASCADE_CLEARED,
		CASCADE_STEADY,
		CASCADE_WARMING, /* the other filter's input fades in, and it is not heard yet */
		CASCADE_FADING,
	} phase;
	uint32_t heard, restarts;
	struct ramp fade;
	struct cascade_filter filter[2];
};

/* Leaves out a section that is neutral. */
static inline void cascade_append(struct cascade_channel *channel, struct biquad_spec spec)
{
	if (!biquad_is_neutral(spec))
		channel->spec[channel->count++] = spec;
}

/* A design that comes while the sound is still moving to the last one waits its turn. */
void cascade_set(struct cascade *cascade, const struct cascade_design *design) PER_ISA(cascade_set);

/* Silences it. The design stays. */
static inline void cascade_clear(struct cascade *cascade)
{
	cascade->phase = CASCADE_CLEARED;
}

static inline bool cascade_is_moving(const struct cascade *cascade)
{
	return cascade->phase != CASCADE_STEADY || cascade->retargeted;
}

/* Returns false once it would leave the sound alone. */
bool cascade_advance(struct cascade *cascade, float rate, struct smoothing smoothing)
	PER_ISA(cascade_advance);

/* One tick of one or two channels, in place. */
void cascade_render(struct cascade *cascade, float (*ch)[TICK], uint32_t channels)
	PER_ISA(cascade_render);
