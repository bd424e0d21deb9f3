/* SPDX-License-Identifier: MIT */
/* What settings do to the level of the midrange, which is what a user sets the volume by. */
#pragma once

#include "dsp/params.h"

/*
 * In dB, for pink noise from 500 Hz to 2 kHz, on the louder channel. The leveller and the
 * compressor count as for a programme at -18 LUFS. A value may be NAN, for its default, and a file
 * that can't be read counts as none. It may read files, and is for one thread only.
 */
float sound_midrange_db(const struct sound *sound);
