/* SPDX-License-Identifier: MIT */
/*
 * What a tick adds to its own output is summed directly. What a block adds to later ones is a
 * product of spectra, with one partition of the taps for each block of distance. At high rates a
 * second tier of longer blocks keeps the partitions few. The taps are real, so the two channels
 * ride through one complex transform as left + i right.
 */
#include "dsp/stages/suppress/convolver.h"

#include "dsp/base/direct.h"

#define FRONT_ZEROS (POOL_ALIGNMENT / sizeof(float))

INLINE struct split spectrum_in(float *spectra, size_t bins, size_t index)
{
	return (struct split){ spectra + 2 * bins * index, spectra + 2 * bins * index + bins };
}

static void tier_init(struct tier *tier, uint32_t block, uint32_t reach, struct pool *pool)
{
	uint32_t bins = 2 * block;

	tier->block = block;
	tier->n_history = reach / block;
	fft_init(&tier->fft, bins, pool);
	pool_floats(pool, FRONT_ZEROS);
	tier->input.re = pool_floats(pool, bins);
	tier->input.im = pool_floats(pool, bins); /* behind the zeros at the end of `re` */
	tier->scratch = split_take(pool, bins);
	tier->history = pool_floats(pool, 2 * bins * tier->n_history);
}

void convolver_init(struct convolver *self, uint32_t block, uint32_t most_taps, struct pool *pool)
{
	self->n_tiers = block > TICK ? 2 : 1;
	if (self->n_tiers == 2)
		tier_init(&self->tier[0], TICK, block, pool);
	tier_init(&self->tier[self->n_tiers - 1], block, most_taps, pool);
}

/* The input needs no clearing: a block is whole again before it is read. */
void convolver_clear(struct convolver *self)
{
	for (struct tier *tier = self->tier; tier < self->tier + self->n_tiers; tier++)
		memset(tier->history, 0, 4 * sizeof(float) * tier->block * tier->n_history);
	self->at = 0;
}

static void finish_block(struct tier *tier)
{
	tier->newest = (tier->newest - 1) & (tier->n_history - 1);
	fft_forward(&tier->fft, tier->input,
	            spectrum_in(tier->history, tier->fft.size, tier->newest), tier->scratch);
}

void convolver_advance(struct convolver *self)
{
	self->at = (self->at + TICK) & (convolver_block(self) - 1);
	finish_block(&self->tier[self->at == 0 ? self->n_tiers - 1 : 0]);
}

void convolver_feed(struct convolver *self, const float *left, const float *right)
{
	for (size_t t = 0; t < self->n_tiers; t++) {
		struct split input = self->tier[t].input;
		size_t at = t == 0 ? 0 : self->at;

		for_each_vec(i)
			cstore(input, at + i,
			       (struct cvec){ load(left + i), right ? load(right + i) : splat(0) });
	}
}

void fir_init(struct fir *fir, const struct convolver *convolver, struct pool *pool)
{
	for (size_t t = 0; t < convolver->n_tiers; t++) {
		const struct tier *tier = &convolver->tier[t];

		fir->tier[t].partitions = pool_floats(pool, 2 * tier->fft.size * tier->n_history);
		fir->tier[t].tail = split_take(pool, tier->fft.size);
	}
}

/* A partition spans two blocks of taps, and is scaled here for the inverse transform. */
static void load_partitions(const struct fir_tier *fir, const struct tier *tier, size_t count,
                            const float *taps, const float *second, size_t n_taps)
{
	size_t bins = tier->fft.size;
	float scale = 1 / (float)bins;

	for (size_t p = 0, first = 0; p < count; p++, first += tier->block) {
		struct split partition = spectrum_in(fir->partitions, bins, p);

		for (size_t i = 0; i < bins; i += LANES) {
			vec tap = first + i < n_taps ? load(taps + first + i) : splat(0);
			vec other =
				second && first + i < n_taps ? load(second + first + i) : splat(0);

			cstore(partition, i, (struct cvec){ tap * scale, other * scale });
		}
		fft_forward(&tier->fft, partition, partition, tier->scratch);
	}
}

