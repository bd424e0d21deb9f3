/* SPDX-License-Identifier: MIT */
/*
 * Velour's CPU time against its peers', on the same music. All racks take turns, round after round,
 * and each keeps its best time, so that other load on the machine drops out.
 */
#include <err.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bench/racks.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define ROUNDS 15
#define FRAMES ((size_t)12 * HOST_MAX_BLOCK)
#define RESONANCE_HZ 2500.
#define RESONANCE_Q 10.
#define RESONANCE_GAIN 8.
/* The suppressor needs this long to find the resonance, and costs less until it has. */
#define WARM_UP_SECONDS 3

static const unsigned long RATES[] = { 48000, 192000 };
static const size_t BLOCKS[] = { 32, 64, 256, 441, 1024, 8192 };
enum {
	USUAL_RATE = 0,
	BLOCK_64 = 1,
	USUAL_BLOCK,
	BLOCK_441,
	BLOCK_1024,
};

struct music {
	float ch[2][FRAMES];
};

static struct music music[COUNT(RATES)], clean[COUNT(RATES)], silence;

/* The file's start at `rate`, with a resonance of `gain` added, and peaking at full scale. */
static void load(const char *path, double rate, double gain, struct music *out)
{
	SF_INFO info = { 0 };
	SNDFILE *file = sf_open(path, SFM_READ, &info);

	if (!file)
		errx(1, "%s: %s", path, sf_strerror(NULL));

	size_t n_channels = (size_t)info.channels;
	size_t needed = (size_t)(FRAMES * (double)info.samplerate / rate) + 2;
	float *in = calloc(needed * n_channels, sizeof(float)), peak = 1e-9f;
	double pitch = 2 * sin(M_PI * RESONANCE_HZ / rate);

	if (!in || sf_readf_float(file, in, (sf_count_t)needed) != (sf_count_t)needed)
		errx(1, "%s: needs three seconds of audio", path);
	for (size_t c = 0; c < 2; c++) {
		double low = 0, band = 0;

		for (size_t i = 0; i < FRAMES; i++) {
			double at = (double)i * info.samplerate / rate;
			const float *before = in + (size_t)at * n_channels + c % n_channels;
			double x = before[0] + (before[n_channels] - before[0]) * (at - floor(at));

			low += pitch * band;
			band += pitch * (x - low - band / RESONANCE_Q);
			out->ch[c][i] = (float)(x + band * (gain - 1) / RESONANCE_Q);
			peak = fmaxf(peak, fabsf(out->ch[c][i]));
		}
	}
	for (size_t i = 0; i < 2 * FRAMES; i++)
		out->ch[i % 2][i / 2] /= peak;
	free(in);
	sf_close(file);
}

