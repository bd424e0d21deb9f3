/* SPDX-License-Identifier: MIT */
/*
 * A chorus that lives in the Side only, so the mono sum is untouched.
 *
 *   (L + R) / 2 -> delay -+-> voice at 15 ms, swung by a sine ---(+)-> high-pass -> L += , R -=
 *                         +-> voice at 23 ms, swung by a cosine -(-)
 */
#include "dsp/base/delay.h"
#include "dsp/base/filter.h"
#include "dsp/stage.h"

static const float CENTRE_SECONDS[2] = { 0.015f, 0.023f };
#define SWING_SECONDS 0.006f
#define HIGH_PASS_HZ 300.f

/*
 * A change of swing bends the pitch, so it is slow. With the fastest oscillator, a delay then moves
 * by less than half a frame in half a GROUP, as read_voice() needs.
 */
#define SWING_RAMP_SECONDS 0.06f

#define TURN 0x1p32f

struct chorus {
	struct filter high_pass;
	struct filter_state high_pass_state;
	struct delay mid;
	uint32_t centre[2]; /* of each voice, in frames */
	struct smoothing swing_smoothing;
	bool awake;

	struct ramp send, amount;
	struct ramp swing; /* in frames */
	struct ramp speed; /* in turns a tick */
	uint32_t phase;    /* at the tick's start; a whole turn wraps */
	float sine, cosine, radians_per_tick;
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct chorus *chorus = state;
	float rate = setup->rate;

	for (size_t voice = 0; voice < 2; voice++)
		chorus->centre[voice] = frames_in(CENTRE_SECONDS[voice], rate);
	delay_init(&chorus->mid, chorus->centre[1] + frames_in(SWING_SECONDS, rate) + GROUP, pool);
	filter_append(&chorus->high_pass, HIGH_PASS(BUTTERWORTH_DAMPING));
	filter_tune(&chorus->high_pass, 0, HIGH_PASS_HZ, rate);
	filter_advance(&chorus->high_pass, NO_SMOOTHING);
	chorus->swing_smoothing = smoothing_of(SWING_RAMP_SECONDS, rate);
}

static bool wanted(const struct controls *controls)
{
	return controls->action_is_up &&
	       amount_of(controls->value, VELOUR_CHORUS_ENABLED, VELOUR_CHORUS_AMOUNT) > 0;
}

static void clear(void *state, enum depth depth)
{
	struct chorus *chorus = state;

	(void)depth;
	if (chorus->awake)
		delay_clear(&chorus->mid);
	chorus->high_pass_state = (struct filter_state){ 0 };
	ramp_jump(&chorus->send, 0);
	ramp_jump(&chorus->amount, 0);
	ramp_jump(&chorus->speed, 0);
	chorus->phase = 0;
	chorus->awake = false;
}

static void swing(struct chorus *chorus, const struct tick *tick, float amount)
{
	struct smoothing smoothing = chorus->awake ? chorus->swing_smoothing : NO_SMOOTHING;
	vec sine, cosine;

	chorus->phase += (uint32_t)(ramp_value(&chorus->speed) * TURN);
	ramp_advance(&chorus->speed, tick->value[VELOUR_CHORUS_RATE] * tick_seconds(tick->rate),
	             smoothing);
	ramp_advance(&chorus->swing, amount * SWING_SECONDS * tick->rate, smoothing);

	vsincos(splat((float)chorus->phase / TURN), &sine, &cosine);
	chorus->sine = sine[0];
	chorus->cosine = cosine[0];
	chorus->radians_per_tick = 2 * PI * ramp_value(&chorus->speed);
}

static bool advance(void *state, const struct tick *tick)
{
	struct chorus *chorus = state;
	float amount = amount_of(tick->value, VELOUR_CHORUS_ENABLED, VELOUR_CHORUS_AMOUNT) / 100 *
	               tick->action;

	ramp_advance(&chorus->amount, amount, tick->smoothing);
	if (ramp_rests_at(&chorus->amount, 0)) {
		if (chorus->awake)
			clear(chorus, CLEAR_ALL);
		return false;
	}
	ramp_advance(&chorus->send, 0.5f, tick->smoothing);
	filter_state_advance(&chorus->high_pass_state);
	swing(chorus, tick, amount);
	chorus->awake = true;
	return true;
}

/* How far each voice is from its centre, in frames. */
static void find_offsets(const struct chorus *chorus, float offsets[2][TICK])
{
	float sine = chorus->sine, cosine = chorus->cosine, radians = chorus->radians_per_tick;
	struct curve swing = chorus->swing.curve;

	UNROLL
	for_each_vec(i) {
		/* The oscillator turns on from the tick's start by a small angle. */
		vec x = tick_position(i) * radians, x2 = x * x;
		vec frames = curve_at(swing, i);
		vec s = frames * (x - x * x2 * (1.f / 6)), c = frames * (1 - x2 * 0.5f);

		store(offsets[0] + i, sine * c + cosine * s);
		store(offsets[1] + i, cosine * c - sine * s);
	}
}

/*
 * The delay's output `lag + offset` frames ago, by Catmull-Rom interpolation. The lanes' offsets
 * have at most two whole parts, so five plain loads hold every sample needed.
 */
INLINE vec read_voice(const struct delay *delay, uint32_t frame, uint32_t lag, const float *offset)
{
	vec whole = vround(load(offset) - 0.5f), t = load(offset) - whole;
	vec least = vround(splat(offset[LANES / 2]) - 1);
	ivec further = whole > least;
	const float *x = delay_tap(delay, frame, lag + (uint32_t)(int32_t)least[0] + 3);
	vec tap[4]; /* newest first */

	UNROLL
	for (size_t k = 0; k < 4; k++)
		tap[k] = pick(further, load(x + 3 - k), load(x + 4 - k));

	vec step = tap[2] - tap[1];
	vec slope_in = (tap[2] - tap[0]) * 0.5f, slope_out = (tap[3] - tap[1]) * 0.5f;
	vec cubic = (slope_in - step) + (slope_out - step);

	return tap[1] + t * (slope_in + t * (step - slope_in - cubic + t * cubic));
}

static void read_voices(const struct chorus *chorus, uint32_t frame, float *difference)
{
	ALIGNED float offsets[2][TICK];

	find_offsets(chorus, offsets);
	for_each_vec(i) {
		uint32_t at = frame + (uint32_t)i;

		store(difference + i,
		      read_voice(&chorus->mid, at, chorus->centre[0], offsets[0] + i) -
		              read_voice(&chorus->mid, at, chorus->centre[1], offsets[1] + i));
	}
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct chorus *chorus = state;
	ALIGNED float side[TICK];

	for_each_vec(i)
		store(side + i, load(bus->ch[0] + i) + load(bus->ch[1] + i));
	curve_scale(chorus->send.curve, side, delay_open(&chorus->mid, tick->frame));

	read_voices(chorus, tick->frame, side);
	filter_render(&chorus->high_pass, &chorus->high_pass_state, &side, 1);
	curve_scale(chorus->amount.curve, side, side);
	for_each_vec(i) {
		store(bus->ch[0] + i, load(bus->ch[0] + i) + load(side + i));
		store(bus->ch[1] + i, load(bus->ch[1] + i) - load(side + i));
	}
}

DEFINE_STAGE(chorus) = {
	.size = sizeof(struct chorus),
	.spread = SPREAD_PAIRS,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
};
