/* SPDX-License-Identifier: MIT */
/* A gain on the centre channel, where films keep their dialogue. */
#include "dsp/stage.h"

struct dialogue {
	float target;
	struct ramp gain;
};

static float gain_db(const float *value)
{
	return amount_of(value, VELOUR_DIALOGUE_ENABLED, VELOUR_DIALOGUE_GAIN);
}

static bool wanted(const struct controls *controls)
{
	return gain_db(controls->value) != 0;
}

static void clear(void *state, enum depth depth)
{
	struct dialogue *dialogue = state;

	(void)depth;
	ramp_jump(&dialogue->gain, 1);
}

static bool advance(void *state, const struct tick *tick)
{
	struct dialogue *dialogue = state;

	if (tick->changed)
		dialogue->target = db_to_gain(gain_db(tick->value));
	ramp_advance(&dialogue->gain, dialogue->target, tick->smoothing);
	return !ramp_rests_at(&dialogue->gain, 1);
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct dialogue *dialogue = state;

	(void)tick;
	curve_scale(dialogue->gain.curve, bus->ch[0], bus->ch[0]);
}

DEFINE_STAGE(dialogue) = {
	.size = sizeof(struct dialogue),
	.spread = SPREAD_CENTRE,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
};