void fir_load_two(struct fir *fir, const struct convolver *convolver, const float *first,
                  const float *second, uint32_t n_taps)
{
	size_t last = convolver->n_tiers - 1, block = convolver_block(convolver);

	memcpy(fir->head[0], first, sizeof(fir->head[0]));
	if (second)
		memcpy(fir->head[1], second, sizeof(fir->head[1]));
	fir->n_taps = n_taps;
	load_partitions(&fir->tier[0], &convolver->tier[0], block / TICK - 1, first, second,
	                n_taps);
	load_partitions(&fir->tier[last], &convolver->tier[last], n_taps / block, first, second,
	                n_taps);
}

void fir_load(struct fir *fir, const struct convolver *convolver, const float *taps,
              uint32_t n_taps)
{
	fir_load_two(fir, convolver, taps, NULL, n_taps);
}

INLINE void sum_partitions(const struct fir_tier *fir, const struct tier *tier, size_t bins,
                           size_t n_partitions)
{
	enum {
		BATCH = 4
	}; /* vectors that are summed at once, in registers */
	size_t mask = tier->n_history - 1;

	for (size_t i = 0; i < bins; i += BATCH * LANES) {
		struct cvec total[BATCH] = { 0 };

		for (size_t p = 0; p < n_partitions; p++) {
			struct split history =
				spectrum_in(tier->history + i, bins, (tier->newest + p) & mask);
			struct split taps = spectrum_in(fir->partitions + i, bins, p);

			UNROLL
			for (size_t k = 0; k < BATCH; k++)
				total[k] = cadd(total[k], cmul(cload(history, k * LANES),
				                               cload(taps, k * LANES)));
		}
		UNROLL
		for (size_t k = 0; k < BATCH; k++)
			cstore(fir->tail, i + k * LANES, total[k]);
	}
}

static void make_tail(const struct fir_tier *fir, const struct tier *tier, size_t n_partitions)
{
	/* The usual size, as a constant, spares the inner loop its multiplications. */
	if (tier->block == TICK)
		sum_partitions(fir, tier, 2 * (size_t)TICK, n_partitions);
	else
		sum_partitions(fir, tier, tier->fft.size, n_partitions);
	fft_inverse(&tier->fft, fir->tail, fir->tail, tier->scratch);
}

void fir_advance(struct fir *fir, const struct convolver *convolver)
{
	size_t last = convolver->n_tiers - 1, block = convolver_block(convolver),
	       at = convolver->at;

	if (at == 0)
		make_tail(&fir->tier[last], &convolver->tier[last], fir->n_taps / block);
	else
		make_tail(&fir->tier[0], &convolver->tier[0], at / TICK);
	if (last == 0)
		return;

	for_each_vec(i) {
		struct cvec far = cload(fir->tier[1].tail, block + at + i);

		cstore(fir->tier[0].tail, TICK + i,
		       at == 0 ? far : cadd(far, cload(fir->tier[0].tail, TICK + i)));
	}
}

void fir_render(const struct fir *fir, const struct convolver *convolver, struct stereo *out)
{
	struct split in = convolver->tier[0].input, tail = fir->tier[0].tail;

	for (size_t c = 0; c < 2; c++)
		convolve_tick(fir->head[0], c == 0 ? in.re : in.im,
		              (c == 0 ? tail.re : tail.im) + TICK, out->ch[c]);
}

void fir_render_two(const struct fir *fir, const struct convolver *convolver, struct stereo *out)
{
	struct split tail = fir->tier[0].tail;

	for (size_t i = 0; i < 2; i++)
		convolve_tick(fir->head[i], convolver->tier[0].input.re,
		              (i == 0 ? tail.re : tail.im) + TICK, out->ch[i]);
}
