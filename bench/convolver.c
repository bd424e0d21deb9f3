/* SPDX-License-Identifier: MIT */
/* The convolver's mean and worst block. The plugin has no convolver, so this calls the engine. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "dsp/engine.h"

#define RATE 48000
#define BLOCK 256
#define BLOCKS 1024
#define ROUNDS 9
#define MOST_TAPS 524288

static float noise[2 * MOST_TAPS];

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* Each block keeps its best time over the rounds, so that other load drops out. */
static void measure(size_t taps)
{
	struct velour *engine = velour_new(RATE, &VELOUR_STEREO);
	struct velour_asset *asset = velour_asset_new(VELOUR_ASSET_IR, RATE, &VELOUR_STEREO,
	                                              &(struct velour_clip){ noise, taps, 2 });
	float values[VELOUR_N_PARAMS], out[2][BLOCK];
	double best_ns[BLOCKS], worst = 0, total = 0;

	if (!engine || !asset)
		errx(1, "out of memory");
	velour_param_defaults(values);
	values[VELOUR_BASS_ENABLED] = values[VELOUR_SUPPRESS_ENABLED] = 0;
	velour_set(engine, values);
	velour_offer_asset(engine, asset);
	for (size_t block = 0; block < (size_t)ROUNDS * BLOCKS; block++) {
		const float *in = noise + block % BLOCKS * BLOCK;
		double start = now_ns();

		velour_process(engine,
		               &(struct velour_io){ .in = { in, in + MOST_TAPS },
		                                    .out = { out[0], out[1] } },
		               BLOCK);
		best_ns[block % BLOCKS] =
			fmin(block < (size_t)3 * BLOCKS ? INFINITY : best_ns[block % BLOCKS],
		             now_ns() - start);
	}
	for (size_t block = 0; block < BLOCKS; block++) {
		worst = fmax(worst, best_ns[block]);
		total += best_ns[block];
	}
	printf("| %zu | %.1f | %.1f |\n", taps, total / BLOCKS / BLOCK, worst / (total / BLOCKS));
	velour_free(engine);
}

int main(void)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < (size_t)2 * MOST_TAPS; i++)
		noise[i] = (float)(erand48(seed) - 0.5) / 100;
	puts("| Taps | With the limiter, ns per frame | Worst block over the mean "
	     "|\n|---|---|---|");
	measure(4096);
	measure(65536);
	measure(MOST_TAPS);
	return 0;
}
