/* SPDX-License-Identifier: MIT */
/*
 *   left + i right -> FFT -> two spectra -> history x partitions -> one spectrum -> inverse FFT
 *
 * A block is padded with zeros to twice its length, and a partition holds two blocks of taps. The
 * second half of the result is then what the past adds to one block of output.
 */
#include "dsp/stages/ir/partition.h"

/* A GROUP of real parts, then a GROUP of imaginary ones. */
#define BIN_FLOATS ((size_t)2 * GROUP)
/* A transform this long is too much for one tick, so it is done a pass at a time. */
#define LONG_TRANSFORM 4096
#define MOST_PASSES 5

/* From DC to half the rate, which starts a group of its own. */
static size_t count_groups(const struct span *span)
{
	return span->block / GROUP + 1;
}

/* The ticks that a block waits for its result, in frames. */
static uint32_t delay_of(uint32_t block)
{
	return block - TICK;
}

void span_init(struct span *span, uint32_t block, uint32_t end, uint32_t n_paths, struct pool *pool)
{
	span->block = block;
	span->n_paths = n_paths;
	span->n_partitions = (end - delay_of(block) + block - 1) / block;
	fft_init(&span->fft, 2 * block, pool);
	span->spectra =
		pool_floats(pool, count_groups(span) * span->n_partitions * n_paths * BIN_FLOATS);
}

void span_state_init(struct span_state *state, const struct span *span, struct pool *pool)
{
	pool_floats(pool, GROUP); /* the zeros that convolve_tick() needs before its input */
	state->input = split_take(pool, span->fft.size);
	state->spectrum = split_take(pool, span->fft.size);
	state->scratch = split_take(pool, span->fft.size);
	state->output[0] = split_take(pool, span->fft.size);
	state->output[1] = split_take(pool, span->fft.size);
	state->history =
		pool_floats(pool, count_groups(span) * span->n_partitions * 2 * BIN_FLOATS);
}

INLINE struct cvec load_bins(const float *from)
{
	return (struct cvec){ load(from), load(from + GROUP) };
}

INLINE void store_bins(float *to, struct cvec x)
{
	store(to, x.re);
	store(to + GROUP, x.im);
}

/* separate() reads bin 0 as bin `size`, which lies in the spare line of a split. */
static void wrap(struct split spectrum, size_t size)
{
	spectrum.re[size] = spectrum.re[0];
	spectrum.im[size] = spectrum.im[0];
}

/* From the spectrum of a + i b, stores twice that of a, and then twice that of b. */
INLINE void separate(struct split spectrum, size_t size, size_t bin, float *to)
{
	struct cvec x = cload(spectrum, bin), y = cload(spectrum, size - bin - (LANES - 1));

	y = (struct cvec){ reverse(y.re), reverse(y.im) };
	store_bins(to, (struct cvec){ x.re + y.re, x.im - y.im });
	store_bins(to + BIN_FLOATS, (struct cvec){ x.im + y.im, y.re - x.re });
}

INLINE void combine(struct split spectrum, size_t size, size_t bin, struct cvec a, struct cvec b)
{
	cstore(spectrum, bin, (struct cvec){ a.re - b.im, a.im + b.re });
	cstore(spectrum, size - bin - (LANES - 1),
	       (struct cvec){ reverse(a.re + b.im), reverse(b.re - a.im) });
}

/* The scale makes up for the inverse transform, and for two calls of separate(). */
static void load_two_paths(const struct span *span, const struct velour_clip *clip, uint32_t end,
                           size_t partition, enum path path, const struct span_state *state)
{
	size_t size = span->fft.size, first = delay_of(span->block) + partition * span->block;
	struct split spectrum = state->spectrum;

	for (size_t i = 0; i < size; i++) {
		size_t tap = first + i;
		float scale =
			tap >= span_first_tap(span->block) && tap < end ? 0.25f / (float)size : 0;

		spectrum.re[i] = scale * clip_tap(clip, path, tap);
		spectrum.im[i] = scale * clip_tap(clip, path + 1, tap);
	}
	fft_forward(&span->fft, spectrum, spectrum, state->scratch);
	wrap(spectrum, size);
	for (size_t bin = 0; bin < count_groups(span) * GROUP; bin += LANES) {
		size_t at = (bin / GROUP * span->n_partitions + partition) * span->n_paths + path;

		separate(spectrum, size, bin, span->spectra + at * BIN_FLOATS + bin % GROUP);
	}
}

void span_load(const struct span *span, const struct velour_clip *clip, uint32_t end,
               const struct span_state *state)
{
	for (size_t partition = 0; partition < span->n_partitions; partition++)
		for (enum path path = 0; path < span->n_paths; path += 2)
			load_two_paths(span, clip, end, partition, path, state);
}

