/* SPDX-License-Identifier: MIT */
/*
 * Stockham's self-sorting FFT. A first pass of radix 8 leaves eight interleaved transforms, so
 * every later pass works on whole vectors.
 */
#include "dsp/base/fft.h"

#include <math.h>

static void put_twiddle(float *re, float *im, size_t numerator, size_t denominator)
{
	double angle = -2 * M_PI * (double)numerator / (double)denominator;

	*re = (float)cos(angle);
	*im = (float)sin(angle);
}

/* For the next pass, while the transforms are `length` long. */
INLINE size_t radix_for(size_t length)
{
	return length == 4 || length == 16 ? 4 : 8;
}

/* The twiddles lie in the order in which the passes read them. */
void fft_init(struct fft *fft, uint32_t size, struct pool *pool)
{
	float *w = pool_floats(pool, 2 * (size_t)size);

	*fft = (struct fft){ size, w };
	if (!w)
		return;
	for (size_t group = 0; group < size / 8; group += GROUP)
		for (size_t k = 1; k < 8; k++, w += 2 * (size_t)GROUP)
			for (size_t i = 0; i < GROUP; i++)
				put_twiddle(w + i, w + GROUP + i, k * (group + i), size);
	for (size_t length = size / 8; length > 1; length /= radix_for(length))
		for (size_t p = 1; p < length / radix_for(length); p++)
			for (size_t k = 1; k < radix_for(length); k++, w += 2)
				put_twiddle(w, w + 1, k * p, length);
}

INLINE struct cvec csub(struct cvec a, struct cvec b)
{
	return (struct cvec){ a.re - b.re, a.im - b.im };
}

/* (a, b) becomes (a + b, a - b). */
INLINE void butterfly(struct cvec *a, struct cvec *b)
{
	struct cvec sum = cadd(*a, *b);

	*b = csub(*a, *b);
	*a = sum;
}

/* (a, b) becomes (a - ib, a + ib). */
INLINE void turned_butterfly(struct cvec *a, struct cvec *b)
{
	struct cvec minus = { a->re + b->im, a->im - b->re };

	*b = (struct cvec){ a->re - b->im, a->im + b->re };
	*a = minus;
}

INLINE void dft4(struct cvec x[4])
{
	struct cvec a = x[0], b = x[1], c = x[2], d = x[3];

	butterfly(&a, &c);
	butterfly(&b, &d);
	butterfly(&a, &b);
	turned_butterfly(&c, &d);
	x[0] = a;
	x[1] = c;
	x[2] = b;
	x[3] = d;
}

INLINE struct cvec eighth_turn(struct cvec x)
{
	return (struct cvec){ (x.re + x.im) * (float)M_SQRT1_2, (x.im - x.re) * (float)M_SQRT1_2 };
}

INLINE void dft8(struct cvec x[8])
{
	struct cvec even[4] = { x[0], x[2], x[4], x[6] }, odd[4] = { x[1], x[3], x[5], x[7] };

	dft4(even);
	dft4(odd);
	odd[1] = eighth_turn(odd[1]);
	odd[3] = eighth_turn(odd[3]);
	butterfly(&even[0], &odd[0]);
	butterfly(&even[1], &odd[1]);
	turned_butterfly(&even[2], &odd[2]);
	turned_butterfly(&even[3], &odd[3]);
	UNROLL
	for (size_t k = 0; k < 4; k++) {
		x[k] = even[k];
		x[k + 4] = odd[k];
	}
}

