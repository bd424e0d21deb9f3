/* SPDX-License-Identifier: MIT */
#include "dsp/clock.h"

/*
 * Copies bits, so bypass keeps even NaN as it is. A whole tick is the usual case, and is inlined.
 */
INLINE void copy(float *to, const float *from, size_t frames)
{
	if (frames == TICK) {
		UNROLL
		for_each_vec(i)
			store(to + i, load(from + i));
	} else {
		memcpy(to, from, frames * sizeof(float));
	}
}

/* A zero's sign can depend on later samples of the tick; adding 0 makes it +0. */
INLINE void deliver(float *to, const float *from, size_t frames)
{
	if (frames == TICK) {
		UNROLL
		for_each_vec(i)
			store(to + i, load(from + i) + 0.f);
	} else {
		for (size_t i = 0; i < frames; i++)
			to[i] = from[i] + 0.f;
	}
}

INLINE void gather(float *tick, size_t filled, const float *from, size_t frames)
{
	if (filled == 0 && frames < TICK)
		memset(tick, 0, TICK * sizeof(float));
	copy(tick + filled, from, frames);
}

/* Plays `frames` frames from `at` on, all within one tick. */
INLINE void play(struct clock *clock, const struct velour_io *io, size_t at, size_t frames)
{
	struct chain *chain = &clock->chain;
	const uint8_t *lane = chain->layout.lane;
	size_t n_channels = chain->layout.channels, filled = clock->filled;
	struct frames out;

	/* All inputs are read before any output is written, since they may share buffers. */
	for (size_t c = 0; c < n_channels; c++)
		gather(clock->in.ch[lane[c]], filled, io->in[c] + at, frames);
	if (chain_is_bypassed(chain)) {
		bool scales = !ramp_rests_at(&chain->dry_gain, 1);

		for (size_t c = 0; scales && c < n_channels; c++)
			curve_scale(chain->dry_gain.curve, clock->in.ch[c], out.ch[c]);
		for (size_t c = 0; c < n_channels; c++)
			copy(io->out[c] + at, (scales ? &out : &clock->in)->ch[lane[c]] + filled,
			     frames);
		return;
	}

	bool has_side = io->side[0] && io->side[1];

	for (size_t c = 0; has_side && c < 2; c++)
		gather(clock->side.ch[c], filled, io->side[c] + at, frames);
	chain_render(chain, &clock->in, has_side ? &clock->side : NULL, &out);
	for (size_t c = 0; c < n_channels; c++)
		deliver(io->out[c] + at, out.ch[lane[c]] + filled, frames);
}

void clock_run(struct clock *clock, const struct velour_io *io, size_t frames)
{
	for (size_t at = 0; at < frames;) {
		size_t part =
			frames - at < TICK - clock->filled ? frames - at : TICK - clock->filled;

		if (clock->filled == 0) {
			chain_advance(&clock->chain, clock->changed ? clock->value : NULL);
			clock->changed = false;
		}
		play(clock, io, at, part);
		clock->filled = (uint32_t)((clock->filled + part) % TICK);
		at += part;
	}
}
