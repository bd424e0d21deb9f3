/* SPDX-License-Identifier: MIT */
/* Which speaker each channel of a file is for. */
#pragma once

#include <libavutil/channel_layout.h>

#include "dsp/layout.h"

#define MAX_USUAL_CHANNELS 8

/*
 * The speakers that Ogg and FLAC give this many channels, in WAV's order. Past MAX_USUAL_CHANNELS
 * they have no names. The layout needs no freeing.
 */
AVChannelLayout channels_usual(size_t channels);

/* The roles of the first VELOUR_MAX_CHANNELS, by their names or else as usual. */
struct velour_layout channels_roles(const AVChannelLayout *layout);
