/* SPDX-License-Identifier: MIT */
/*
 * The rows of the two equalisers as bands, for the stages and for programs that set or draw them.
 */
#pragma once

#include <stddef.h>

#include "dsp/biquad.h"
#include "dsp/params.h"

/* Enough for 32 on the left and 32 others on the right. */
#define EQ_BANDS 64

/* A layer is named by its first row. */
enum eq_layer {
	EQ_OF_PRESET = VELOUR_EQ_PREAMP,
	EQ_OF_DEVICE = VELOUR_CORRECTION_PREAMP,
};

/* A layer's rows, from its first. */
enum {
	EQ_ROW_PREAMP,
	EQ_ROW_LEFT_GAIN,
	EQ_ROW_RIGHT_GAIN,
	EQ_ROW_FIRST_BAND,
};

/* A band's rows, from its first. */
enum {
	EQ_ROW_TYPE,
	EQ_ROW_FREQUENCY,
	EQ_ROW_GAIN,
	EQ_ROW_Q,
	EQ_ROW_CHANNEL,
	EQ_ROWS_PER_BAND
};

#define EQ_ROWS (EQ_ROW_FIRST_BAND + EQ_BANDS * EQ_ROWS_PER_BAND)

/* Left and right are the front pair. Any other channel gets only what is meant for all. */
enum eq_channel {
	EQ_BOTH,
	EQ_LEFT,
	EQ_RIGHT,
};

struct eq_band {
	struct biquad_spec spec;
	enum eq_channel channel;
};

struct equaliser {
	float gain_db[3]; /* by channel: the preamp, and what the left and the right add to it */
	size_t n_bands;
	struct eq_band band[EQ_BANDS + 1]; /* the last is for treble.gain */
};

/* The first row of a band, counted from 0. */
static inline size_t eq_band_row(enum eq_layer layer, size_t band)
{
	return (size_t)layer + EQ_ROW_FIRST_BAND + band * EQ_ROWS_PER_BAND;
}

static inline bool eq_band_is_on(const struct eq_band *band, enum eq_channel channel)
{
	return band->channel == EQ_BOTH || band->channel == channel;
}

static inline float equaliser_gain_db(const struct equaliser *eq, enum eq_channel channel)
{
	return eq->gain_db[EQ_BOTH] + (channel == EQ_BOTH ? 0 : eq->gain_db[channel]);
}

static inline bool equaliser_is_empty(const struct equaliser *eq)
{
	return eq->n_bands == 0 && equaliser_gain_db(eq, EQ_LEFT) == 0 &&
	       equaliser_gain_db(eq, EQ_RIGHT) == 0;
}

/*
 * What a layer does to the sound: no band that is neutral, nothing that eq.enabled has switched
 * off, and treble.gain as a shelf. A value may be NAN, for its default.
 */
void equaliser_read(struct equaliser *eq, enum eq_layer layer, const float values[VELOUR_N_PARAMS]);

/* Whether that would be nothing, for values that are clamped. */
bool equaliser_is_flat(enum eq_layer layer, const float values[VELOUR_N_PARAMS]);

/* Sets every row of a layer, from at most EQ_BANDS bands. */
void equaliser_write(const struct equaliser *eq, enum eq_layer layer,
                     float values[VELOUR_N_PARAMS]);

/* The response of one channel in dB, at each of `count` frequencies. */
void equaliser_response(const struct equaliser *eq, enum eq_channel channel, double rate,
                        const double *hz, double *db, size_t count);
