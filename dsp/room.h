/* SPDX-License-Identifier: MIT */
#pragma once

#include "dsp/base/filter.h"
#include "dsp/base/hold.h"
#include "dsp/stage.h"
#include "dsp/tank.h"

struct room {
	struct filter tone[2]; /* of the return's Mid and Side */
	struct filter_state tone_state[2];
	struct tank tank;
	bool awake;
	struct ramp send, mix;

	struct hold hold;
	float duck_step, recover_step;
	float tick_peak, level[2];
	struct curve return_gain;
};

void room_init(struct room *room, float rate, struct pool *pool) PER_ISA(room_init);
void room_stop(struct room *room) PER_ISA(room_stop);
void room_advance(struct room *room, const struct controls *controls) PER_ISA(room_advance);
void room_render(struct room *room, const struct controls *controls, struct stereo *audio)
	PER_ISA(room_render);
