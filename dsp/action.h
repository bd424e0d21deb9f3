/* SPDX-License-Identifier: MIT */
/* The action envelope: events make it swell, and then it fades at a constant rate. */
#pragma once

#include "dsp/stage.h"

struct action {
	/* In double, since a slow fade moves by less than a float's step in a tick. */
	double level, peak, rise_per_tick;
	bool counting; /* false until the instance has seen its first trigger value */
	uint16_t count;
};

/* Keeps the count: PulseAudio resets the plugin with every change, a trigger's too. */
void action_stop(struct action *action) PER_ISA(action_stop);

/* Returns the scale for bass, room and chorus. */
float action_advance(struct action *action, const float *value, float rate, bool first_tick)
	PER_ISA(action_advance);

/* Whether the next tick with these values will have a scale above 0. */
bool action_is_up(const struct action *action, const float *value) PER_ISA(action_is_up);
