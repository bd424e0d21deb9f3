/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/audio.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static struct block {
	struct block *next;
	float samples[];
} * blocks;

void audio_free_all(void)
{
	while (blocks) {
		struct block *next = blocks->next;

		free(blocks);
		blocks = next;
	}
}

static struct audio zeros(uint32_t rate, size_t frames)
{
	struct block *block = calloc(1, sizeof(*block) + 2 * frames * sizeof(float));

	if (!block)
		abort();
	block->next = blocks;
	blocks = block;
	return (struct audio){ rate, frames, { block->samples, block->samples + frames } };
}

static size_t frames_in(uint32_t rate, double seconds)
{
	return (size_t)lround(seconds * rate);
}

double random_unit(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005u + 1442695040888963407u;
	return (double)(*seed >> 11) * 0x1p-53;
}

struct audio silence(uint32_t rate, double seconds)
{
	return zeros(rate, frames_in(rate, seconds));
}

struct audio sine(uint32_t rate, double seconds, double hz, double amplitude)
{
	struct audio a = silence(rate, seconds);

	for (size_t i = 0; i < a.frames; i++)
		a.ch[0][i] = a.ch[1][i] =
			(float)(amplitude * sin(2 * M_PI * hz * (double)i / rate));
	return a;
}

struct audio impulse(uint32_t rate, double seconds, double amplitude)
{
	struct audio a = silence(rate, seconds);

	a.ch[0][0] = a.ch[1][0] = (float)amplitude;
	return a;
}

struct audio noise(uint32_t rate, double seconds, double rms)
{
	struct audio a = silence(rate, seconds);
	uint64_t seed = 1;

	for (size_t i = 0; i < a.frames; i++)
		for (size_t c = 0; c < 2; c++)
			a.ch[c][i] = (float)((random_unit(&seed) - 0.5) * sqrt(12) * rms);
	return a;
}

struct audio busy_signal(uint32_t rate, double seconds)
{
	struct audio a = noise(rate, seconds, 0.1);

	for (size_t i = 0; i < a.frames; i++) {
		double t = (double)i / rate, beat = exp(-12 * fmod(t, 0.25));

		for (size_t c = 0; c < 2; c++)
			a.ch[c][i] = (float)(a.ch[c][i] * (0.2 + beat) +
			                     0.7 * beat * sin(2 * M_PI * 55 * t) +
			                     0.2 * sin(2 * M_PI * (1500 + 400 * (double)c) * t));
	}
	return a;
}

struct audio matrixed(struct audio a, double ll, double lr, double rl, double rr)
{
	struct audio out = zeros(a.rate, a.frames);

	for (size_t i = 0; i < a.frames; i++) {
		out.ch[0][i] = (float)(ll * a.ch[0][i] + lr * a.ch[1][i]);
		out.ch[1][i] = (float)(rl * a.ch[0][i] + rr * a.ch[1][i]);
	}
	return out;
}

struct audio mono(struct audio a)
{
	return matrixed(a, 1, 0, 1, 0);
}

struct audio mid_side(struct audio a)
{
	return matrixed(a, 0.5, 0.5, 0.5, -0.5);
}

struct audio copy_of(struct audio a)
{
	struct audio out = zeros(a.rate, a.frames);

	for (size_t c = 0; c < 2; c++)
		for (size_t i = 0; i < a.frames; i++)
			out.ch[c][i] = a.ch[c][i];
	return out;
}

struct audio mixed(struct audio a, double gain, struct audio b)
{
	struct audio out = copy_of(a);

	for (size_t c = 0; c < 2; c++)
		for (size_t i = 0; i < a.frames && i < b.frames; i++)
			out.ch[c][i] = (float)(a.ch[c][i] + gain * b.ch[c][i]);
	return out;
}

static struct audio butterworth(struct audio a, double hz, int order, bool high)
{
	struct audio out = copy_of(a);
	double w = 2 * M_PI * hz / a.rate, cosine = cos(w);
	double edge = (high ? 1 + cosine : 1 - cosine) / 2, middle = high ? -2 * edge : 2 * edge;

	for (int section = 0; section < order / 2; section++) {
		double alpha = sin(w) * sin(M_PI * (2 * section + 1) / (2 * order));
		double scale = 1 / (1 + alpha);

		for (size_t c = 0; c < 2; c++) {
			double z1 = 0, z2 = 0;

			for (size_t i = 0; i < a.frames; i++) {
				double x = out.ch[c][i], y = (edge * x + z1) * scale;

				z1 = middle * x + 2 * cosine * y + z2;
				z2 = edge * x - (1 - alpha) * y;
				out.ch[c][i] = (float)y;
			}
		}
	}
	return out;
}

struct audio high_passed(struct audio a, double hz, int order)
{
	return butterworth(a, hz, order, true);
}

struct audio low_passed(struct audio a, double hz, int order)
{
	return butterworth(a, hz, order, false);
}

struct audio frames_of(struct audio a, size_t first, size_t count)
{
	if (first > a.frames || count > a.frames - first)
		abort();
	return (struct audio){ a.rate, count, { a.ch[0] + first, a.ch[1] + first } };
}

struct audio between(struct audio a, double from_seconds, double to_seconds)
{
	size_t first = frames_in(a.rate, from_seconds);

	return frames_of(a, first, frames_in(a.rate, to_seconds) - first);
}

struct audio after(struct audio a, double seconds)
{
	return between(a, seconds, (double)a.frames / a.rate);
}