static double now_ns(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* Copying the input in is timed too, and is taken out again by way of an empty rack. */
static double time_pass(struct rack *rack, const struct music *in, size_t block)
{
	double start = now_ns(CLOCK_THREAD_CPUTIME_ID);

	for (size_t at = 0; at + block <= FRAMES; at += block) {
		rack_fill(rack, in->ch[0] + at, in->ch[1] + at, block);
		rack_run(rack, block);
	}
	return (now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / (double)(FRAMES - FRAMES % block);
}

static struct rack *warm_rack(const struct unit *const *units, size_t rate, const struct music *in)
{
	struct rack *rack = rack_new(units, RATES[rate]);

	for (size_t frames = 0; frames < WARM_UP_SECONDS * RATES[rate]; frames += FRAMES)
		time_pass(rack, in, HOST_MAX_BLOCK);
	return rack;
}

struct runner {
	struct rack *rack;
	const struct music *in;
	size_t block;
	double best_ns;
};

static struct runner runners[512];
static size_t n_runners;

static const struct runner *enter(const struct unit *const *units, size_t rate, size_t block,
                                  const struct music *in)
{
	runners[n_runners] =
		(struct runner){ warm_rack(units, rate, in), in, BLOCKS[block], INFINITY };
	return &runners[n_runners++];
}

static void race(void)
{
	for (int round = 0; round < ROUNDS; round++)
		for (struct runner *r = runners; r < runners + n_runners; r++)
			r->best_ns = fmin(r->best_ns, time_pass(r->rack, r->in, r->block));
}

struct heat {
	const struct runner *empty, *velour[N_CONTESTS], *peers[N_CONTESTS];
};

static struct heat enter_heat(size_t rate, size_t block)
{
	struct heat heat = { .empty = enter((const struct unit *[]){ NULL }, rate, block,
		                            &music[rate]) };

	for (size_t i = 0; i < N_CONTESTS; i++) {
		heat.velour[i] = enter(contests[i].velour, rate, block,
		                       i == DEFAULTS ? &clean[rate] : &music[rate]);
		heat.peers[i] = enter(contests[i].peers, rate, block, &music[rate]);
	}
	return heat;
}

static double cost(const struct heat *heat, const struct runner *runner)
{
	return runner->best_ns - heat->empty->best_ns;
}

static double own_cost(const struct heat *heat, size_t contest)
{
	return cost(heat, heat->velour[contest]) -
	       (contest >= FIRST_ALONE ? cost(heat, heat->velour[IDLE_LIMITER]) : 0);
}

/*
 * The dearest block over the mean one. The thread's CPU clock is too slow to read for each block,
 * so its best wall time over the rounds stands in.
 */
static double worst_block(size_t rate, size_t block)
{
	static double best_ns[FRAMES];
	size_t frames = BLOCKS[block], n_blocks = FRAMES / frames;
	double worst = 0, total = 0;

	for (int round = 0; round < ROUNDS; round++) {
		struct rack *rack = warm_rack(contests[WHOLE].velour, rate, &music[rate]);

		for (size_t i = 0; i < n_blocks; i++) {
			rack_fill(rack, music[rate].ch[0] + i * frames,
			          music[rate].ch[1] + i * frames, frames);

			double start = now_ns(CLOCK_MONOTONIC);

			rack_run(rack, frames);
			best_ns[i] = fmin(round ? best_ns[i] : INFINITY,
			                  now_ns(CLOCK_MONOTONIC) - start);
		}
		rack_free(rack);
	}
	for (size_t i = 0; i < n_blocks; i++) {
		worst = fmax(worst, best_ns[i]);
		total += best_ns[i];
	}
	return worst / (total / (double)n_blocks);
}

static void print_blocks(const struct heat heats[COUNT(BLOCKS)])
{
	const struct heat *usual = &heats[USUAL_BLOCK];

	printf("| Stages | Velour, ns | Peers, ns |");
	for (size_t block = 0; block < COUNT(BLOCKS); block++)
		printf(" Ratio at %zu |", BLOCKS[block]);
	printf("\n|---|---|---|---|---|---|---|---|---|\n");
	for (size_t i = 0; i < IDLE_LIMITER; i++) {
		printf("| %s | %.1f | %.1f |", contests[i].name, own_cost(usual, i),
		       cost(usual, usual->peers[i]));
		for (const struct heat *heat = heats; heat < heats + COUNT(BLOCKS); heat++)
			printf(" %.1f |", cost(heat, heat->peers[i]) / own_cost(heat, i));
		printf("\n");
	}
	printf("\n");
}

/* The whole chain under another label. */
static const struct runner *enter_as(const char *label)
{
	struct unit unit = *contests[WHOLE].velour[0];

	unit.label = label;
	return enter((const struct unit *[]){ &unit, NULL }, USUAL_RATE, USUAL_BLOCK,
	             &music[USUAL_RATE]);
}

static double whole(const struct heat *heat)
{
	return cost(heat, heat->velour[WHOLE]);
}

int main(int argc, char **argv)
{
	struct heat heats[COUNT(RATES)][COUNT(BLOCKS)];
	const struct heat *usual = &heats[USUAL_RATE][USUAL_BLOCK];

	if (argc != 2)
		errx(1, "usage: velour-speed MUSIC_FILE");
	for (size_t rate = 0; rate < COUNT(RATES); rate++) {
		load(argv[1], (double)RATES[rate], RESONANCE_GAIN, &music[rate]);
		load(argv[1], (double)RATES[rate], 1, &clean[rate]);
		for (size_t block = 0; block < COUNT(BLOCKS); block++)
			if (rate == USUAL_RATE || block == USUAL_BLOCK)
				heats[rate][block] = enter_heat(rate, block);
	}

	const struct runner *silent =
		enter(contests[WHOLE].velour, USUAL_RATE, USUAL_BLOCK, &silence);
	const struct runner *two_monos = enter_as("velour_mono"),
			    *surround = enter_as("velour_surround");

	race();
	print_blocks(heats[USUAL_RATE]);
	printf("| Whole chain, at 48 kHz and block 256 unless named | |\n|---|---|\n");
	printf("| Block 64 over block 1024 | %.2f |\n",
	       whole(&heats[0][BLOCK_64]) / whole(&heats[0][BLOCK_1024]));
	printf("| Block 441 over block 1024 | %.2f |\n",
	       whole(&heats[0][BLOCK_441]) / whole(&heats[0][BLOCK_1024]));
	printf("| Worst block over the mean, at 64 frames | %.1f |\n",
	       worst_block(USUAL_RATE, BLOCK_64));
	printf("| 192 kHz over 48 kHz | %.2f |\n", whole(&heats[1][USUAL_BLOCK]) / whole(usual));
	printf("| Mono over stereo | %.2f |\n", cost(usual, two_monos) / 2 / whole(usual));
	printf("| 7.1 over stereo | %.2f |\n", cost(usual, surround) / whole(usual));
	printf("| Digital silence | %.1f %% |\n", 100 * cost(usual, silent) / whole(usual));
	printf("| Bypass | %.1f %% |\n", 100 * cost(usual, usual->velour[BYPASS]) / whole(usual));
	return 0;
}
