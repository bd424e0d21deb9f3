/* SPDX-License-Identifier: MIT */
/*
 * The loudness of the programme that is playing: the mean power since the last change of programme.
 * It stands still within a song, and yet is right a few seconds into the next one.
 *
 * - Louder sound is a new programme after 0.5 to 3 s, quieter speech after 1 to 2 s, and other
 *   quieter sound after 6 s, so that a soft bar is left alone.
 * - An interruption, such as a notification, is taken back out when it ends.
 * - The noise in a pause is no programme.
 */
#pragma once

#include "dsp/stages/level/recent.h"

/* One block of the input, or a digital silence of any length. Powers are K-weighted. */
struct block {
	float power, seconds;
	float momentary; /* of the 400 ms that end with it */
	float gate;      /* under this power it is a pause */
};

/* All zeros knows nothing yet. */
struct programme {
	struct mean whole;
	/* Of the stretch up to now in which the sound has stayed over, or under, the whole's. */
	struct mean louder, quieter;
	float under_seconds;        /* since the momentary power last reached the whole's */
	float quiet_speech_seconds; /* of those */

	struct recent recent;
	float pause_seconds; /* up to now */
	float floor;         /* the least power between words */
	float gap_floor;     /* the least power since the last word, or 0 */

	struct mean former; /* the whole when it was interrupted, until it is back */
	float former_age_seconds;
	bool interrupted;     /* by something that may yet be short */
	float unrest_seconds; /* spent on interruptions of late */

	/* For this long the gain should rise fast, since speech or the former whole is waiting. */
	float urgent_seconds;
};

/* Returns whether the block is sound of the programme, and not a pause or the noise in one. */
bool programme_add(struct programme *self, struct block block) PER_ISA(programme_add);
