/* SPDX-License-Identifier: MIT */
/* The channels that an audio.position argument names. */
#pragma once

#include "dsp/engine.h"

struct layout {
	uint32_t channels;
	uint32_t position[VELOUR_MAX_CHANNELS]; /* enum spa_audio_channel */
	const char *name[VELOUR_MAX_CHANNELS];
	/* Each channel's place in the engine: FL and FR first, wherever they stand. */
	uint32_t lane[VELOUR_MAX_CHANNELS];
};

#define LAYOUT_RULE "needs 1 to 8 different channel names, such as [ FL FR ]"

/* Reads "[ FL FR ]" or "FL,FR". NULL means stereo. -EINVAL if it breaks LAYOUT_RULE. */
int layout_parse(struct layout *layout, const char *text);
