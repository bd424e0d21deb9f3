/* SPDX-License-Identifier: MIT */
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "dsp/base/fft.h"
#include "ir/ir.h"

#define LEAST_BINS 16384
#define LEAST_POWER 1e-20
#define PINK_LOW_HZ 20
#define PINK_HIGH_HZ 20000
#define PINK_BANDS 120

struct transforms {
	struct fft fft;
	struct split scratch, path[4];
};

static void lay_out(struct transforms *t, const struct ir *ir, struct pool *pool)
{
	fft_init(&t->fft, power_of_two_from((uint32_t)fmax(2 * (double)ir->frames, LEAST_BINS)),
	         pool);
	t->scratch = split_take(pool, t->fft.size);
	for (size_t c = 0; c < ir->channels; c++)
		t->path[c] = split_take(pool, t->fft.size);
}

static double complex value_at(struct split spectrum, size_t bin)
{
	return spectrum.re[bin] + I * spectrum.im[bin];
}

static double power_of(double complex x)
{
	return creal(x) * creal(x) + cimag(x) * cimag(x);
}

static double band_power(const struct transforms *t, uint32_t channels, size_t first, size_t last)
{
	double most = 0;

	for (size_t out = 0; out < 2; out++) {
		double alike = 0, apart = 0;

		for (size_t bin = first; bin <= last; bin++) {
			double complex one = value_at(t->path[out % channels], bin);
			double complex other = channels == 4 ? value_at(t->path[2 + out], bin) : 0;

			alike += power_of(one + other);
			apart += power_of(one) + power_of(other);
		}
		most = fmax(most, fmax(alike, apart));
	}
	return most / (double)(last - first + 1);
}

int ir_spectrum(const struct ir *ir, double low_hz, double high_hz, double *db, size_t count)
{
	struct transforms t;
	struct pool pool = { 0 };

	lay_out(&t, ir, &pool);
	if (!pool_allocate(&pool))
		return -ENOMEM;
	lay_out(&t, ir, &pool);
	for (size_t c = 0; c < ir->channels; c++) {
		for (size_t i = 0; i < ir->frames; i++)
			/* NOLINTNEXTLINE(clang-analyzer-core.*): the pool has memory */
			t.path[c].re[i] = ir->samples[i * ir->channels + c];
		fft_forward(&t.fft, t.path[c], t.path[c], t.scratch);
	}

	double step = pow(high_hz / low_hz, 1 / (double)(count - 1)), half = t.fft.size / 2.0;

	for (size_t i = 0; i < count; i++) {
		double first = low_hz * pow(step, (double)i - 0.5) * t.fft.size / ir->rate;
		double power = first > half ? 0
		                            : band_power(&t, ir->channels, (size_t)lround(first),
		                                         (size_t)lround(fmin(first * step, half)));

		db[i] = 10 * log10(fmax(power, LEAST_POWER));
	}
	free(pool.memory);
	return 0;
}

double ir_pink_gain(const struct ir *ir)
{
	double db[PINK_BANDS], power = 0;

	if (ir_spectrum(ir, PINK_LOW_HZ, PINK_HIGH_HZ, db, PINK_BANDS) < 0)
		return NAN;
	for (size_t i = 0; i < PINK_BANDS; i++)
		power += pow(10, db[i] / 10);
	return 10 * log10(power / PINK_BANDS);
}

double ir_peak_gain(const struct ir *ir)
{
	double db[PINK_BANDS], most = -HUGE_VAL;

	if (ir_spectrum(ir, PINK_LOW_HZ, PINK_HIGH_HZ, db, PINK_BANDS) < 0)
		return NAN;
	for (size_t i = 0; i < PINK_BANDS; i++)
		most = fmax(most, db[i]);
	return most;
}
