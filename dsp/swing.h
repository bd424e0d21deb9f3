/* SPDX-License-Identifier: MIT */
/* How far a change of values moves the gain of each part of the chain, and how soon. */
#pragma once

#include <stddef.h>

#include "dsp/params.h"

/* Of the new gain over the old one, across all frequencies, channels and levels. */
struct swing {
	float least_db, most_db;
	float seconds; /* until the part has arrived, unless its stage says that it still moves */
};

struct change_of_values {
	const float *from, *to; /* clamped */
	float rate;
	float leveller_db;      /* the gain that it has now */
	float response_seconds; /* in which most of the energy of the present responses has passed
	                         */
	size_t n_assets;        /* that are to be swapped */
	float asset_db[VELOUR_ASSET_SLOTS]; /* each one's energy over that of the one before it */
};

/* Rows that set one gain between them. A later part takes its rows away from an earlier one. */
struct part {
	enum velour_param first_row, end_row;
	struct swing (*swing)(const struct change_of_values *change);
};

#define N_PARTS 15

/* The rows of no part leave the level as it is. */
extern const struct part swing_parts[N_PARTS];

struct swing swing_of_asset(const struct change_of_values *change, size_t index);

/* How long the leveller and the compressor let a rise of this part through; 0 if they are off. */
float swing_overshoot_seconds(const struct change_of_values *change, const struct part *part);
/* How long the room and the responses go on playing what came before a fall of this part. */
float swing_tail_seconds(const struct change_of_values *change, const struct part *part, float db);