INLINE void accumulate(struct cvec sum[2], const float *history, const float *taps, size_t count,
                       size_t n_paths)
{
	for (; count > 0; count--, history += 2 * BIN_FLOATS, taps += n_paths * BIN_FLOATS) {
		struct cvec left = load_bins(history), right = load_bins(history + BIN_FLOATS);

		sum[0] = cadd(sum[0], cmul(left, load_bins(taps + PATH_LL * BIN_FLOATS)));
		sum[1] = cadd(sum[1], cmul(right, load_bins(taps + PATH_RR * BIN_FLOATS)));
		if (n_paths == MOST_PATHS) {
			sum[1] = cadd(sum[1], cmul(left, load_bins(taps + PATH_LR * BIN_FLOATS)));
			sum[0] = cadd(sum[0], cmul(right, load_bins(taps + PATH_RL * BIN_FLOATS)));
		}
	}
}

INLINE void multiply(const struct span *span, const struct span_state *state, size_t from,
                     size_t to, size_t n_paths)
{
	size_t size = span->fft.size, ring = span->n_partitions, newest = state->newest;
	size_t before_wrap = state->n_blocks < ring - newest ? state->n_blocks : ring - newest;
	size_t after_wrap = state->n_blocks - before_wrap;
	struct split in = state->spectrum, out = state->output[!state->playing];

	for (size_t bin = from * GROUP; bin < to * GROUP; bin += LANES) {
		size_t first = bin / GROUP * ring, lane = bin % GROUP;
		float *history = state->history + first * 2 * BIN_FLOATS + lane;
		const float *taps = span->spectra + first * n_paths * BIN_FLOATS + lane;
		struct cvec sum[2] = { 0 };

		separate(in, size, bin, history + newest * 2 * BIN_FLOATS);
		accumulate(sum, history + newest * 2 * BIN_FLOATS, taps, before_wrap, n_paths);
		accumulate(sum, history, taps + before_wrap * n_paths * BIN_FLOATS, after_wrap,
		           n_paths);
		combine(out, size, bin, sum[0], sum[1]);
	}
}

/* Does one of `n_parts` parts of the bins. */
static void multiply_part(const struct span *span, struct span_state *state, size_t part,
                          size_t n_parts)
{
	size_t from = count_groups(span) * part / n_parts,
	       to = count_groups(span) * (part + 1) / n_parts;

	if (part == 0)
		wrap(state->spectrum, span->fft.size);
	if (span->n_paths == MOST_PATHS)
		multiply(span, state, from, to, MOST_PATHS);
	else
		multiply(span, state, from, to, 2);
}

static void transform_part(const struct span *span, struct span_state *state, size_t part,
                           struct split in, struct split out)
{
	if (span->fft.size < LONG_TRANSFORM) {
		fft_forward(&span->fft, in, out, state->scratch);
		return;
	}
	if (part == 0)
		state->transform = (struct fft_progress){ .from = in };
	fft_pass(&span->fft, &state->transform, out, state->scratch);
}

static void work(const struct span *span, struct span_state *state)
{
	size_t ticks = span->block / TICK, phase = state->phase;
	size_t passes = span->fft.size < LONG_TRANSFORM ? 1 : MOST_PASSES;
	struct split out = state->output[!state->playing], swapped = { out.im, out.re };

	if (phase < passes)
		transform_part(span, state, phase, state->input, state->spectrum);
	if (ticks == 1)
		multiply_part(span, state, 0, 1);
	else if (phase >= passes && phase < ticks - passes)
		multiply_part(span, state, phase - passes, ticks - 2 * passes);
	if (phase >= ticks - passes)
		transform_part(span, state, phase - (ticks - passes), swapped, swapped);
	if (phase == ticks - 1) {
		state->playing = !state->playing;
		state->has_output = true;
	}
}

void span_advance(const struct span *span, struct span_state *state)
{
	if (!state->started) {
		state->started = true;
		return;
	}
	state->phase = (state->phase + 1) & (span->block / TICK - 1);
	if (state->phase == 0) {
		state->newest = (state->newest ? state->newest : span->n_partitions) - 1;
		state->n_blocks += state->n_blocks < span->n_partitions;
	}
	if (state->n_blocks > 0)
		work(span, state);
}

void span_render(const struct span *span, const struct span_state *state, const float *left,
                 const float *right, struct stereo *sum)
{
	size_t at = (size_t)state->phase * TICK,
	       from = span->block + ((at + TICK) & (span->block - 1));
	struct split input = state->input, output = state->output[state->playing];

	for_each_vec(i)
		cstore(input, at + i, (struct cvec){ load(left + i), load(right + i) });
	if (!state->has_output)
		return;
	for_each_vec(i) {
		store(sum->ch[0] + i, load(sum->ch[0] + i) + load(output.re + from + i));
		store(sum->ch[1] + i, load(sum->ch[1] + i) + load(output.im + from + i));
	}
}
