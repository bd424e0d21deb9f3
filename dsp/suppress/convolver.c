/* SPDX-License-Identifier: MIT */
/*
 * What a tick adds to its own output is summed directly. What it adds to later ticks is a product
 * of spectra, one partition for each tick of distance. The taps are real, so the channels ride
 * through one complex transform as left + i right.
 */
#include "dsp/suppress/convolver.h"

static struct split split_of(struct partition *partition)
{
	return (struct split){ partition->re, partition->im };
}

void convolver_init(struct convolver *self, uint32_t most_taps, struct pool *pool)
{
	fft_init(&self->fft, CONVOLVER_BINS, pool);
	self->n_past = most_taps / TICK;
	self->past = pool_take(pool, self->n_past, sizeof(*self->past));
}

void convolver_clear(struct convolver *self)
{
	memset(self->input, 0, sizeof(self->input));
	memset(self->past, 0, self->n_past * sizeof(*self->past));
}

void convolver_advance(struct convolver *self)
{
	struct partition scratch;

	self->newest = (self->newest - 1) & (self->n_past - 1);
	fft_forward(&self->fft,
	            (struct split){ self->input[0].all + GROUP, self->input[1].all + GROUP },
	            split_of(&self->past[self->newest]), split_of(&scratch));
}

void convolver_feed(struct convolver *self, const struct stereo *audio)
{
	for (size_t c = 0; c < 2; c++)
		for_each_vec(i)
			store(self->input[c].all + GROUP + i, load(audio->ch[c] + i));
}

void fir_init(struct fir *fir, uint32_t most_taps, struct pool *pool)
{
	fir->partitions = pool_take(pool, most_taps / TICK, sizeof(*fir->partitions));
}

void fir_load(struct fir *fir, const struct convolver *convolver, const float *taps,
              uint32_t n_taps)
{
	struct partition segment, scratch;

	memcpy(fir->head, taps, sizeof(fir->head));
	memset(segment.im, 0, sizeof(segment.im));
	fir->n_partitions = n_taps / TICK;
	for (size_t p = 0; p < fir->n_partitions; p++) {
		/* Scaled here for the inverse transform. */
		for (size_t i = 0; i < CONVOLVER_BINS; i += LANES)
			store(segment.re + i, load(taps + p * TICK + i) * (1.f / CONVOLVER_BINS));
		fft_forward(&convolver->fft, split_of(&segment), split_of(&fir->partitions[p]),
		            split_of(&scratch));
	}
}

void fir_advance(struct fir *fir, const struct convolver *convolver)
{
	enum {
		BATCH = 4
	}; /* vectors that are summed at once, in registers */
	size_t mask = convolver->n_past - 1;
	struct partition sum, scratch;

	for (size_t i = 0; i < CONVOLVER_BINS; i += (size_t)BATCH * LANES) {
		struct cvec total[BATCH] = { 0 };

		for (size_t p = 0; p < fir->n_partitions; p++) {
			struct split past =
				split_of(&convolver->past[(convolver->newest + p) & mask]);
			struct split taps = split_of(&fir->partitions[p]);

			UNROLL
			for (size_t k = 0; k < BATCH; k++)
				total[k] = cadd(total[k], cmul(cload(past, i + k * LANES),
				                               cload(taps, i + k * LANES)));
		}
		UNROLL
		for (size_t k = 0; k < BATCH; k++)
			cstore(split_of(&sum), i + k * LANES, total[k]);
	}
	fft_inverse(&convolver->fft, split_of(&sum), split_of(&sum), split_of(&scratch));

	/* The first half has wrapped around. */
	for_each_vec(i)
		cstore((struct split){ fir->tail.ch[0], fir->tail.ch[1] }, i,
		       cload(split_of(&sum), TICK + i));
}

/* Taps a GROUP apart use the same shifted inputs, so each of those is loaded once. */
INLINE void render_head(const float *head, const float *in, const float *tail, float *out)
{
	vec sum[TICK / LANES];

	UNROLL
	for_each_vec(i)
		sum[i / LANES] = load(tail + i);
	for (size_t shift = 0; shift < GROUP; shift++) {
		UNROLL
		for_each_vec(from) {
			vec x = load(in + from - shift);

			UNROLL
			for (size_t lag = 0; lag < TICK; lag += GROUP)
				if (from + lag < TICK)
					sum[(from + lag) / LANES] += x * head[lag + shift];
		}
	}
	UNROLL
	for_each_vec(i)
		store(out + i, sum[i / LANES]);
}

void fir_render(const struct fir *fir, const struct convolver *convolver, struct stereo *out)
{
	for (size_t c = 0; c < 2; c++)
		render_head(fir->head, convolver->input[c].all + GROUP, fir->tail.ch[c],
		            out->ch[c]);
}
