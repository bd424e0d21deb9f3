/* SPDX-License-Identifier: MIT */
#include "render/spectrum.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/base/fft.h"

#define MIN_WINDOW_SECONDS 0.15
#define SEMITONE 1.0594630943592953
#define FLOOR_POWER 1e-20
/* Keeps a wild sample from overflowing the FFT. */
#define MAX_SAMPLE 1e6f

struct spectrum {
	double bin_hz;
	size_t size;
	size_t filled;
	uint64_t n_frames;
	/* Left is the real part and right the imaginary, so one FFT serves both. */
	struct split history, work, scratch;
	float *window;
	double *energy; /* per bin up to half the rate, summed over the windows */
	struct fft fft;
	char *memory;
};

static void take_memory(struct spectrum *s, struct pool *pool)
{
	s->history = split_take(pool, s->size);
	s->work = split_take(pool, s->size);
	s->scratch = split_take(pool, s->size);
	s->window = pool_floats(pool, s->size);
	s->energy = pool_take(pool, s->size / 2 + 1, sizeof(double));
	fft_init(&s->fft, (uint32_t)s->size, pool);
}

struct spectrum *spectrum_new(uint32_t rate)
{
	struct spectrum *s = calloc(1, sizeof(*s));
	struct pool pool = { 0 };

	if (!s)
		return NULL;
	s->size = power_of_two_from((uint32_t)(rate * MIN_WINDOW_SECONDS));
	s->bin_hz = (double)rate / (double)s->size;
	take_memory(s, &pool);
	s->memory = pool_allocate(&pool);
	if (!s->memory) {
		free(s);
		return NULL;
	}
	take_memory(s, &pool);

	/*
	 * The squares of sine windows that overlap by half add up to 1, so every frame counts
	 * alike.
	 */
	for (size_t i = 0; i < s->size; i++)
		s->window[i] = (float)sin(M_PI * ((double)i + 0.5) / (double)s->size);
	s->filled = s->size / 2;
	return s;
}

void spectrum_free(struct spectrum *s)
{
	if (s)
		free(s->memory);
	free(s);
}

static void analyse(struct spectrum *s)
{
	size_t half = s->size / 2;

	for (size_t i = 0; i < s->size; i++) {
		s->work.re[i] = i < s->filled ? s->history.re[i] * s->window[i] : 0;
		s->work.im[i] = i < s->filled ? s->history.im[i] * s->window[i] : 0;
	}
	fft_forward(&s->fft, s->work, s->work, s->scratch);
	for (size_t k = 0; k < s->size; k++) {
		double re = s->work.re[k], im = s->work.im[k];

		s->energy[k <= half ? k : s->size - k] += re * re + im * im;
	}
	memcpy(s->history.re, s->history.re + half, half * sizeof(float));
	memcpy(s->history.im, s->history.im + half, half * sizeof(float));
	s->filled -= s->filled < half ? s->filled : half;
}

static float tame(float sample)
{
	return fabsf(sample) <= MAX_SAMPLE ? sample : 0;
}

void spectrum_add(struct spectrum *s, const float *samples, size_t channels, size_t frames)
{
	for (size_t i = 0; i < frames; i++) {
		s->history.re[s->filled] = tame(samples[i * channels]);
		s->history.im[s->filled] = tame(samples[i * channels + (channels > 1)]);
		if (++s->filled == s->size)
			analyse(s);
	}
	s->n_frames += frames;
}

void spectrum_finish(struct spectrum *s)
{
	while (s->filled > 0)
		analyse(s);
}

double spectrum_level(const struct spectrum *s, double hz)
{
	/* A triangle a semitone wide at half height, but never narrower than the bins allow. */
	double centre = hz / s->bin_hz;
	double semitone = centre * (SEMITONE - 1);
	double width = fmax(semitone, 1);
	double sum = 0;

	for (size_t k = (size_t)ceil(fmax(centre - width, 0));
	     (double)k < centre + width && k <= s->size / 2; k++)
		sum += s->energy[k] * (1 - fabs((double)k - centre) / width);
	/* Two channels of a full-scale sine have a power of 1 together. */
	sum *= semitone / width / (double)s->size / fmax((double)s->n_frames, 1);
	return 10 * log10(sum + FLOOR_POWER);
}
