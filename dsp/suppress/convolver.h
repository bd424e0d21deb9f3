/* SPDX-License-Identifier: MIT */
/* Runs long filters over a stereo signal with no delay. Any number of filters share its past. */
#pragma once

#include "dsp/base/fft.h"
#include "dsp/base/tick.h"

#define CONVOLVER_BINS (2 * (size_t)TICK)

struct partition {
	ALIGNED float re[CONVOLVER_BINS];
	float im[CONVOLVER_BINS];
};

struct fir {
	ALIGNED float head[TICK];
	struct stereo tail; /* what earlier ticks add to this one */
	uint32_t n_partitions;
	struct partition *partitions;
};

struct convolver {
	/* This tick's input, between zeros that are never written. */
	struct {
		ALIGNED float all[GROUP + CONVOLVER_BINS];
	} input[2];
	struct fft fft;
	struct partition *past; /* the spectra of earlier ticks, in a ring */
	uint32_t n_past, newest;
};

/* `most_taps` is a power of two. */
void convolver_init(struct convolver *self, uint32_t most_taps, struct pool *pool)
	PER_ISA(convolver_init);
void convolver_clear(struct convolver *self) PER_ISA(convolver_clear);
void convolver_advance(struct convolver *self) PER_ISA(convolver_advance);
void convolver_feed(struct convolver *self, const struct stereo *audio) PER_ISA(convolver_feed);

void fir_init(struct fir *fir, uint32_t most_taps, struct pool *pool) PER_ISA(fir_init);

/* `taps` must be followed by a tick of zeros. */
void fir_load(struct fir *fir, const struct convolver *convolver, const float *taps,
              uint32_t n_taps) PER_ISA(fir_load);

/* After convolver_advance(), in each tick in which the filter is rendered. */
void fir_advance(struct fir *fir, const struct convolver *convolver) PER_ISA(fir_advance);

/* After convolver_feed(). */
void fir_render(const struct fir *fir, const struct convolver *convolver, struct stereo *out)
	PER_ISA(fir_render);
