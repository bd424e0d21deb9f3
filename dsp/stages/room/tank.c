/* SPDX-License-Identifier: MIT */
/*
 * A Schroeder and Moorer tank for each channel.
 *
 *   in -> pre-delay -+-> eight damped combs in parallel -+-> four all-pass diffusers -> out
 *                    +------- first reflection ----------+
 *
 * Every lag is a different prime at every size, so no two echoes keep coinciding. A new size
 * crossfades to new taps: sliding them would bend the pitch of the tail.
 */
#include "dsp/stages/room/tank.h"

/* At a scale of 1. They rise from left to right to the next left, and so stay distinct. */
static const float COMB_SECONDS[TANK_COMBS][2] = {
	{ 0.0251f, 0.0258f }, { 0.0267f, 0.0273f }, { 0.0282f, 0.0291f }, { 0.0297f, 0.0306f },
	{ 0.0315f, 0.0321f }, { 0.0330f, 0.0338f }, { 0.0344f, 0.0353f }, { 0.0361f, 0.0369f },
};
static const float DIFFUSER_SECONDS[TANK_DIFFUSERS][2] = {
	{ 0.0023f, 0.0027f },
	{ 0.0039f, 0.0044f },
	{ 0.0061f, 0.0068f },
	{ 0.0093f, 0.0101f },
};

/* At the smallest size, and at the largest. */
static const float SCALE[2] = { 0.65f, 2.2f };
static const float PREDELAY_SECONDS[2] = { 0.005f, 0.05f };
static const float FEEDBACK[2] = { 0.55f, 0.93f };
static const float DIFFUSION[2] = { 0.5f, 0.65f };
/* What a comb loses at DAMPING_HZ on each round. Tuned for the decay times. */
static const float DAMPING_DB[2] = { 0.4f, 0.12f };
#define DAMPING_HZ 5000.f
/* The two taps that damp a comb are about this far apart. */
#define DAMPING_SECONDS (1.f / 48000)

/* More than the way from any lag to the next unused prime. */
#define PRIME_SLACK 96

static float at_size(const float ends[2], float size)
{
	return ends[0] + (ends[1] - ends[0]) * size;
}

static bool is_prime(uint32_t odd)
{
	for (uint32_t factor = 3; factor * factor <= odd; factor += 2)
		if (odd % factor == 0)
			return false;
	return true;
}

/* The first prime from `frames` on that is longer than the last one given out. */
static uint32_t next_lag(uint32_t frames, uint32_t *last)
{
	uint32_t lag = (frames > *last ? frames : *last + 1) | 1;

	while (!is_prime(lag))
		lag += 2;
	return *last = lag;
}

/* The weight of the second tap that loses `db` at DAMPING_HZ, as far as the rate allows. */
static float damping_weight(const struct tank *tank, float db)
{
	float angle = 2 * PI * DAMPING_HZ * (float)tank->damping_lag / tank->rate;
	float product = (1 - db_to_gain(-2 * db)) / (2 - 2 * cosf(smaller(angle, PI)));

	return 0.5f - sqrtf(larger(0.25f - product, 0));
}

static struct tank_shape shape_of(const struct tank *tank, float size)
{
	float scale = at_size(SCALE, size), feedback = at_size(FEEDBACK, size);
	float damping = damping_weight(tank, at_size(DAMPING_DB, size));
	float comb_power = feedback * feedback / (1 - feedback * feedback);
	/* A diffuser reads what it wrote a vector ago at the latest. */
	uint32_t last = GROUP;
	struct tank_shape shape = {
		.size = size,
		.predelay = frames_in(at_size(PREDELAY_SECONDS, size), tank->rate),
		.input_gain = 1 / sqrtf(TANK_COMBS * comb_power + feedback * feedback),
		.diffusion = at_size(DIFFUSION, size),
		.feedback = { feedback * (1 - damping), feedback * damping },
	};

	for (size_t k = 0; k < TANK_DIFFUSERS; k++)
		for (size_t c = 0; c < 2; c++)
			shape.diffuser[c][k] = next_lag(
				frames_in(DIFFUSER_SECONDS[k][c] * scale, tank->rate), &last);
	for (size_t k = 0; k < TANK_COMBS; k++)
		for (size_t c = 0; c < 2; c++)
			shape.comb[c][k] =
				next_lag(frames_in(COMB_SECONDS[k][c] * scale, tank->rate), &last);
	return shape;
}

void tank_init(struct tank *tank, float rate, struct pool *pool)
{
	tank->rate = rate;
	tank->damping_lag = frames_in(larger(DAMPING_SECONDS, 1 / rate), rate);
	tank->shape = shape_of(tank, 1);
	for (size_t c = 0; c < 2; c++) {
		delay_init(&tank->predelay[c], tank->shape.predelay, pool);
		for (size_t k = 0; k < TANK_COMBS; k++)
			delay_init(&tank->comb[c][k], tank->shape.comb[c][k] + PRIME_SLACK, pool);
		for (size_t k = 0; k < TANK_DIFFUSERS; k++)
			delay_init(&tank->diffuser[c][k], tank->shape.diffuser[c][k] + PRIME_SLACK,
			           pool);
	}
}

