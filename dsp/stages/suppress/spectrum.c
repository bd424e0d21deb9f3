/* SPDX-License-Identifier: MIT */
/* One complex FFT holds both channels, as first + i second. */
#include "dsp/stages/suppress/spectrum.h"

#define WINDOW_SECONDS (2048.f / 48000)
/* The cells end at 23 kHz, so higher rates are halved down to about this before the FFT. */
#define ANALYSIS_RATE 44100.f

static struct triangle cell_in_bins(const void *context, uint32_t cell)
{
	const struct spectrum *self = context;
	float c = (float)cell;

	return (struct triangle){ cell_to_hz(c - 1) * self->bins_per_hz,
		                  cell_to_hz(c) * self->bins_per_hz,
		                  cell_to_hz(c + 1) * self->bins_per_hz };
}

void spectrum_init(struct spectrum *self, float rate, struct pool *pool)
{
	self->length = TICK * frames_in(WINDOW_SECONDS / TICK, rate);

	self->padded = power_of_two_from(self->length);
	self->bins_per_hz = (float)self->padded / rate;

	uint32_t size = self->padded;

	while ((float)size / self->bins_per_hz >= 1.99f * ANALYSIS_RATE)
		size /= 2;
	fft_init(&self->fft, size, pool);
	regrid_init(&self->to_cells, size / 2, CELLS, cell_in_bins, self, pool);
	self->bins = split_take(pool, self->padded + 1);
	self->scratch = split_take(pool, self->padded);
	self->window = pool_floats(pool, self->length);

	/* Hann, scaled so that sums of a bin and its mirror image need no more scaling. */
	for (uint32_t i = 0; self->window && i < self->length; i++)
		self->window[i] = (1 - cosf(2 * PI * ((float)i + 0.5f) / (float)self->length)) /
		                  (float)self->length;
}

/*
 * Halves the rate of `n` windowed samples and doubles their level, which keeps their spectrum as it
 * is. Each even sample is added to its own estimate from the odd ones, by Lagrange's formula: that
 * cancels what would alias.
 */
static void halve(float *x, size_t n, float *scratch)
{
	static const float weight[] = { 1225.f / 2048, -245.f / 2048, 49.f / 2048, -5.f / 2048 };
	float *odd = scratch + GROUP;

	memset(scratch, 0, GROUP * sizeof(float));
	memset(odd + n / 2, 0, GROUP * sizeof(float));
	for (size_t i = 0; i < n / 2; i += LANES) {
		vec a = load(x + 2 * i), b = load(x + 2 * i + LANES);

		store(x + i, __builtin_shufflevector(a, b, EVERY_OTHER(0)));
		store(odd + i, __builtin_shufflevector(a, b, EVERY_OTHER(1)));
	}
	for (size_t i = 0; i < n / 2; i += LANES) {
		vec sum = load(x + i);

		UNROLL
		for (size_t k = 0; k < 4; k++)
			sum += (load(odd + i + k) + load(odd + i - 1 - k)) * weight[k];
		store(x + i, sum);
	}
}

void spectrum_transform(const struct spectrum *self, const struct delay audio[2], uint32_t frame,
                        bool mid_side)
{
	struct split bins = self->bins;
	size_t size = self->fft.size;

	for (uint32_t at = 0; at < self->length; at += TICK) {
		const float *left = delay_tap(&audio[0], frame, self->length - at);
		const float *right = delay_tap(&audio[1], frame, self->length - at);
		const float *window = self->window + at;

		for_each_vec(i) {
			struct cvec x = { load(left + i) * load(window + i),
				          load(right + i) * load(window + i) };

			if (mid_side)
				x = (struct cvec){ (x.re + x.im) * (float)M_SQRT1_2,
					           (x.re - x.im) * (float)M_SQRT1_2 };
			cstore(bins, at + i, x);
		}
	}
	for (size_t i = self->length; i < self->padded; i += LANES)
		cstore(bins, i, (struct cvec){ splat(0), splat(0) });
	for (size_t n = self->padded; n > size; n /= 2) {
		halve(bins.re, n, self->scratch.re);
		halve(bins.im, n, self->scratch.re);
	}

	fft_forward(&self->fft, bins, bins, self->scratch);
	bins.re[size] = bins.re[0];
	bins.im[size] = bins.im[0];
}

INLINE vec power_of(vec re, vec im)
{
	return re * re + im * im;
}

void spectrum_mean(const struct spectrum *self, struct cells *power)
{
	size_t size = self->fft.size;

	for (size_t k = 0; k < size / 2; k += LANES) {
		struct cvec bin = cload(self->bins, k);
		struct cvec mirror = cload(self->bins, size - k - (LANES - 1));

		store(self->scratch.re + k,
		      power_of(bin.re, bin.im) + reverse(power_of(mirror.re, mirror.im)));
	}
	regrid_apply(&self->to_cells, self->scratch.re, power->at);
}

void spectrum_each(const struct spectrum *self, float link, struct cells power[2])
{
	size_t size = self->fft.size;
	vec toward_other = splat(link / 2);

	for (size_t k = 0; k < size / 2; k += LANES) {
		struct cvec bin = cload(self->bins, k);
		struct cvec mirror = cload(self->bins, size - k - (LANES - 1));
		vec re = reverse(mirror.re), im = reverse(mirror.im);
		vec first = power_of(bin.re + re, bin.im - im);
		vec second = power_of(bin.re - re, bin.im + im);

		store(self->scratch.re + k, lerp(first, second, toward_other));
		store(self->scratch.im + k, lerp(second, first, toward_other));
	}
	regrid_apply(&self->to_cells, self->scratch.re, power[0].at);
	regrid_apply(&self->to_cells, self->scratch.im, power[1].at);
}
