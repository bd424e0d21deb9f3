/* SPDX-License-Identifier: MIT */
#include "dsp/layout.h"

#include <errno.h>
#include <stddef.h>
#include <strings.h>

#include "base/array.h"

#define MAX_SPELLINGS 10

static const char *const spellings[VELOUR_N_POSITIONS][MAX_SPELLINGS] = {
	[VELOUR_POSITION_FL] = { "FL", "front-left" },
	[VELOUR_POSITION_FR] = { "FR", "front-right" },
	[VELOUR_POSITION_FC] = { "FC", "front-center" },
	[VELOUR_POSITION_LFE] = { "LFE", "LFE2", "LLFE", "RLFE" },
	[VELOUR_POSITION_RL] = { "RL", "BL", "rear-left" },
	[VELOUR_POSITION_RR] = { "RR", "BR", "rear-right" },
	[VELOUR_POSITION_SL] = { "SL", "side-left" },
	[VELOUR_POSITION_SR] = { "SR", "side-right" },
	[VELOUR_POSITION_FLC] = { "FLC", "front-left-of-center" },
	[VELOUR_POSITION_FRC] = { "FRC", "front-right-of-center" },
	[VELOUR_POSITION_TFL] = { "TFL", "top-front-left" },
	[VELOUR_POSITION_TFR] = { "TFR", "top-front-right" },
	[VELOUR_POSITION_TRL] = { "TRL", "TBL", "top-rear-left" },
	[VELOUR_POSITION_TRR] = { "TRR", "TBR", "top-rear-right" },
	[VELOUR_POSITION_SINGLE] = { "MONO", "RC", "BC", "TC", "TFC", "TRC", "rear-center",
	                             "top-center", "top-front-center", "top-rear-center" },
};

/* Each one's right is the next position. */
static const enum velour_position lefts[] = {
	VELOUR_POSITION_FL,  VELOUR_POSITION_RL,  VELOUR_POSITION_SL,
	VELOUR_POSITION_FLC, VELOUR_POSITION_TFL, VELOUR_POSITION_TRL,
};

enum velour_position velour_position_of(const char *name)
{
	for (enum velour_position position = 0; position < VELOUR_N_POSITIONS; position++)
		for (size_t i = 0; i < MAX_SPELLINGS && spellings[position][i]; i++)
			if (strcasecmp(spellings[position][i], name) == 0)
				return position;
	return VELOUR_POSITION_UNKNOWN;
}

/* Hands out the lanes in their order. */
struct builder {
	struct velour_layout *layout;
	const enum velour_position *positions;
	bool placed[VELOUR_MAX_CHANNELS];
	uint8_t next_lane;
};

/* The first channel at this position that has no lane yet and is not `except`, or -1. */
static int find(const struct builder *b, enum velour_position position, int except)
{
	for (int c = 0; c < (int)b->layout->channels; c++)
		if (!b->placed[c] && b->positions[c] == position && c != except)
			return c;
	return -1;
}

static void place(struct builder *b, int channel)
{
	b->placed[channel] = true;
	b->layout->lane[channel] = b->next_lane++;
}

static void place_pairs(struct builder *b, enum velour_position left, enum velour_position right)
{
	for (int l, r; (l = find(b, left, -1)) >= 0 && (r = find(b, right, l)) >= 0;) {
		place(b, l);
		place(b, r);
		b->layout->pairs++;
	}
}

int velour_layout_init(struct velour_layout *layout, const enum velour_position *positions,
                       uint32_t channels)
{
	struct builder b = { .layout = layout, .positions = positions };

	if (channels < 1 || channels > VELOUR_MAX_CHANNELS)
		return -EINVAL;
	*layout = (struct velour_layout){ .channels = channels };
	for (size_t i = 0; i < N_ITEMS(lefts); i++)
		place_pairs(&b, lefts[i], lefts[i] + 1);
	place_pairs(&b, VELOUR_POSITION_UNKNOWN, VELOUR_POSITION_UNKNOWN);

	int centre = find(&b, VELOUR_POSITION_FC, -1);

	layout->has_centre = centre >= 0 && channels > 1;
	if (centre >= 0)
		place(&b, centre);
	for (int c = 0; c < (int)channels; c++)
		if (!b.placed[c] && positions[c] != VELOUR_POSITION_LFE)
			place(&b, c);

	/* On a device with nothing but LFE, that is the music. */
	layout->main_channels = b.next_lane > 0 ? b.next_lane : channels;
	for (int c = 0; c < (int)channels; c++)
		if (!b.placed[c])
			place(&b, c);
	return 0;
}

int velour_layout_parse(struct velour_layout *layout, const char *const *names, uint32_t channels)
{
	enum velour_position positions[VELOUR_MAX_CHANNELS] = { 0 };

	for (uint32_t c = 0; c < channels && c < VELOUR_MAX_CHANNELS; c++)
		positions[c] = velour_position_of(names[c]);
	return velour_layout_init(layout, positions, channels);
}
