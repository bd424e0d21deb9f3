/* SPDX-License-Identifier: MIT */
/* The input gain, on every channel. */
#include "dsp/stage.h"

/* A boost can run into the limiter, whose steps are heard as clicks unless they are small. */
#define BOOST_RAMP_SECONDS 0.024f

struct input {
	struct smoothing boost_smoothing;
	float target;
	struct ramp gain;
	bool awake, boosting;
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct input *input = state;

	(void)pool;
	input->boost_smoothing = smoothing_of(BOOST_RAMP_SECONDS, setup->rate);
}

static bool wanted(const struct controls *controls)
{
	return controls->value[VELOUR_INPUT_GAIN] != 0;
}

static void clear(void *state, enum depth depth)
{
	struct input *input = state;

	(void)depth;
	input->awake = false;
}

static bool advance(void *state, const struct tick *tick)
{
	struct input *input = state;

	if (tick->changed)
		input->target = db_to_gain(tick->value[VELOUR_INPUT_GAIN]);
	if (!input->awake)
		ramp_jump(&input->gain, input->target);
	input->awake = true;

	/* A ramp under way keeps its speed, since a change of speed is a corner. */
	if (input->gain.ticks_left == 0)
		input->boosting = input->target > larger(input->gain.target, 1);
	ramp_advance(&input->gain, input->target,
	             input->boosting ? input->boost_smoothing : tick->smoothing);
	return !ramp_rests_at(&input->gain, 1);
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct input *input = state;

	(void)tick;
	for (size_t c = 0; c < bus->channels; c++)
		curve_scale(input->gain.curve, bus->ch[c], bus->ch[c]);
}

static bool is_moving(const void *state)
{
	return ((const struct input *)state)->gain.ticks_left > 0;
}

DEFINE_STAGE(input) = {
	.size = sizeof(struct input),
	.spread = SPREAD_ALL,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.is_moving = is_moving,
};
