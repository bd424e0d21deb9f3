/* SPDX-License-Identifier: MIT */
/*
 * What the chain tells its stages about a tick. Every stage has the same four functions:
 *
 *   init     sizes it for a rate (see base/pool.h)
 *   stop     silences it at once; it wakes by itself when the controls ask for it
 *   advance  see base/tick.h
 *   render   likewise; works in place
 */
#pragma once

#include "dsp/base/ramp.h"
#include "dsp/params.h"

struct controls {
	float rate;
	uint32_t frame; /* of the tick's start; it wraps */
	float value[VELOUR_N_PARAMS];
	float action; /* scales bass, room and chorus: 1 unless they wait for actions */
	bool changed; /* whether `value` or `action` differ from what the stages last saw */
	/* A jump when sound starts after silence, since there is nothing to fade from. */
	struct pace pace;
	struct ramp ceiling;
	struct ramp lookahead; /* crossfades from the undelayed signal, at 0, to the delayed one */
};

static inline bool is_on(const float *value, enum velour_param id)
{
	return value[id] != 0;
}

static inline float fraction(const float *value, enum velour_param id)
{
	return value[id] / 100;
}

/* An effect's amount, or 0 while it is switched off. */
static inline float amount_of(const float *value, enum velour_param toggle,
                              enum velour_param amount)
{
	return is_on(value, toggle) ? value[amount] : 0;
}
