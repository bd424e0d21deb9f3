/* SPDX-License-Identifier: MIT */
/*
 * Crossfeed, with the ratio between the ears that Boris Mikhaylov's bs2b has.
 *
 *   Mid ------------------------------------------+-> left, right
 *   Side -> (direct - cross) / (direct + cross) --+
 *
 * Filtering only the Side leaves mono sound as it is.
 */
#include "dsp/base/cascade.h"
#include "dsp/stage.h"

static bool wanted(const struct controls *controls)
{
	return is_on(controls->value, VELOUR_CROSSFEED_ENABLED);
}

static void clear(void *state, enum depth depth)
{
	(void)depth;
	cascade_clear(state);
}

/* A digital one-pole low-pass is (1 + s) / (1 + a s), with s = 1 at a quarter of the rate. */
static double pole_at(double hz, double rate)
{
	return 1 / tanh(M_PI * hz / rate);
}

/* Cross is l times one such low-pass, and direct is 1 less h times another. */
static void design_side(struct cascade_channel *side, const struct tick *tick)
{
	double rate = (double)tick->rate, hz = (double)tick->value[VELOUR_CROSSFEED_FREQUENCY];
	double feed = (double)tick->value[VELOUR_CROSSFEED_LEVEL], cross_db = -3 - 5 * feed / 6;
	double l = pow(10, cross_db / 20), h = 1 - pow(10, (-3 + feed / 6) / 20);
	double a = pole_at(hz, rate), b = pole_at(hz * exp2((cross_db - 20 * log10(h)) / 12), rate);
	double direct[3] = { 1 - h, (1 - h) * a + b - h, (b - h) * a },
	       cross[3] = { l, l * (1 + b), l * b };
	struct analog_section section;

	for (size_t i = 0; i < 3; i++) {
		section.top[i] = direct[i] - cross[i];
		section.bottom[i] = direct[i] + cross[i];
	}

	struct biquad_pair pair = biquad_from_analog(section, rate / 4, rate);

	side->gain_db = pair.gain_db;
	cascade_append(side, pair.spec[0]);
	cascade_append(side, pair.spec[1]);
}

static bool advance(void *state, const struct tick *tick)
{
	if (tick->changed) {
		struct cascade_design design = { 0 };

		if (is_on(tick->value, VELOUR_CROSSFEED_ENABLED))
			design_side(&design.ch[0], tick);
		cascade_set(state, &design);
	}
	return cascade_advance(state, tick->rate, tick->smoothing);
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	float *left = bus->ch[0], *right = bus->ch[1];
	ALIGNED float side[1][TICK];

	(void)tick;
	for_each_vec(i)
		store(side[0] + i, (load(left + i) - load(right + i)) * 0.5f);
	cascade_render(state, side, 1);
	for_each_vec(i) {
		vec mid = (load(left + i) + load(right + i)) * 0.5f;

		store(left + i, mid + load(side[0] + i));
		store(right + i, mid - load(side[0] + i));
	}
}

DEFINE_STAGE(crossfeed) = {
	.size = sizeof(struct cascade),
	.spread = SPREAD_FRONT,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
};
