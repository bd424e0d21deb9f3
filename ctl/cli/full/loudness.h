/* SPDX-License-Identifier: MIT */
/* How loud some settings would make the sound, from an engine that no one hears. */
#pragma once

#include <ebur128.h>

#include "dsp/engine.h"

#define LOUDNESS_BLOCK 2048

struct loudness {
	struct velour *engine;
	ebur128_state *meter;
	uint32_t channels;
	float *planes, *frames;
};

/* False without memory. loudness_free() is due either way. */
bool loudness_init(struct loudness *loudness, uint32_t rate, const struct velour_layout *layout,
                   const struct sound *sound);
void loudness_free(struct loudness *loudness);

/* Takes up to LOUDNESS_BLOCK interleaved frames of what goes into Velour. */
void loudness_add(struct loudness *loudness, const float *frames, uint32_t count);
/* In LUFS, over the last three seconds. */
double loudness_read(const struct loudness *loudness);