void tank_clear(struct tank *tank)
{
	for (size_t c = 0; c < 2; c++) {
		delay_clear(&tank->predelay[c]);
		for (size_t k = 0; k < TANK_COMBS; k++)
			delay_clear(&tank->comb[c][k]);
		for (size_t k = 0; k < TANK_DIFFUSERS; k++)
			delay_clear(&tank->diffuser[c][k]);
	}
}

void tank_advance(struct tank *tank, float size, struct smoothing smoothing)
{
	/* A size that comes during a crossfade waits for its end. */
	if (size != tank->shape.size && (smoothing.ticks == 0 || ramp_rests_at(&tank->fade, 1))) {
		tank->old_shape = tank->shape;
		tank->shape = shape_of(tank, size);
		ramp_jump(&tank->fade, 0);
	}
	ramp_advance(&tank->fade, 1, smoothing);
}

/* One channel's tick. `fading` is a constant, so the usual case has no trace of the old shape. */
struct pass {
	const struct tank *tank;
	const struct tank_shape *old, *new;
	size_t channel;
	uint32_t frame;
	bool fading;
	struct curve fade;
};

INLINE vec blend(const struct pass *pass, size_t i, vec old, vec new)
{
	return pass->fading ? lerp(old, new, curve_at(pass->fade, i)) : new;
}

/* Leaves the combs' input in `audio`, and the first reflection in `sum`. */
INLINE void predelay(const struct pass *pass, float *audio, vec *sum)
{
	const struct delay *line = &pass->tank->predelay[pass->channel];
	const struct tank_shape *a = pass->old, *b = pass->new;

	delay_write(line, pass->frame, audio);

	const float *old = delay_tap(line, pass->frame, a->predelay);
	const float *new = delay_tap(line, pass->frame, b->predelay);

	UNROLL
	for_each_vec(i) {
		vec in = blend(pass, i, load(old + i) * a->input_gain,
		               load(new + i) * b->input_gain);

		store(audio + i, in);
		sum[i / LANES] = in * blend(pass, i, splat(a->feedback[0] + a->feedback[1]),
		                            splat(b->feedback[0] + b->feedback[1]));
	}
}

struct comb_taps {
	const float *near, *far;
	float near_gain, far_gain;
};

INLINE struct comb_taps comb_taps(const struct pass *pass, const struct tank_shape *shape, size_t k)
{
	const struct delay *line = &pass->tank->comb[pass->channel][k];
	uint32_t lag = shape->comb[pass->channel][k];

	return (struct comb_taps){ delay_tap(line, pass->frame, lag),
		                   delay_tap(line, pass->frame, lag + pass->tank->damping_lag),
		                   shape->feedback[0], shape->feedback[1] };
}

INLINE vec comb_echo(struct comb_taps taps, size_t i)
{
	return load(taps.near + i) * taps.near_gain + load(taps.far + i) * taps.far_gain;
}

INLINE void comb(const struct pass *pass, size_t k, const float *in, vec *sum)
{
	float *line = delay_open(&pass->tank->comb[pass->channel][k], pass->frame);
	struct comb_taps old = comb_taps(pass, pass->old, k), new = comb_taps(pass, pass->new, k);

	UNROLL
	for_each_vec(i) {
		vec echo = blend(pass, i, comb_echo(old, i), comb_echo(new, i));

		store(line + i, load(in + i) + echo);
		sum[i / LANES] += echo;
	}
}

INLINE void diffuse(const struct pass *pass, size_t k, vec *audio)
{
	const struct delay *delay = &pass->tank->diffuser[pass->channel][k];
	float *line = delay_open(delay, pass->frame);
	const float *old = delay_tap(delay, pass->frame, pass->old->diffuser[pass->channel][k]);
	const float *new = delay_tap(delay, pass->frame, pass->new->diffuser[pass->channel][k]);
	vec old_gain = splat(pass->old->diffusion), new_gain = splat(pass->new->diffusion);

	UNROLL
	for_each_vec(i) {
		vec gain = blend(pass, i, old_gain, new_gain);
		vec echo = blend(pass, i, load(old + i), load(new + i));
		vec fed = audio[i / LANES] + gain * echo;

		store(line + i, fed);
		audio[i / LANES] = echo - gain * fed;
	}
}

INLINE void render(const struct tank *tank, uint32_t frame, bool fading, struct stereo *audio)
{
	for (size_t c = 0; c < 2; c++) {
		struct pass pass = { tank,  &tank->old_shape, &tank->shape,    c,
			             frame, fading,           tank->fade.curve };
		vec sum[TICK / LANES];

		predelay(&pass, audio->ch[c], sum);
		for (size_t k = 0; k < TANK_COMBS; k++)
			comb(&pass, k, audio->ch[c], sum);
		for (size_t k = 0; k < TANK_DIFFUSERS; k++)
			diffuse(&pass, k, sum);
		UNROLL
		for_each_vec(i)
			store(audio->ch[c] + i, sum[i / LANES]);
	}
}

void tank_render(const struct tank *tank, uint32_t frame, struct stereo *audio)
{
	if (ramp_rests_at(&tank->fade, 1))
		render(tank, frame, false, audio);
	else
		render(tank, frame, true, audio);
}
