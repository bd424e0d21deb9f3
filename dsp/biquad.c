/* SPDX-License-Identifier: MIT */
#include "dsp/biquad.h"

#include <math.h>

#define HIGHEST_FRACTION_OF_RATE 0.4995
/*
 * The cookbook widens a bell by w / sin w to make up for the warping of frequencies, which has no
 * bound at half the rate. This much is reached at 20 kHz of 44.1.
 */
#define MOST_WIDENING 10.0
#define LARGEST_DAMPING 1e4

/* (high s^2 + band s + low) / (s^2 + damping s + 1), with s = 1 where tan(w / 2) is `pitch`. */
static struct biquad bilinear(double pitch, double damping, double low, double band, double high)
{
	double square = pitch * pitch, a0 = 1 + damping * pitch + square;

	return (struct biquad){
		.b0 = (high + band * pitch + low * square) / a0,
		.b1 = 2 * (low * square - high) / a0,
		.b2 = (high - band * pitch + low * square) / a0,
		.a1 = 2 * (square - 1) / a0,
		.a2 = (1 - damping * pitch + square) / a0,
	};
}

static double damping_of(struct biquad_spec spec, double w)
{
	if (spec.type != BIQUAD_OCTAVE_BELL)
		return 1 / (double)spec.q;

	double widening = w / sin(w);

	/* Past that, the bell goes back to its plain width, and so fades out of the band. */
	if (widening > MOST_WIDENING)
		widening = fmax(1, MOST_WIDENING * MOST_WIDENING / widening);
	return fmin(2 * sinh(M_LN2 / 2 * (double)spec.q * widening), LARGEST_DAMPING);
}

struct biquad biquad_design(struct biquad_spec spec, double rate)
{
	double w = 2 * M_PI * fmin((double)spec.hz / rate, HIGHEST_FRACTION_OF_RATE);
	double pitch = tan(w / 2), d = damping_of(spec, w), a = pow(10, (double)spec.db / 40);

	switch (spec.type) {
	case BIQUAD_BELL:
	case BIQUAD_OCTAVE_BELL:
		return bilinear(pitch, d / a, 1, d * a, 1);
	case BIQUAD_LOW_SHELF:
		return bilinear(pitch / sqrt(a), d, a * a, d * a, 1);
	case BIQUAD_HIGH_SHELF:
		return bilinear(pitch * sqrt(a), d, 1, d * a, a * a);
	case BIQUAD_LOW_PASS:
		return bilinear(pitch, d, 1, 0, 0);
	case BIQUAD_HIGH_PASS:
		return bilinear(pitch, d, 0, 0, 1);
	case BIQUAD_BAND_PASS:
		return bilinear(pitch, d, 0, d, 0);
	case BIQUAD_NOTCH:
		return bilinear(pitch, d, 1, 0, 1);
	case BIQUAD_ALL_PASS:
		return bilinear(pitch, d, 1, -d, 1);
	case BIQUAD_LOW_PASS_6DB:
		return bilinear(pitch, 2, 1, 1, 0);
	case BIQUAD_HIGH_PASS_6DB:
		return bilinear(pitch, 2, 0, 1, 1);
	case BIQUAD_OFF:
		break;
	}
	return (struct biquad){ .b0 = 1 };
}

/* A section whose frequency is where s is `at`. */
static struct biquad_spec spec_at(enum biquad_type type, double at, double db, double q, double hz,
                                  double rate)
{
	double pitch = tan(M_PI * fmin(hz / rate, HIGHEST_FRACTION_OF_RATE));

	return (struct biquad_spec){ type, (float)(atan(at * pitch) * rate / M_PI), (float)db,
		                     (float)q };
}

/*
 * A shelf moves the zeros' frequency away from the poles', and keeps their Q. A bell or a notch at
 * the zeros then gives them a Q of their own.
 */
struct biquad_pair biquad_from_analog(struct analog_section section, double hz, double rate)
{
	const double *top = section.top, *bottom = section.bottom;
	double pole = sqrt(bottom[0] / bottom[2]), q = sqrt(bottom[0] * bottom[2]) / bottom[1];

	if (top[0] == 0 || top[2] == 0) {
		static const enum biquad_type passes[] = { BIQUAD_LOW_PASS, BIQUAD_BAND_PASS,
			                                   BIQUAD_HIGH_PASS };
		int term = top[0] != 0 ? 0 : top[1] != 0 ? 1 : 2;

		return (struct biquad_pair){ { spec_at(passes[term], pole, 0, q, hz, rate) },
			                     (float)(20 * log10(top[term] / bottom[term])) };
	}

	double zero = sqrt(top[0] / top[2]), peak = q * top[1] / sqrt(top[0] * top[2]);

	return (struct biquad_pair){
		{ spec_at(BIQUAD_LOW_SHELF, sqrt(zero * pole), 40 * log10(zero / pole), q, hz,
		          rate),
		  peak > 0 ? spec_at(BIQUAD_BELL, zero, 20 * log10(peak), q / sqrt(peak), hz, rate)
		           : spec_at(BIQUAD_NOTCH, zero, 0, q, hz, rate) },
		(float)(20 * log10(top[2] / bottom[2])),
	};
}

double biquad_phi(double hz, double rate)
{
	double sine = sin(M_PI * hz / rate);

	return sine * sine;
}
