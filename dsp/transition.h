/* SPDX-License-Identifier: MIT */
/*
 * The order in which the stages get a change, so that it is never louder than both of its sides.
 *
 * Each stage fades by itself, at a speed of its own. Two gains that cancel would therefore add up
 * for a moment, if the one that rises were the quicker. So a change takes up to three turns:
 *
 *   fall     the parts whose gain only falls, and all that leaves the level alone
 *   reshape  the parts whose gain falls for some sounds and rises for others, and the assets
 *   rise     the parts whose gain only rises
 *
 * One part that reshapes stays between its two sides. With several, the output is ducked meanwhile
 * by as much as they could add up to.
 */
#pragma once

#include <stdint.h>

#include "dsp/swing.h"

/*
 * A host may run a block when it has written only some of the ports, so nothing rises until the
 * rest can have come. This is longer than PipeWire's longest usual block.
 */
#define GATHER_SECONDS 0.05f

enum turn {
	TURN_FALL,
	TURN_RESHAPE,
	TURN_RISE,
	TURN_NEVER,
};

struct transition {
	float target[VELOUR_N_PARAMS];
	uint8_t turn_of_row[VELOUR_N_PARAMS];
	enum turn turn;    /* the last that has been taken */
	bool is_pending;   /* some turn is still to come */
	bool holds_assets; /* theirs is */
	bool is_settling;  /* a fall or a reshaping may still be on its way */
	float wait_seconds, reshape_seconds;
	float duck_db;
};

/* For a new `target`, or newly offered assets. A change may come in the middle of another. */
void transition_plan(struct transition *self, const struct change_of_values *change);
/* Lets all of the target through at once, or none of it. */
void transition_skip(struct transition *self);
void transition_hold(struct transition *self);
/* Whether the change would raise some gain on all of the sound, or change a shape. */
bool transition_lifts(const struct change_of_values *change);
/*
 * For stages that start from no effect at all while sound plays. Returns whether they could be too
 * loud at first, and then stays under way until they have made their cuts.
 */
bool transition_enter(struct transition *self, float rate, bool bypass_is_quieter, bool has_assets);

/* Returns whether another turn has come. */
bool transition_advance(struct transition *self, float seconds, bool stages_move);
/* What the stages are to have in place of `present`. */
void transition_values(const struct transition *self, const float present[VELOUR_N_PARAMS],
                       float values[VELOUR_N_PARAMS]);

static inline bool transition_is_under_way(const struct transition *self)
{
	return self->is_pending || self->is_settling;
}
