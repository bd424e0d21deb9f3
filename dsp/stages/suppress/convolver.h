/* SPDX-License-Identifier: MIT */
/* Runs long filters over a stereo signal with no delay. Any number of filters share its history. */
#pragma once

#include "dsp/base/delay.h"
#include "dsp/base/fft.h"

/*
 * The history, in blocks of one size. Each spectrum has twice as many bins as a block has frames.
 */
struct tier {
	uint32_t block;
	struct fft fft;
	struct split input; /* the present block, between zeros that are never written */
	struct split scratch;
	float *history; /* a ring of spectra */
	uint32_t n_history, newest;
};

struct convolver {
	/* Blocks of a tick. With a second tier, they only reach back to the start of its block. */
	struct tier tier[2];
	uint32_t n_tiers;
	uint32_t at;           /* this tick's place in the longest block, in frames */
	uint32_t known_blocks; /* how many of the longest blocks the history holds */
};

struct fir {
	ALIGNED float head[2][TICK]; /* the second is only for fir_load_two() */
	uint32_t n_taps;
	struct fir_tier {
		float *partitions;
		struct split tail; /* its second half is what earlier blocks add to this one */
	} tier[2];
	/* The spectrum of the last tier's next tail, but for the block that is still to come. */
	struct split ahead;
	bool has_ahead;
};

/* The longest block and `most_taps` are powers of two. */
void convolver_init(struct convolver *self, uint32_t block, uint32_t most_taps, struct pool *pool)
	PER_ISA(convolver_init);
void convolver_advance(struct convolver *self) PER_ISA(convolver_advance);

/* Gives the history up, at the start of a block. It then needs neither advancing nor feeding. */
static inline void convolver_stop(struct convolver *self)
{
	self->at = self->known_blocks = 0;
}

/*
 * At the start of a block, makes sure of a history for `n_taps`, from the audio before `frame`. A
 * single channel has no `right`.
 */
void convolver_recall(struct convolver *self, const struct delay *left, const struct delay *right,
                      uint32_t frame, uint32_t n_taps) PER_ISA(convolver_recall);

/* A single channel has no `right`. */
void convolver_feed(struct convolver *self, const float *left, const float *right)
	PER_ISA(convolver_feed);

/* A filter can only come into use at the start of a block of this many frames. */
static inline uint32_t convolver_block(const struct convolver *self)
{
	return self->tier[self->n_tiers - 1].block;
}

void fir_init(struct fir *fir, const struct convolver *convolver, struct pool *pool)
	PER_ISA(fir_init);
void fir_load(struct fir *fir, const struct convolver *convolver, const float *taps,
              uint32_t n_taps) PER_ISA(fir_load);

/* After convolver_advance(), in each tick in which the filter is rendered. */
void fir_advance(struct fir *fir, const struct convolver *convolver) PER_ISA(fir_advance);

/* After convolver_feed(). */
void fir_render(const struct fir *fir, const struct convolver *convolver, struct stereo *out)
	PER_ISA(fir_render);

/*
 * A single channel leaves the imaginary part of each transform free, so one filter can carry two
 * sets of taps for the price of one. `out` gets the result of each.
 */
void fir_load_two(struct fir *fir, const struct convolver *convolver, const float *first,
                  const float *second, uint32_t n_taps) PER_ISA(fir_load_two);
void fir_render_two(const struct fir *fir, const struct convolver *convolver, struct stereo *out)
	PER_ISA(fir_render_two);
