/* SPDX-License-Identifier: MIT */
/* The stages in their order, one tick at a time, with the bypass around them. */
#pragma once

#include "dsp/action.h"
#include "dsp/bass.h"
#include "dsp/chorus.h"
#include "dsp/engine.h"
#include "dsp/limiter.h"
#include "dsp/room.h"
#include "dsp/suppress/suppressor.h"

/* One tick of all channels. The first two are the stereo pair. */
union frames {
	struct stereo front;
	float ch[VELOUR_MAX_CHANNELS][TICK];
};

struct chain {
	uint32_t n_channels, latency;
	struct pace pace;
	uint32_t ticks_to_fill, ticks_to_sleep;

	struct controls controls;
	bool first_tick;
	bool wanted; /* the controls ask for some effect */
	float input_gain_target, ceiling_target;
	struct ramp input_gain;
	struct ramp wet;        /* crossfades from the input, at 0, to the stages' output */
	uint32_t filling_ticks; /* until the look-ahead delay holds sound */

	/* Asleep, the stages are stopped, and neither advance nor render until there is sound. */
	bool awake, quiet;
	uint32_t quiet_ticks;
	uint32_t slept_ticks;

	struct action action;
	struct suppressor suppressor;
	struct bass bass;
	struct room room;
	struct chorus chorus;
	struct limiter limiter;
	struct delay others[VELOUR_MAX_CHANNELS - 2];

	float least_limiter_gain, least_bass_share; /* since they were last read */
};

/* The delay in frames while an effect is at work with the look-ahead on: 2 ms at most. */
static inline uint32_t chain_latency_at(uint32_t rate)
{
	return rate / 500;
}

/* Whether these values leave anything to do. */
bool chain_is_wanted(const float *value, bool action_is_up) PER_ISA(chain_is_wanted);

void chain_init(struct chain *chain, uint32_t rate, uint32_t n_channels, struct pool *pool)
	PER_ISA(chain_init);
void chain_reset(struct chain *chain) PER_ISA(chain_reset);

/* `value` is NULL when nothing has changed since the last tick. */
void chain_advance(struct chain *chain, const float *value) PER_ISA(chain_advance);

/* In true bypass the caller plays the input itself, and doesn't render. */
static inline bool chain_is_bypassed(const struct chain *chain)
{
	return !chain->wanted && ramp_rests_at(&chain->wet, 0);
}

/* Makes `in` and `side` safe, in place. `side` may be NULL. */
void chain_render(struct chain *chain, union frames *in, struct stereo *side, union frames *out)
	PER_ISA(chain_render);
