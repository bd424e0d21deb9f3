/* SPDX-License-Identifier: MIT */
/* The stage table at work: an instance of each stage for each of its buses, and loops over them. */
#pragma once

#include "dsp/stage.h"

enum stage_id {
#define STAGE(name) STAGE_##name,
#include "dsp/table.h"
	N_STAGES
};

/* One tick of all channels, in the order of layout.h. */
struct frames {
	ALIGNED float ch[VELOUR_MAX_CHANNELS][TICK];
};

/* It names its stage by number, since each instruction set has its own table of functions. */
struct slot {
	void *state;
	uint8_t stage, first_lane, channels;
	bool changed; /* since it last advanced */
	bool active;  /* as its last advance said */
	bool faulty;  /* it is silent until the next tick clears it */
};

struct slots {
	struct slot slot[N_STAGES * VELOUR_MAX_CHANNELS];
	uint32_t count, channels;
	/* Those that are active, in order. Most stages are off, and a tick never visits them. */
	struct slot *active[N_STAGES * VELOUR_MAX_CHANNELS];
	uint32_t n_active;
	bool any_changed;
	float action; /* at the last advance */
	uint32_t n_faults;
};

const struct stage_type *stage_of_asset(enum velour_asset_id id) PER_ISA(stage_of_asset);

/* Whether these controls leave anything to do, and the delay in frames if they do. */
bool stages_are_wanted(const struct controls *controls) PER_ISA(stages_are_wanted);
uint32_t stages_latency(uint32_t rate, const struct controls *controls) PER_ISA(stages_latency);

size_t slots_state_bytes(const struct velour_layout *layout) PER_ISA(slots_state_bytes);

/* `states` is that many zeroed bytes, aligned as the pool is. */
void slots_init(struct slots *slots, float rate, const struct velour_layout *layout, char *states,
                struct pool *pool) PER_ISA(slots_init);

/* Marks the stages whose rows differ between two sets of values, or the one that has an asset. */
void slots_mark_rows(struct slots *slots, const float *before, const float *after)
	PER_ISA(slots_mark_rows);
void slots_mark_asset(struct slots *slots, enum velour_asset_id id) PER_ISA(slots_mark_asset);

void slots_clear(struct slots *slots, enum depth depth) PER_ISA(slots_clear);
void slots_advance(struct slots *slots, struct tick *tick) PER_ISA(slots_advance);
/* `out` starts as a copy of `in`. */
void slots_render(struct slots *slots, const struct tick *tick, const struct frames *in,
                  const struct stereo *side, struct frames *out) PER_ISA(slots_render);
bool slots_have_tail(const struct slots *slots) PER_ISA(slots_have_tail);
bool slots_are_moving(const struct slots *slots) PER_ISA(slots_are_moving);
/* The gain that the leveller has now. */
float slots_leveller_db(struct slots *slots) PER_ISA(slots_leveller_db);
void slots_read_meters(struct slots *slots, float *meters) PER_ISA(slots_read_meters);
