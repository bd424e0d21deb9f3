/* SPDX-License-Identifier: MIT */
/* Stereo width: a gain on the Side of each pair, so L + R is untouched. */
#include "dsp/stage.h"

struct stereo_width {
	struct ramp extra; /* how much of L - R goes to the left, and comes off the right */
};

static float extra_of(const float *value)
{
	return is_on(value, VELOUR_STEREO_ENABLED) ? (fraction(value, VELOUR_STEREO_WIDTH) - 1) / 2
	                                           : 0;
}

static bool wanted(const struct controls *controls)
{
	return extra_of(controls->value) != 0;
}

static void clear(void *state, enum depth depth)
{
	struct stereo_width *width = state;

	(void)depth;
	ramp_jump(&width->extra, 0);
}

static bool advance(void *state, const struct tick *tick)
{
	struct stereo_width *width = state;

	ramp_advance(&width->extra, extra_of(tick->value), tick->smoothing);
	return !ramp_rests_at(&width->extra, 0);
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct curve extra = ((struct stereo_width *)state)->extra.curve;
	float *left = bus->ch[0], *right = bus->ch[1];

	(void)tick;
	/* From Mid and Side, so that at a width of 0 both channels have the same bits. */
	for_each_vec(i) {
		vec mid = (load(left + i) + load(right + i)) * 0.5f;
		vec side = (load(left + i) - load(right + i)) * (0.5f + curve_at(extra, i));

		store(left + i, mid + side);
		store(right + i, mid - side);
	}
}

DEFINE_STAGE(stereo) = {
	.size = sizeof(struct stereo_width),
	.spread = SPREAD_PAIRS,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
};
