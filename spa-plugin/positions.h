/* SPDX-License-Identifier: MIT */
/* The channels that an audio.position argument names. */
#pragma once

#include "dsp/layout.h"

struct positions {
	struct velour_layout layout;
	uint32_t id[VELOUR_MAX_CHANNELS]; /* enum spa_audio_channel */
	const char *name[VELOUR_MAX_CHANNELS];
};

#define POSITIONS_RULE "needs 1 to 32 channel names, such as [ FL FR ]"

/*
 * PipeWire's converter keeps one channel for each known position, so it drops repeated ones, and
 * unknown ones beside known ones.
 */
bool positions_are_ambiguous(const struct positions *positions);

/* Reads "[ FL FR ]" or "FL,FR". NULL means stereo. -EINVAL if it breaks POSITIONS_RULE. */
int positions_parse(struct positions *positions, const char *text);