INLINE const float *first_pass(size_t size, const float *w, struct split in, struct split out)
{
	size_t stride = size / 8;

	for (size_t group = 0; group < stride; group += GROUP, w += 14 * (size_t)GROUP) {
		for (size_t lane = 0; lane < GROUP; lane += LANES) {
			struct cvec x[8];
			vec re[8], im[8];

			UNROLL
			for (size_t k = 0; k < 8; k++)
				x[k] = cload(in, group + lane + k * stride);
			dft8(x);
			UNROLL
			for (size_t k = 1; k < 8; k++) {
				const float *at = w + (k - 1) * 2 * GROUP + lane;

				x[k] = cmul(x[k], (struct cvec){ load(at), load(at + GROUP) });
			}
			UNROLL
			for (size_t k = 0; k < 8; k++) {
				re[k] = x[k].re;
				im[k] = x[k].im;
			}
			store_columns(out.re + 8 * (group + lane), re);
			store_columns(out.im + 8 * (group + lane), im);
		}
	}
	return w;
}

INLINE void dft(size_t radix, struct cvec x[8])
{
	if (radix == 4)
		dft4(x);
	else
		dft8(x);
}

/* One butterfly of each of `count` interleaved transforms. With no `w`, its twiddles are all 1. */
INLINE void butterflies(size_t size, size_t radix, size_t count, size_t from, const float *w,
                        struct split in, struct split out)
{
	for (size_t i = 0; i < count; i += LANES) {
		struct cvec x[8];

		UNROLL
		for (size_t k = 0; k < radix; k++)
			x[k] = cload(in, from + i + k * (size / radix));
		dft(radix, x);
		UNROLL
		for (size_t k = 0; k < radix; k++) {
			if (w && k > 0)
				x[k] = cmul(x[k], (struct cvec){ splat(w[2 * k - 2]),
				                                 splat(w[2 * k - 1]) });
			cstore(out, radix * from + k * count + i, x[k]);
		}
	}
}

/* Splits each of `count` interleaved transforms into `radix`. The last pass works in place too. */
INLINE const float *later_pass(size_t size, size_t radix, size_t count, const float *w,
                               struct split in, struct split out)
{
	butterflies(size, radix, count, 0, NULL, in, out);
	for (size_t from = count; from < size / radix; from += count, w += 2 * (radix - 1))
		butterflies(size, radix, count, from, w, in, out);
	return w;
}

INLINE void next_pass(size_t size, struct fft_progress *p, struct split out, struct split scratch)
{
	if (p->count >= size)
		return;

	size_t radix = radix_for(size / p->count);

	p->is_in_scratch = p->count * radix < size && !p->is_in_scratch;

	struct split to = p->is_in_scratch ? scratch : out;

	p->w = radix == 4 ? later_pass(size, 4, p->count, p->w, p->from, to)
	                  : later_pass(size, 8, p->count, p->w, p->from, to);
	p->from = to;
	p->count *= radix;
}

/*
 * With a constant size, the first passes are written out, so that all their strides are constants.
 */
INLINE void transform(size_t size, const float *w, struct split in, struct split out,
                      struct split scratch)
{
	struct fft_progress p = { 8, first_pass(size, w, in, scratch), scratch, true };

	if (__builtin_constant_p(size)) {
		next_pass(size, &p, out, scratch);
		next_pass(size, &p, out, scratch);
		next_pass(size, &p, out, scratch);
	}
	while (p.count < size)
		next_pass(size, &p, out, scratch);
}

void fft_forward(const struct fft *fft, struct split in, struct split out, struct split scratch)
{
	/*
	 * The sizes that run all the time at 44.1 and 48 kHz; knowing one halves the loop overhead.
	 */
	if (fft->size == 128)
		transform(128, fft->twiddles, in, out, scratch);
	else if (fft->size == 512)
		transform(512, fft->twiddles, in, out, scratch);
	else if (fft->size == 2048)
		transform(2048, fft->twiddles, in, out, scratch);
	else
		transform(fft->size, fft->twiddles, in, out, scratch);
}

void fft_pass(const struct fft *fft, struct fft_progress *progress, struct split out,
              struct split scratch)
{
	if (progress->count > 0)
		next_pass(fft->size, progress, out, scratch);
	else
		*progress = (struct fft_progress){
			8, first_pass(fft->size, fft->twiddles, progress->from, scratch), scratch,
			true
		};
}
