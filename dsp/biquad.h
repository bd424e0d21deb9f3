/* SPDX-License-Identifier: MIT */
/* The second-order sections of Robert Bristow-Johnson's Audio EQ Cookbook, at any rate. */
#pragma once

#include <stdbool.h>

/* The rows `.type` carry these as numbers, so they are only appended. */
enum biquad_type {
	BIQUAD_OFF,
	BIQUAD_BELL,
	BIQUAD_LOW_SHELF, /* a shelf's frequency is the middle of its slope */
	BIQUAD_HIGH_SHELF,
	BIQUAD_LOW_PASS,
	BIQUAD_HIGH_PASS,
	BIQUAD_BAND_PASS, /* peaks at 0 dB */
	BIQUAD_NOTCH,
	BIQUAD_ALL_PASS,
	BIQUAD_LOW_PASS_6DB, /* of the first order, with no use for `q` */
	BIQUAD_HIGH_PASS_6DB,
	BIQUAD_OCTAVE_BELL, /* `q` is its width in octaves */
};

struct biquad_spec {
	enum biquad_type type;
	float hz, db, q;
};

/* (b0 + b1/z + b2/z^2) / (1 + a1/z + a2/z^2) */
struct biquad {
	double b0, b1, b2, a1, a2;
};

static inline bool biquad_has_gain(enum biquad_type type)
{
	return type == BIQUAD_BELL || type == BIQUAD_LOW_SHELF || type == BIQUAD_HIGH_SHELF ||
	       type == BIQUAD_OCTAVE_BELL;
}

/* Whether it leaves the sound as it is. */
static inline bool biquad_is_neutral(struct biquad_spec spec)
{
	return spec.type == BIQUAD_OFF || (biquad_has_gain(spec.type) && spec.db == 0);
}

/* A frequency that the rate cannot hold is taken as just under half the rate. */
struct biquad biquad_design(struct biquad_spec spec, double rate);

/* Each is c[0] + c[1] s + c[2] s^2, with no negative term. Only the top may lack some. */
struct analog_section {
	double top[3], bottom[3];
};

/* Two sections and a gain. Either section may be neutral. */
struct biquad_pair {
	struct biquad_spec spec[2];
	float gain_db;
};

/*
 * The bilinear transform of a section, with s = 1 at `hz`, as cookbook sections. The top must have
 * one term, or else its first and last.
 */
struct biquad_pair biquad_from_analog(struct analog_section section, double hz, double rate);

/* The contours of ISO 226 are fitted up to this difference. */
#define CONTOUR_MOST_DB 40

/* A low and a high shelf: what keeps the balance of a sound that is turned down by `db`. */
static inline struct biquad_pair biquad_contour(float db)
{
	return (struct biquad_pair){ .spec = { { BIQUAD_LOW_SHELF, 132, 0.513f * db, 0.42f },
		                               { BIQUAD_HIGH_SHELF, 9830, 0.144f * db, 1.19f } } };
}

/* The square of its gain where sin^2(pi f / rate) is `phi`. */
static inline double biquad_power(struct biquad s, double phi)
{
	double b = s.b0 + s.b1 + s.b2, a = 1 + s.a1 + s.a2;
	double b_re = b - 2 * phi * (s.b0 + s.b2), a_re = a - 2 * phi * (1 + s.a2);
	double sin2 = 4 * phi * (1 - phi);

	return (b_re * b_re + sin2 * (s.b0 - s.b2) * (s.b0 - s.b2)) /
	       (a_re * a_re + sin2 * (1 - s.a2) * (1 - s.a2));
}

/* That `phi`. */
double biquad_phi(double hz, double rate);
