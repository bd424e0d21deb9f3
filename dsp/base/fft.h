/* SPDX-License-Identifier: MIT */
/*
 * A complex FFT for powers of two from 64 up, in natural order, with no scaling. It is our own
 * because FFTW's planner is shared by a whole process, which plugins cannot use safely.
 */
#pragma once

#include "dsp/base/pool.h"
#include "dsp/base/vec.h"

/* Complex numbers, as two arrays. */
struct split {
	float *re, *im;
};

struct cvec {
	vec re, im;
};

struct fft {
	uint32_t size;
	float *twiddles;
};

static inline struct split split_take(struct pool *pool, size_t count)
{
	/* The spare line keeps the two halves out of each other's cache sets. */
	float *re = pool_floats(pool, count + POOL_ALIGNMENT / sizeof(float));

	return (struct split){ re, pool_floats(pool, count + POOL_ALIGNMENT / sizeof(float)) };
}

INLINE struct cvec cload(struct split from, size_t i)
{
	return (struct cvec){ load(from.re + i), load(from.im + i) };
}

INLINE void cstore(struct split to, size_t i, struct cvec x)
{
	store(to.re + i, x.re);
	store(to.im + i, x.im);
}

INLINE struct cvec cadd(struct cvec a, struct cvec b)
{
	return (struct cvec){ a.re + b.re, a.im + b.im };
}

INLINE struct cvec cmul(struct cvec a, struct cvec b)
{
	return (struct cvec){ a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}

void fft_init(struct fft *fft, uint32_t size, struct pool *pool) PER_ISA(fft_init);

/* `out` may be `in`. `scratch` is as long as they are. */
void fft_forward(const struct fft *fft, struct split in, struct split out, struct split scratch)
	PER_ISA(fft_forward);

/* A transform that is under way. It starts as zeros, with its input in `from`. */
struct fft_progress {
	size_t count; /* of interleaved transforms */
	const float *w;
	struct split from;
	bool is_in_scratch;
};

/* Does the next pass, if one is left. Only the first reads the input. */
void fft_pass(const struct fft *fft, struct fft_progress *progress, struct split out,
              struct split scratch) PER_ISA(fft_pass);

static inline void fft_inverse(const struct fft *fft, struct split in, struct split out,
                               struct split scratch)
{
	fft_forward(fft, (struct split){ in.im, in.re }, (struct split){ out.im, out.re }, scratch);
}
