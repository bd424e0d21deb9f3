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
/* This many vectors of bins are summed at once, in registers. */
#define VECS_AT_ONCE ((size_t)2)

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

static void finish_block(struct tier *tier)
{
	tier->newest = (tier->newest - 1) & (tier->n_history - 1);
	fft_forward(&tier->fft, tier->input,
	            spectrum_in(tier->history, tier->fft.size, tier->newest), tier->scratch);
}

void convolver_advance(struct convolver *self)
{
	struct tier *last = &self->tier[self->n_tiers - 1];

	self->at = (self->at + TICK) & (last->block - 1);
	self->known_blocks += self->at == 0 && self->known_blocks < last->n_history;
	finish_block(self->at == 0 ? last : &self->tier[0]);
}

INLINE void put_tick(struct tier *tier, size_t at, const float *left, const float *right)
{
	struct split input = tier->input;

	UNROLL
	for_each_vec(i)
		cstore(input, at + i,
		       (struct cvec){ load(left + i), right ? load(right + i) : splat(0) });
}

void convolver_feed(struct convolver *self, const float *left, const float *right)
{
	for (size_t t = 0; t < self->n_tiers; t++)
		put_tick(&self->tier[t], t == 0 ? 0 : self->at, left, right);
}

void convolver_recall(struct convolver *self, const struct delay *left, const struct delay *right,
                      uint32_t frame, uint32_t n_taps)
{
	struct tier *last = &self->tier[self->n_tiers - 1];

	if (self->known_blocks * last->block >= n_taps)
		return;
	for (uint32_t lag = n_taps; lag > 0; finish_block(last))
		for (size_t at = 0; at < last->block; at += TICK, lag -= TICK)
			put_tick(last, at, delay_tap(left, frame, lag),
			         right ? delay_tap(right, frame, lag) : NULL);
	self->known_blocks = n_taps / last->block;
}

void fir_init(struct fir *fir, const struct convolver *convolver, struct pool *pool)
{
	for (size_t t = 0; t < convolver->n_tiers; t++) {
		const struct tier *tier = &convolver->tier[t];

		fir->tier[t].partitions = pool_floats(pool, 2 * tier->fft.size * tier->n_history);
		fir->tier[t].tail = split_take(pool, tier->fft.size);
	}
	fir->ahead = split_take(pool, 2 * (size_t)convolver_block(convolver));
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
	fir->has_ahead = false;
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

/* The spectrum of the block that ended `age` blocks ago, from bin `i` on. */
INLINE struct split history_at(const struct tier *tier, size_t bins, size_t age, size_t i)
{
	return spectrum_in(tier->history + i, bins, (tier->newest + age) & (tier->n_history - 1));
}

/*
 * The spectrum of this block's tail, and with `ahead` most of the next one's too. Fetching the
 * spectra takes longer than the arithmetic, and this way they are fetched for every second block.
 */
INLINE void sum_partitions(const struct fir_tier *fir, const struct tier *tier, size_t bins,
                           size_t n_partitions, const struct split *ahead)
{
	for (size_t i = 0; i < bins; i += VECS_AT_ONCE * LANES) {
		struct split newer = history_at(tier, bins, 0, i);
		struct split taps = spectrum_in(fir->partitions + i, bins, 0);
		struct cvec now[VECS_AT_ONCE], next[VECS_AT_ONCE] = { 0 };

		UNROLL
		for (size_t k = 0; k < VECS_AT_ONCE; k++)
			now[k] = cmul(cload(newer, k * LANES), cload(taps, k * LANES));
		for (size_t p = 1; p < n_partitions; p++) {
			struct split older = history_at(tier, bins, p, i);

			taps = spectrum_in(fir->partitions + i, bins, p);
			UNROLL
			for (size_t k = 0; k < VECS_AT_ONCE; k++) {
				struct cvec tap = cload(taps, k * LANES);

				now[k] = cadd(now[k], cmul(cload(older, k * LANES), tap));
				if (ahead)
					next[k] = cadd(next[k], cmul(cload(newer, k * LANES), tap));
			}
			newer = older;
		}
		UNROLL
		for (size_t k = 0; k < VECS_AT_ONCE; k++) {
			cstore(fir->tail, i + k * LANES, now[k]);
			if (ahead)
				cstore(*ahead, i + k * LANES, next[k]);
		}
	}
}

INLINE void sum_last_tier(struct fir *fir, const struct fir_tier *part, const struct tier *tier,
                          size_t bins)
{
	struct split newest = history_at(tier, bins, 0, 0),
		     taps = spectrum_in(part->partitions, bins, 0);
	struct split ahead = fir->ahead, tail = part->tail;

	if (fir->has_ahead)
		for (size_t i = 0; i < bins; i += LANES)
			cstore(tail, i,
			       cadd(cload(ahead, i), cmul(cload(newest, i), cload(taps, i))));
	else
		sum_partitions(part, tier, bins, fir->n_taps / tier->block, &ahead);
	fir->has_ahead = !fir->has_ahead;
}

void fir_advance(struct fir *fir, const struct convolver *convolver)
{
	size_t last = convolver->n_tiers - 1, block = convolver_block(convolver),
	       at = convolver->at;
	const struct tier *tier = &convolver->tier[at == 0 ? last : 0];
	const struct fir_tier *part = &fir->tier[at == 0 ? last : 0];

	/* The usual size, as a constant, spares the inner loop its multiplications. */
	if (last == 0)
		sum_last_tier(fir, part, tier, 2 * (size_t)TICK);
	else if (at == 0)
		sum_last_tier(fir, part, tier, 2 * block);
	else
		sum_partitions(part, tier, 2 * (size_t)TICK, at / TICK, NULL);
	fft_inverse(&tier->fft, part->tail, part->tail, tier->scratch);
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
