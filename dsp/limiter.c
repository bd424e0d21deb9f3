/* SPDX-License-Identifier: MIT */
/*
 * One gain for both channels, exactly 1 while the signal is under the ceiling.
 *
 *   in -+-> delay -------------------------------------> x -> out
 *       +-> true peaks -> needed reduction -> look-ahead -^
 *
 * With the look-ahead off there is no delay, and the gain drops at once on a sample's own peak.
 */
#include "dsp/limiter.h"

#define RELEASE_SECONDS 0.08f

void limiter_init(struct limiter *limiter, float rate, uint32_t reach, uint32_t span,
                  struct pool *pool)
{
	true_peak_init(&limiter->detector, reach);
	lookahead_init(&limiter->gain, span, RELEASE_SECONDS, rate, pool);
	for (size_t c = 0; c < 2; c++)
		delay_init(&limiter->audio[c], reach + span, pool);
}

void limiter_stop(struct limiter *limiter)
{
	lookahead_clear(&limiter->gain);
	for (size_t c = 0; c < 2; c++)
		delay_clear(&limiter->audio[c]);
}

void limiter_advance(struct limiter *limiter)
{
	lookahead_advance(&limiter->gain);
}

/* Returns false when nothing comes near the ceiling. */
static bool find_need(const struct limiter *limiter, const struct controls *controls,
                      const float *const audio[2], float *need)
{
	struct curve ceiling = controls->ceiling.curve;
	float lowest = smaller(ceiling.start, smaller(ceiling.point[0], ceiling.point[1]));
	ALIGNED float peak[TICK] = { 0 };
	bool found = false;

	for (size_t c = 0; c < 2; c++) {
		if (!ramp_rests_at(&controls->lookahead, 0))
			found |= true_peak_raise(&limiter->detector, audio[c], lowest, peak);
		if (!ramp_rests_at(&controls->lookahead, 1)) {
			for_each_vec(i)
				store(peak + i, vmax(load(peak + i), vabs(load(audio[c] + i))));
			found = true;
		}
	}
	if (!found)
		return false;
	for_each_vec(i) {
		vec limit = curve_at(ceiling, i);

		store(need + i, 1 - limit / vmax(load(peak + i), limit));
	}
	return true;
}

/* The clamp only catches rounding, and a ceiling that drops while a peak is in the delay. */
static void apply(const float *in, const float *gain, struct curve ceiling, float *out)
{
	for_each_vec(i) {
		vec limit = curve_moves(&ceiling) ? curve_at(ceiling, i) : splat(ceiling.start);
		vec x = gain ? load(in + i) * load(gain + i) : load(in + i);

		store(out + i, vmin(vmax(x, -limit), limit));
	}
}

void limiter_render(struct limiter *limiter, const struct controls *controls, struct stereo *audio)
{
	uint32_t frame = controls->frame, lag = limiter->detector.reach + limiter->gain.span;
	const float *const now[2] = { delay_write(&limiter->audio[0], frame, audio->ch[0]),
		                      delay_write(&limiter->audio[1], frame, audio->ch[1]) };
	ALIGNED float need[TICK], early[TICK];
	struct lookahead_gain gain;
	bool near = find_need(limiter, controls, now, need);
	bool reduced = lookahead_render(&limiter->gain, frame, near ? need : NULL, &gain);

	for (size_t c = 0; c < 2; c++) {
		apply(delay_tap(&limiter->audio[c], frame, lag), reduced ? gain.smooth : NULL,
		      controls->ceiling.curve, audio->ch[c]);
		if (!ramp_rests_at(&controls->lookahead, 1)) {
			apply(now[c], reduced ? gain.instant : NULL, controls->ceiling.curve,
			      early);
			curve_crossfade(controls->lookahead.curve, early, audio->ch[c]);
		}
	}
}
