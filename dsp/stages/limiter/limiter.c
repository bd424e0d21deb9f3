/* SPDX-License-Identifier: MIT */
/*
 * One gain for all channels, exactly 1 while the signal is under the ceiling.
 *
 *   in -+-> delay -------------------------------------> x -> out
 *       +-> true peaks -> needed reduction -> look-ahead -^
 *
 * With the look-ahead off there is no delay, and the gain drops at once on a sample's own peak.
 */
#include "dsp/base/lookahead.h"
#include "dsp/latency.h"
#include "dsp/stage.h"
#include "dsp/stages/limiter/true_peak.h"

#define RELEASE_SECONDS 0.08f

struct limiter {
	uint32_t channels;
	struct true_peak detector;
	struct lookahead gain;
	struct delay audio[VELOUR_MAX_CHANNELS];
	/* The highest ceiling that the audio in the delay may have been limited to. */
	struct hold ceiling;
	float trim_target;
	struct ramp trim; /* output.gain */
	float least_gain; /* since the meters were read */
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct limiter *limiter = state;
	float rate = setup->rate;
	struct lookahead_shares shares = lookahead_shares_at((uint32_t)rate);

	limiter->channels = setup->channels;
	limiter->least_gain = 1;
	true_peak_init(&limiter->detector, shares.true_peak);
	lookahead_init(&limiter->gain, shares.limiter, RELEASE_SECONDS, rate, pool);
	hold_init(&limiter->ceiling, rate, pool);
	for (size_t c = 0; c < limiter->channels; c++)
		delay_init(&limiter->audio[c], shares.true_peak + shares.limiter, pool);
}

static bool wanted(const struct controls *controls)
{
	return is_on(controls->value, VELOUR_LIMITER_ALWAYS) ||
	       controls->value[VELOUR_OUTPUT_GAIN] != 0;
}

static uint32_t latency(uint32_t rate, const struct controls *controls)
{
	struct lookahead_shares shares = lookahead_shares_at(rate);

	return is_on(controls->value, VELOUR_LIMITER_LOOKAHEAD) ? shares.true_peak + shares.limiter
	                                                        : 0;
}

static void clear(void *state, enum depth depth)
{
	struct limiter *limiter = state;

	(void)depth;
	lookahead_clear(&limiter->gain);
	hold_clear(&limiter->ceiling);
	ramp_jump(&limiter->trim, 1);
	for (size_t c = 0; c < limiter->channels; c++)
		delay_clear(&limiter->audio[c]);
}

static bool advance(void *state, const struct tick *tick)
{
	struct limiter *limiter = state;
	struct curve ceiling = tick->ceiling.curve;

	if (tick->changed)
		limiter->trim_target = db_to_gain(tick->value[VELOUR_OUTPUT_GAIN]);
	ramp_advance(&limiter->trim, limiter->trim_target, tick->smoothing);
	lookahead_advance(&limiter->gain);
	hold_add(&limiter->ceiling,
	         larger(ceiling.start, larger(ceiling.point[0], ceiling.point[1])));
	limiter->least_gain = smaller(limiter->least_gain, 1 - lookahead_reduction(&limiter->gain));
	return true;
}

/* Returns false when nothing comes near the ceiling. */
static bool find_need(const struct limiter *limiter, const struct tick *tick,
                      const float *const *audio, float *need)
{
	struct curve ceiling = tick->ceiling.curve;
	float lowest = smaller(ceiling.start, smaller(ceiling.point[0], ceiling.point[1]));
	ALIGNED float peak[TICK];
	bool found = false;

	zero_tick(peak);
	for (size_t c = 0; c < limiter->channels; c++) {
		if (!ramp_rests_at(&tick->lookahead, 0))
			found |= true_peak_raise(&limiter->detector, audio[c], lowest, peak);
		if (!ramp_rests_at(&tick->lookahead, 1)) {
			for_each_vec(i)
				store(peak + i, vmax(load(peak + i), vabs(load(audio[c] + i))));
			found = true;
		}
	}
	if (!found)
		return false;
	UNROLL
	for_each_vec(i) {
		vec limit = curve_moves(&ceiling) ? curve_at(ceiling, i) : splat(ceiling.start);

		store(need + i, 1 - limit / vmax(load(peak + i), limit));
	}
	return true;
}

/* The clamp only catches rounding. */
INLINE void apply(const float *in, const float *gain, float ceiling, float *out)
{
	if (gain) {
		UNROLL
		for_each_vec(i)
			store(out + i, vclamp(load(in + i) * load(gain + i), -ceiling, ceiling));
	} else {
		UNROLL
		for_each_vec(i)
			store(out + i, vclamp(load(in + i), -ceiling, ceiling));
	}
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct limiter *limiter = state;
	uint32_t frame = tick->frame, lag = limiter->detector.reach + limiter->gain.span;
	size_t channels = limiter->channels;
	float ceiling = limiter->ceiling.largest;
	const float *now[VELOUR_MAX_CHANNELS];
	ALIGNED float need[TICK], early[TICK];
	struct lookahead_gain gain;

	for (size_t c = 0; c < channels; c++)
		now[c] = delay_write(&limiter->audio[c], frame, bus->ch[c]);

	bool is_early = !ramp_rests_at(&tick->lookahead, 1);
	bool near = find_need(limiter, tick, now, need);
	bool reduced = lookahead_render(&limiter->gain, frame, near ? need : NULL, is_early, &gain);

	for (size_t c = 0; c < channels; c++) {
		apply(delay_tap(&limiter->audio[c], frame, lag), reduced ? gain.smooth : NULL,
		      ceiling, bus->ch[c]);
		if (is_early) {
			apply(now[c], reduced ? gain.instant : NULL, ceiling, early);
			curve_crossfade(tick->lookahead.curve, early, bus->ch[c]);
		}
		if (!ramp_rests_at(&limiter->trim, 1))
			curve_scale(limiter->trim.curve, bus->ch[c], bus->ch[c]);
	}
}

static void read_meters(void *state, float *meters)
{
	struct limiter *limiter = state;

	meters[VELOUR_METER_LIMITER] = take_reduction_db(&limiter->least_gain);
}

DEFINE_STAGE(limiter) = {
	.size = sizeof(struct limiter),
	.spread = SPREAD_ALL,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.latency = latency,
	.read_meters = read_meters,
};
