/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/measure.h"

#include <complex.h>
#include <math.h>
#include <string.h>

double to_db(double amplitude)
{
	return 20 * log10(amplitude);
}

double from_db(double db)
{
	return pow(10, db / 20);
}

static double mean_product(const float *a, const float *b, size_t frames)
{
	double sum = 0;

	for (size_t i = 0; i < frames; i++)
		sum += (double)a[i] * b[i];
	return sum / (double)frames;
}

double rms(struct audio a, size_t channel)
{
	return sqrt(mean_product(a.ch[channel], a.ch[channel], a.frames));
}

double correlation(struct audio a)
{
	return mean_product(a.ch[0], a.ch[1], a.frames) / (rms(a, 0) * rms(a, 1));
}

double peak(struct audio a)
{
	double largest = 0;

	for (size_t c = 0; c < 2; c++)
		for (size_t i = 0; i < a.frames; i++) {
			double size = isfinite(a.ch[c][i]) ? fabsf(a.ch[c][i]) : INFINITY;

			largest = size > largest ? size : largest;
		}
	return largest;
}

double true_peak(struct audio a)
{
	enum {
		PHASES = 16,
		REACH = 64,
		TAPS = 2 * REACH
	};
	double largest = peak(a), worth_a_look = largest / 2;

	for (int phase = 1; phase < PHASES; phase++) {
		float tap[TAPS];

		for (int k = 0; k < TAPS; k++) {
			double x = M_PI * (k - REACH + 1 - (double)phase / PHASES);

			tap[k] = (float)(sin(x) / x * pow(cos(x / TAPS), 2));
		}
		for (size_t c = 0; c < 2; c++)
			for (size_t i = 0; i + TAPS <= a.frames; i++) {
				const float *x = a.ch[c] + i;

				if (fabsf(x[REACH - 1]) > worth_a_look ||
				    fabsf(x[REACH]) > worth_a_look)
					largest = fmax(largest,
					               fabs(TAPS * mean_product(x, tap, TAPS)));
			}
	}
	return largest;
}

/* Under a Hann window. */
double tone(struct audio a, size_t channel, double hz)
{
	double complex step = cexp(-2 * M_PI * I * hz / a.rate), turn = 1, sum = 0;
	double complex window_step = cexp(2 * M_PI * I / (double)a.frames), window = 1;

	for (size_t i = 0; i < a.frames; i++) {
		sum += a.ch[channel][i] * (1 - creal(window)) * turn;
		turn *= step;
		window *= window_step;
	}
	return 2 * cabs(sum) / (double)a.frames;
}

double tone_gain(struct audio in, struct audio out, double hz)
{
	return to_db(tone(out, 0, hz) / tone(in, 0, hz));
}

double thd(struct audio a, double hz)
{
	double power = 0;

	for (int harmonic = 2; harmonic <= 20; harmonic++)
		power += pow(tone(a, 0, harmonic * hz), 2);
	return 100 * sqrt(power) / tone(a, 0, hz);
}

size_t first_over(struct audio a, double level)
{
	size_t i = 0;

	while (i < a.frames && fabsf(a.ch[0][i]) <= level && fabsf(a.ch[1][i]) <= level)
		i++;
	return i;
}

size_t loudest_frame(struct audio a)
{
	size_t loudest = 0;

	for (size_t i = 0; i < a.frames; i++)
		if (fabsf(a.ch[0][i]) > fabsf(a.ch[0][loudest]))
			loudest = i;
	return loudest;
}

bool same_bits(struct audio a, struct audio b)
{
	return a.frames == b.frames &&
	       memcmp((void *)a.ch[0], (void *)b.ch[0], a.frames * sizeof(float)) == 0 &&
	       memcmp((void *)a.ch[1], (void *)b.ch[1], a.frames * sizeof(float)) == 0;
}
