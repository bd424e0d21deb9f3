/* SPDX-License-Identifier: MIT */
/* Test signals of any layout. Their memory lasts until audio_free_all(). */
#pragma once

#include "tests/unit/dsp/rig.h"

struct channels {
	uint32_t count;
	const char *name[VELOUR_MAX_CHANNELS];
	/* Both sides of each are the same samples, so that the stereo measurements apply. */
	struct audio ch[VELOUR_MAX_CHANNELS];
};

/* Silence. `names` is like "FL FR FC", and their text lasts until the next call. */
struct channels channels_new(const char *names, uint32_t rate, double seconds);

/* Copies one side of a stereo signal into a channel. */
void channels_set(struct channels *channels, size_t c, struct audio from, size_t side);

/* A busy signal with its own tone in each channel. */
void channels_fill_differently(struct channels *channels);

/* What a new engine makes of them, with its latency left in. */
struct channels channels_play(const struct channels *in, const float *values);
