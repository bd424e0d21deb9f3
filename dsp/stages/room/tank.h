/* SPDX-License-Identifier: MIT */
/* The reverberator of the room stage, for two channels. */
#pragma once

#include "dsp/base/delay.h"
#include "dsp/base/ramp.h"

#define TANK_COMBS 8
#define TANK_DIFFUSERS 4

/* All that the size decides. Lags are in frames. */
struct tank_shape {
	float size;
	uint32_t predelay, comb[2][TANK_COMBS], diffuser[2][TANK_DIFFUSERS];
	float input_gain, diffusion;
	float feedback[2]; /* of a comb's tap, and of the one that damps it */
};

struct tank {
	float rate;
	uint32_t damping_lag;
	struct delay predelay[2], comb[2][TANK_COMBS], diffuser[2][TANK_DIFFUSERS];
	struct tank_shape shape, old_shape;
	struct ramp fade; /* from the old shape, at 0, to the present one */
};

void tank_init(struct tank *tank, float rate, struct pool *pool) PER_ISA(tank_init);
void tank_clear(struct tank *tank) PER_ISA(tank_clear);

/* `size` is from 0 to 1. */
void tank_advance(struct tank *tank, float size, struct smoothing smoothing) PER_ISA(tank_advance);

/* Replaces the audio with its reverberation, which has about the same power at every size. */
void tank_render(const struct tank *tank, uint32_t frame, struct stereo *audio)
	PER_ISA(tank_render);
