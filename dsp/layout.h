/* SPDX-License-Identifier: MIT */
/*
 * The one map from channel positions to roles, for every host.
 *
 * The engine's bus holds the channels in lanes: the pairs, the front one first; the centre; other
 * single channels; LFE.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define VELOUR_MAX_CHANNELS 32

struct velour_layout {
	uint32_t channels;
	uint32_t pairs;
	uint32_t main_channels; /* all but LFE; at least 1 */
	bool has_centre;
	uint8_t lane[VELOUR_MAX_CHANNELS]; /* of each of the host's channels */
};

#define VELOUR_STEREO                                                                              \
	((struct velour_layout){ .channels = 2, .pairs = 1, .main_channels = 2, .lane = { 0, 1 } })

static inline bool velour_layout_equal(const struct velour_layout *a, const struct velour_layout *b)
{
	return a->channels == b->channels && a->pairs == b->pairs &&
	       a->main_channels == b->main_channels && a->has_centre == b->has_centre &&
	       memcmp(a->lane, b->lane, a->channels) == 0;
}

/* Plugins carry positions as these numbers, so they are only appended. */
enum velour_position {
	VELOUR_POSITION_UNKNOWN,
	VELOUR_POSITION_FL,
	VELOUR_POSITION_FR,
	VELOUR_POSITION_FC,
	VELOUR_POSITION_LFE,
	VELOUR_POSITION_RL,
	VELOUR_POSITION_RR,
	VELOUR_POSITION_SL,
	VELOUR_POSITION_SR,
	VELOUR_POSITION_FLC,
	VELOUR_POSITION_FRC,
	VELOUR_POSITION_TFL,
	VELOUR_POSITION_TFR,
	VELOUR_POSITION_TRL,
	VELOUR_POSITION_TRR,
	VELOUR_POSITION_SINGLE, /* on the middle line, but not the front centre */
	VELOUR_N_POSITIONS
};

/* Reads PipeWire's and FFmpeg's "FL", or PulseAudio's "front-left". AUX0 and others are unknown. */
enum velour_position velour_position_of(const char *name);

/*
 * Each left pairs with its right. Unknown positions pair up in their order, as on an audio
 * interface, and what is left over is a single channel. -EINVAL unless there are 1 to
 * VELOUR_MAX_CHANNELS.
 */
int velour_layout_init(struct velour_layout *layout, const enum velour_position *positions,
                       uint32_t channels);

/* The same from names. */
int velour_layout_parse(struct velour_layout *layout, const char *const *names, uint32_t channels);
