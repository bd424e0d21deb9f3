/* SPDX-License-Identifier: MIT */
/*
 * One span of a long stereo filter, convolved in blocks of one size. The work on a block is spread
 * evenly over the ticks of the next, so a span with long blocks has to start late in the filter.
 */
#pragma once

#include "dsp/base/fft.h"
#include "dsp/base/tick.h"
#include "dsp/engine.h"

/* Two paths are LL and RR. Four have LR and RL after those. */
enum path {
	PATH_LL,
	PATH_RR,
	PATH_LR,
	PATH_RL,
	MOST_PATHS
};

/* What all pairs of channels share. */
struct span {
	uint32_t block, n_partitions, n_paths;
	struct fft fft;
	float *spectra; /* by group of bins, then partition, then path */
};

/* One pair's memory of a span. */
struct span_state {
	struct split input, spectrum, scratch, output[2];
	float *history; /* by group of bins, then a ring of blocks, then channel */
	uint32_t phase; /* the tick's place in its block */
	uint32_t newest, n_blocks, playing;
	bool started, has_output;
	struct fft_progress transform;
};

/* The first tap that a span can play. Blocks of one tick leave only convolve_tick()'s part. */
static inline uint32_t span_first_tap(uint32_t block)
{
	return block == TICK ? 0 : 2 * block - TICK;
}

/* A clip of one channel serves both. Its four are in the order LL, LR, RL, RR. */
static inline float clip_tap(const struct velour_clip *clip, enum path path, size_t tap)
{
	size_t channel = path == PATH_LL ? 0 : path == PATH_RR ? clip->channels - 1 : path - 1;

	return tap < clip->frames ? clip->samples[tap * clip->channels + channel] : 0;
}

/* These two run twice, as base/pool.h explains. The span ends before the tap `end`. */
void span_init(struct span *span, uint32_t block, uint32_t end, uint32_t n_paths, struct pool *pool)
	PER_ISA(span_init);
void span_state_init(struct span_state *state, const struct span *span, struct pool *pool)
	PER_ISA(span_state_init);
/* Borrows the buffers of a state. */
void span_load(const struct span *span, const struct velour_clip *clip, uint32_t end,
               const struct span_state *state) PER_ISA(span_load);

/* Old blocks are only counted out, since wiping them would take too long. */
static inline void span_clear(struct span_state *state)
{
	state->started = state->has_output = false;
	state->phase = state->n_blocks = 0;
}

void span_advance(const struct span *span, struct span_state *state) PER_ISA(span_advance);

/* Takes this tick's input, and adds to `sum` what earlier ticks make of it. */
void span_render(const struct span *span, const struct span_state *state, const float *left,
                 const float *right, struct stereo *sum) PER_ISA(span_render);
