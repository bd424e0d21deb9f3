/* SPDX-License-Identifier: MIT */
/* Finds bands that follow a curve. */
#pragma once

#include "dsp/equaliser.h"

#define CURVE_POINTS 321
#define CURVE_LOW_HZ 20.0
#define CURVE_HIGH_HZ 20000.0
/* Files describe filters with no rate. Where one is needed, it is this. */
#define USUAL_RATE 48000.0

/* Decibels at frequencies that are evenly spaced in octaves. */
struct db_curve {
	double db[CURVE_POINTS];
};

double curve_hz(size_t point);

/* The response of one channel of an equaliser, at USUAL_RATE. */
struct db_curve curve_of(const struct equaliser *eq, enum eq_channel channel);

/*
 * Adds a gain and at most `most_bands` bands to a channel, and no more bands than it takes. Returns
 * the largest error in dB, or NAN without memory.
 */
double curve_fit(const struct db_curve *target, size_t most_bands, enum eq_channel channel,
                 struct equaliser *eq);
