/* SPDX-License-Identifier: MIT */
/* The action envelope: events make it swell, and then it fades at a constant rate. */
#pragma once

#include "dsp/stage.h"

struct action {
	/* In double, since a slow fade moves by less than a float's step in a tick. */
	double level, peak, rise_per_tick;
	bool counting; /* false until the instance has seen its first trigger value */
	uint16_t count;
	bool was_reset;
};

/*
 * PulseAudio resets the plugin with every change, a trigger's too. So the count is kept, and the
 * envelope only ends if no action comes with the reset.
 */
static inline void action_reset(struct action *action)
{
	action->was_reset = true;
}

/* Takes the counts up to `count` as seen, so that they fire nothing, and ends the envelope. */
static inline void action_skip_to(struct action *action, uint16_t count)
{
	*action =
		(struct action){ .counting = true, .count = count, .was_reset = action->was_reset };
}

/* Returns the scale for bass, room and chorus. */
float action_advance(struct action *action, const float *value, float rate) PER_ISA(action_advance);

/* Whether the next tick with these values will have a scale above 0. */
bool action_is_up(const struct action *action, const float *value) PER_ISA(action_is_up);
