/* SPDX-License-Identifier: MIT */
#pragma once

#include "dsp/base/delay.h"
#include "dsp/base/filter.h"
#include "dsp/stage.h"

struct chorus {
	struct filter high_pass;
	struct filter_state high_pass_state;
	struct delay mid;
	uint32_t centre[2]; /* of each voice, in frames */
	struct pace swing_pace;
	bool awake;

	struct ramp send, amount;
	struct ramp swing; /* in frames */
	struct ramp speed; /* in turns a tick */
	uint32_t phase;    /* at the tick's start; a whole turn wraps */
	float sine, cosine, radians_per_tick;
};

void chorus_init(struct chorus *chorus, float rate, struct pool *pool) PER_ISA(chorus_init);
void chorus_stop(struct chorus *chorus) PER_ISA(chorus_stop);
void chorus_advance(struct chorus *chorus, const struct controls *controls) PER_ISA(chorus_advance);
void chorus_render(struct chorus *chorus, const struct controls *controls, struct stereo *audio)
	PER_ISA(chorus_render);
