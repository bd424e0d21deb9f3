/* SPDX-License-Identifier: MIT */
/*
 * The envelope of the last 1.4 s, which tells speech from music and from noise. A voice breaks off
 * and starts again several times a second, while notes ring on and noise is steady.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "dsp/base/isa.h"

#define BLOCK_SECONDS 0.025f
#define RECENT_BLOCKS 56

/* Of a stretch of sound. */
struct mean {
	float power, seconds;
	float breaks; /* dB a second that the level loses in abrupt falls */
};

/* All zeros is empty. */
struct recent {
	float power[RECENT_BLOCKS]; /* the newest first */
};

void recent_add(struct recent *recent, float power) PER_ISA(recent_add);

/* The abrupt fall into the newest block in dB, mostly 0, in sound with a mean power of `mean`. */
float recent_fall_db(const struct recent *recent, float mean) PER_ISA(recent_fall_db);

/*
 * The mean of the last `blocks`, if they have the shape of speech, less power than `most` and
 * `least_breaks` or more. Otherwise it is all zeros.
 */
struct mean recent_speech(const struct recent *recent, size_t blocks, float most,
                          float least_breaks) PER_ISA(recent_speech);

bool recent_is_steady(const struct recent *recent) PER_ISA(recent_is_steady);
