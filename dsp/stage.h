/* SPDX-License-Identifier: MIT */
/* The contract between the chain and a stage. base/tick.h has the rules for advance and render. */
#pragma once

#include "dsp/base/pool.h"
#include "dsp/base/ramp.h"
#include "dsp/engine.h"

/* Which channels a stage works on. It gets one instance for each bus that this gives. */
enum spread {
	SPREAD_ALL,           /* one bus of every channel, in the order of layout.h */
	SPREAD_GROUPS,        /* each pair, and each other channel by itself, LFE too */
	SPREAD_PAIRS,         /* each pair */
	SPREAD_PAIRS_OR_MONO, /* the same, or the one channel of a mono device */
	SPREAD_FRONT,         /* the front pair, if there is one */
	SPREAD_CENTRE,        /* the centre, if there is one beside other channels */
};

/* What holds for the whole life of an instance. */
struct setup {
	float rate;
	uint32_t channels;
	uint32_t main_channels; /* these come first on its bus, and the rest are LFE */
	uint32_t first_lane;    /* where its bus starts in the layout */
	const struct velour_layout *layout;
};

/* One tick of an instance's channels, which it changes in place. A pair is left, then right. */
struct bus {
	float (*ch)[TICK];
	uint32_t channels;
	const struct stereo *side; /* NULL without a sidechain input */
};

/* All that decides whether a stage has work, and its delay. */
struct controls {
	const float *value; /* clamped */
	bool action_is_up;  /* false while the effects that follow actions wait for one */
	bool has_asset[VELOUR_ASSET_SLOTS];
};

/* What `prepare` made of an asset's clips. NULL is none. */
struct asset_view {
	void *present;
	void *replaced;          /* to be used only while `fade` is not at rest at 1 */
	const struct ramp *fade; /* from the replaced one, at 0, to the present one */
};

struct tick {
	float rate;
	uint32_t frame; /* of the tick's start; it wraps */
	float value[VELOUR_N_PARAMS];
	struct asset_view asset[VELOUR_ASSET_SLOTS];
	/* In advance: the stage's own rows or assets have changed, or it has been cleared. */
	bool changed;
	const float *known_resonances; /* the height of each of the suppressor's cells, or NULL */
	float action;                  /* the action envelope: 1 unless effects wait for actions */
	/* In the first advance after digital silence, how long the stages were stopped; else 0. */
	float slept_seconds;
	/* None when sound starts after silence, since there is nothing to fade from. */
	struct smoothing smoothing;
	struct ramp ceiling;
	struct ramp lookahead; /* crossfades from the undelayed signal, at 0, to the delayed one */
};

enum depth {
	CLEAR_AUDIO, /* for a pause: what the stage has learnt about the music stays */
	CLEAR_ALL,   /* as new */
};

/* While any stage is wanted, the chain runs. A stage with nothing to do fades out by itself. */
struct stage_type {
	size_t size; /* of an instance's state, which starts as zeros */
	enum spread spread;
	bool (*wanted)(const struct controls *controls);
	/* Silences it at once. An advance comes before the next render. */
	void (*clear)(void *state, enum depth depth);
	/*
	 * Returns false once it would leave the bus alone. It then neither renders nor advances
	 * until its rows, its assets or the action envelope change, and so costs nothing.
	 */
	bool (*advance)(void *state, const struct tick *tick);
	void (*render)(void *state, const struct tick *tick, const struct bus *bus);

	/* The rest may be NULL. */

	/* Runs twice, as base/pool.h explains. */
	void (*init)(void *state, const struct setup *setup, struct pool *pool);
	/* In frames. A stage with a delay must spread over every channel, to keep them in step. */
	uint32_t (*latency)(uint32_t rate, const struct controls *controls);
	/* Whether sound may still come out after a silent gap, so that it must not be stopped. */
	bool (*has_tail)(const void *state);
	/* Whether it is still on its way to its rows, for a stage whose time for that varies. */
	bool (*is_moving)(const void *state);
	/* `meters` starts as zeros. With several instances, each raises it to its own reading. */
	void (*read_meters)(void *state, float *meters);
	/*
	 * Builds an asset in `pool`, off the audio thread, for a bus of all channels. Like init, it
	 * runs twice. The stage gets the result in `tick->asset`.
	 */
	void *(*prepare)(enum velour_asset_id id, const struct setup *setup,
	                 const struct velour_clip *clip, struct pool *pool);
	/* How long what `prepare` made has to run unheard before the crossfade to it starts. */
	uint32_t (*warm_up_ticks)(const void *prepared);
};

#define DEFINE_STAGE(name) const struct stage_type name##_stage

#define STAGE(name) extern DEFINE_STAGE(name) PER_ISA(name##_stage);
#include "dsp/table.h"

INLINE float bus_peak(const struct bus *bus)
{
	vec peak[2] = { 0 };

	for (size_t c = 0; c < bus->channels; c++) {
		UNROLL
		for_each_vec(i)
			peak[i / LANES % 2] = vmax(peak[i / LANES % 2], vabs(load(bus->ch[c] + i)));
	}
	return largest_lane(vmax(peak[0], peak[1]));
}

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

/* For a meter: the least gain since the last reading, as dB of reduction. Starts the next. */
static inline float take_reduction_db(float *least_gain)
{
	float db = -20 * log10f(larger(*least_gain, 1e-6f));

	*least_gain = 1;
	return larger(db, 0);
}
