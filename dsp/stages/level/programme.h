/* SPDX-License-Identifier: MIT */
/*
 * The loudness of the programme that is playing: the mean power since the last change of programme.
 * It stands still within a song, and yet is right a few seconds into the next one.
 */
#pragma once

#include "dsp/base/isa.h"

struct mean {
	float power, seconds;
};

/* All zeros knows nothing yet. */
struct programme {
	struct mean whole;
	/* Of the stretch up to now in which the sound has stayed over, or under, the whole's. */
	struct mean louder, quieter;
};

/* Takes a block that is no pause, and the momentary power at its end. */
void programme_add(struct programme *programme, struct mean block, float momentary)
	PER_ISA(programme_add);
