/* SPDX-License-Identifier: MIT */
/* The mean spectrum of a stream's front pair, by Welch's method. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct spectrum;

struct spectrum *spectrum_new(uint32_t rate);
void spectrum_free(struct spectrum *spectrum);

/* `samples` are interleaved. */
void spectrum_add(struct spectrum *spectrum, const float *samples, size_t channels, size_t frames);

/* Takes in the last frames. Call it once, before spectrum_level(). */
void spectrum_finish(struct spectrum *spectrum);

/* The level in the semitone around `hz`, in dB from a full-scale sine. Pink noise is flat. */
double spectrum_level(const struct spectrum *spectrum, double hz);
