/* SPDX-License-Identifier: MIT */
/* Measurements on signals. None of them shares code with the core. */
#pragma once

#include <stdbool.h>

#include "tests/unit/dsp/audio.h"

double to_db(double amplitude);
double from_db(double db);

double rms(struct audio a, size_t channel);

/* Of both channels; infinite if any sample isn't finite. */
double peak(struct audio a);

/* By 16 times oversampling with 128 taps a phase. */
double true_peak(struct audio a);

double correlation(struct audio a);

/* The amplitude at one frequency. */
double tone(struct audio a, size_t channel, double hz);

/* In dB, at one frequency in the left channel. */
double tone_gain(struct audio in, struct audio out, double hz);

/* Harmonics 2 to 20 of the left channel against the fundamental, in percent. */
double thd(struct audio a, double hz);

/* The first frame with more than `level` in either channel, or the length. */
size_t first_over(struct audio a, double level);

/* The frame with the left channel's largest magnitude. */
size_t loudest_frame(struct audio a);

bool same_bits(struct audio a, struct audio b);
