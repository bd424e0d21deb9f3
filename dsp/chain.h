/* SPDX-License-Identifier: MIT */
/* The stages one tick at a time, with the bypass around them, and their sleep in silence. */
#pragma once

#include "dsp/action.h"
#include "dsp/asset.h"
#include "dsp/rise.h"
#include "dsp/slots.h"
#include "dsp/transition.h"

struct chain {
	struct velour_layout layout;
	struct smoothing smoothing;
	uint32_t ticks_to_sleep;

	struct tick tick;
	bool first_tick;
	bool wanted; /* the controls ask for some effect */
	float ceiling_target;
	struct ramp wet;        /* crossfades from the input, at 0, to the stages' output */
	uint32_t filling_ticks; /* until it may start, as when the stages' delays hold sound */
	bool is_entering;       /* the crossfade also waits for the stages to make their cuts */
	/* Each side of that crossfade has a gain, which is 1 unless something turns it down. */
	struct ramp dry_gain, wet_gain;
	float dry_db, wet_db;
	struct transition transition;
	struct rise rise;
	bool is_changing; /* one of those four is on its way; otherwise a tick leaves them alone */

	/* Asleep, the stages are stopped, and neither advance nor render until there is sound. */
	bool awake, quiet;
	uint32_t quiet_ticks;
	uint32_t slept_ticks;

	struct action action;
	struct asset_swap assets[VELOUR_ASSET_SLOTS];
	struct slots slots;
};

/* For `states`, see slots_init(). */
void chain_init(struct chain *chain, uint32_t rate, const struct velour_layout *layout,
                char *states, struct pool *pool) PER_ISA(chain_init);
void chain_reset(struct chain *chain) PER_ISA(chain_reset);

/* These values, with the chain's newest assets and its action envelope. */
struct controls chain_controls(const struct chain *chain, const float *value)
	PER_ISA(chain_controls);

/* `value` is NULL when neither a value nor an asset has changed since the last tick. */
void chain_advance(struct chain *chain, const float *value) PER_ISA(chain_advance);

/* In true bypass the caller plays the input itself, times `dry_gain`, and doesn't render. */
static inline bool chain_is_bypassed(const struct chain *chain)
{
	return !chain->wanted && ramp_rests_at(&chain->wet, 0);
}

/* Makes `in` and `side` safe, in place. `side` may be NULL. */
void chain_render(struct chain *chain, struct frames *in, struct stereo *side, struct frames *out)
	PER_ISA(chain_render);
