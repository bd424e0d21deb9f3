/* SPDX-License-Identifier: MIT */
/*
 * A chorus that lives in the Side only, so the mono sum is untouched.
 *
 *   (L + R) / 2 -> delay -+-> voice at 15 ms, swung by a sine ---(+)-> high-pass -> L += , R -=
 *                         +-> voice at 23 ms, swung by a cosine -(-)
 */
#include "dsp/chorus.h"

static const float CENTRE_SECONDS[2] = { 0.015f, 0.023f };
#define SWING_SECONDS 0.006f
#define HIGH_PASS_HZ 300.f

/*
 * A change of swing bends the pitch, so it is slow. With the fastest oscillator, a delay then moves
 * by less than half a frame in half a GROUP, as read_voice() needs.
 */
#define SWING_RAMP_SECONDS 0.06f

#define TURN 0x1p32f

void chorus_init(struct chorus *chorus, float rate, struct pool *pool)
{
	for (size_t voice = 0; voice < 2; voice++)
		chorus->centre[voice] = frames_in(CENTRE_SECONDS[voice], rate);
	delay_init(&chorus->mid, chorus->centre[1] + frames_in(SWING_SECONDS, rate) + GROUP, pool);
	filter_append(&chorus->high_pass, HIGH_PASS(BUTTERWORTH_DAMPING));
	filter_tune(&chorus->high_pass, 0, HIGH_PASS_HZ, rate);
	filter_advance(&chorus->high_pass, PACE_JUMP);
	chorus->swing_pace = pace_of(SWING_RAMP_SECONDS, rate);
}

void chorus_stop(struct chorus *chorus)
{
	if (chorus->awake)
		delay_clear(&chorus->mid);
	chorus->high_pass_state = (struct filter_state){ 0 };
	ramp_jump(&chorus->send, 0);
	ramp_jump(&chorus->amount, 0);
	ramp_jump(&chorus->speed, 0);
	chorus->phase = 0;
	chorus->awake = false;
}

static void swing(struct chorus *chorus, const struct controls *controls, float amount)
{
	struct pace pace = chorus->awake ? chorus->swing_pace : PACE_JUMP;
	vec sine, cosine;

	chorus->phase += (uint32_t)(ramp_value(&chorus->speed) * TURN);
	ramp_advance(&chorus->speed,
	             controls->value[VELOUR_CHORUS_RATE] * tick_seconds(controls->rate), pace);
	ramp_advance(&chorus->swing, amount * SWING_SECONDS * controls->rate, pace);

	vsincos(splat((float)chorus->phase / TURN), &sine, &cosine);
	chorus->sine = sine[0];
	chorus->cosine = cosine[0];
	chorus->radians_per_tick = 2 * PI * ramp_value(&chorus->speed);
}

void chorus_advance(struct chorus *chorus, const struct controls *controls)
{
	float amount = amount_of(controls->value, VELOUR_CHORUS_ENABLED, VELOUR_CHORUS_AMOUNT) /
	               100 * controls->action;

	ramp_advance(&chorus->amount, amount, controls->pace);
	if (ramp_rests_at(&chorus->amount, 0)) {
		if (chorus->awake)
			chorus_stop(chorus);
		return;
	}
	ramp_advance(&chorus->send, 0.5f, controls->pace);
	filter_state_advance(&chorus->high_pass_state);
	swing(chorus, controls, amount);
	chorus->awake = true;
}

/*
 * The delay's output `lag + offset` frames ago, by Catmull-Rom interpolation. The lanes' offsets
 * have at most two whole parts, so five plain loads hold every sample needed.
 */
INLINE vec read_voice(const struct delay *delay, uint32_t frame, uint32_t lag, vec offset)
{
	vec whole = vround(offset - 0.5f), t = offset - whole;
	float least = vround(offset - 1)[LANES / 2];
	ivec further = whole > least;
	const float *x = delay_tap(delay, frame, lag + (uint32_t)(int32_t)least + 3);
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
	float sine = chorus->sine, cosine = chorus->cosine, radians = chorus->radians_per_tick;
	struct curve swing = chorus->swing.curve;

	for_each_vec(i) {
		/* The oscillator turns on from the tick's start by a small angle. */
		vec x = tick_position(i) * radians, x2 = x * x;
		vec frames = curve_at(swing, i);
		vec s = frames * (x - x * x2 * (1.f / 6)), c = frames * (1 - x2 * 0.5f);
		uint32_t at = frame + (uint32_t)i;

		store(difference + i,
		      read_voice(&chorus->mid, at, chorus->centre[0], sine * c + cosine * s) -
		              read_voice(&chorus->mid, at, chorus->centre[1],
		                         cosine * c - sine * s));
	}
}

void chorus_render(struct chorus *chorus, const struct controls *controls, struct stereo *audio)
{
	ALIGNED float side[TICK];

	if (!chorus->awake)
		return;

	for_each_vec(i)
		store(side + i, load(audio->ch[0] + i) + load(audio->ch[1] + i));
	curve_scale(chorus->send.curve, side, delay_open(&chorus->mid, controls->frame));

	read_voices(chorus, controls->frame, side);
	filter_render(&chorus->high_pass, &chorus->high_pass_state, side, side);
	curve_scale(chorus->amount.curve, side, side);
	for_each_vec(i) {
		store(audio->ch[0] + i, load(audio->ch[0] + i) + load(side + i));
		store(audio->ch[1] + i, load(audio->ch[1] + i) - load(side + i));
	}
}
