/* SPDX-License-Identifier: MIT */
/*
 * Harmonic bass: the overtones of a deep note, from which the ear infers a note that a small
 * speaker cannot play.
 *
 *   in -+----------------------------------------------------------------------+-> out
 *       +-> mean -> low-pass -+-> / envelope -> polynomial -> x envelope -> band-pass
 *                             +-> held peak -> envelope
 *
 * The polynomial always sees a wave that peaks at 1, so the overtones keep their share at any
 * level.
 */
#include "dsp/base/dynamics.h"
#include "dsp/base/filter.h"
#include "dsp/base/hold.h"
#include "dsp/stage.h"

#define DEEP_HZ 120.f
#define RUMBLE_HZ 20.f
/* Of a fourth-order Butterworth filter. */
#define DAMPING_1 1.848f
#define DAMPING_2 0.765f
#define LOWEST_OVERTONE_HZ 90.f
#define HIGHEST_OVERTONE_HZ 400.f

#define RELEASE_SECONDS 0.1f
#define ROUNDING_SECONDS 0.003f
#define LEAST_ENVELOPE 1e-6f

/* The weights of Chebyshev's polynomials. More of the third adds mostly intermodulation. */
#define SECOND 0.55f
#define THIRD 0.34f
/* Until the envelope has caught up with an onset, the wave is over 1. Past this it is faded out. */
#define OVERLOAD 1.6f
#define LARGEST_WAVE 100.f

struct harmonics {
	struct filter deep, overtones, mellow;
	struct filter_state deep_state, overtones_state, mellow_state;
	bool is_lfe, awake;

	struct hold hold;
	float tick_peak, level, release_step;
	struct rounder rounder;
	struct curve envelope;
	struct ramp send, amount;
	float added_peak, most_added; /* of the last tick, and since the meters were read */
};

static void append(struct filter *filter, struct section section, float hz, float rate)
{
	filter_append(filter, section);
	filter_tune(filter, filter->n_sections - 1, hz, rate);
	filter_advance(filter, NO_SMOOTHING);
}

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct harmonics *self = state;
	float rate = setup->rate;

	self->is_lfe = setup->main_channels == 0;
	append(&self->deep, LOW_PASS(DAMPING_1), DEEP_HZ, rate);
	append(&self->deep, LOW_PASS(DAMPING_2), DEEP_HZ, rate);
	append(&self->deep, HIGH_PASS(BUTTERWORTH_DAMPING), RUMBLE_HZ, rate);
	append(&self->overtones, HIGH_PASS(DAMPING_1), LOWEST_OVERTONE_HZ, rate);
	append(&self->overtones, HIGH_PASS(DAMPING_2), LOWEST_OVERTONE_HZ, rate);
	append(&self->mellow, LOW_PASS(DAMPING_1), HIGHEST_OVERTONE_HZ, rate);
	append(&self->mellow, LOW_PASS(DAMPING_2), HIGHEST_OVERTONE_HZ, rate);
	hold_init(&self->hold, rate, pool);
	self->release_step = one_pole(tick_seconds(rate), RELEASE_SECONDS);
	self->rounder.step = one_pole(tick_seconds(rate), ROUNDING_SECONDS);
}

static float own_amount(const float *value)
{
	return amount_of(value, VELOUR_HARMONICS_ENABLED, VELOUR_BASS_HARMONICS) / 100;
}

static float amount(const float *value)
{
	return is_on(value, VELOUR_BASS_ENABLED) ? own_amount(value) : 0;
}

static bool wanted(const struct controls *controls)
{
	return controls->action_is_up && amount(controls->value) > 0;
}

static void clear(void *state, enum depth depth)
{
	struct harmonics *self = state;

	(void)depth;
	self->deep_state = self->overtones_state = self->mellow_state = (struct filter_state){ 0 };
	hold_clear(&self->hold);
	self->tick_peak = self->level = self->added_peak = 0;
	rounder_jump(&self->rounder, 0);
	curve_jump(&self->envelope, LEAST_ENVELOPE);
	ramp_jump(&self->send, 0);
	ramp_jump(&self->amount, 0);
	self->awake = false;
}

static bool advance(void *state, const struct tick *tick)
{
	struct harmonics *self = state;

	if (self->is_lfe)
		return false;
	ramp_advance(&self->amount, amount(tick->value) * tick->action, tick->smoothing);
	if (ramp_rests_at(&self->amount, 0)) {
		if (self->awake)
			clear(self, CLEAR_ALL);
		/* bass.enabled is another stage's row, whose change would not wake this one. */
		return own_amount(tick->value) > 0;
	}
	self->awake = true;
	ramp_advance(&self->send, 0.5f, tick->smoothing);
	filter_state_advance(&self->deep_state);
	filter_state_advance(&self->overtones_state);
	filter_state_advance(&self->mellow_state);

	float held = hold_add(&self->hold, self->tick_peak);

	self->level = larger(held, self->level + (held - self->level) * self->release_step);
	curve_add(&self->envelope, rounder_add(&self->rounder, self->level) + LEAST_ENVELOPE);
	self->most_added = larger(self->most_added, self->added_peak);
	return true;
}

static void shape(struct curve envelope, float *wave)
{
	for_each_vec(i) {
		vec size = curve_at(envelope, i);
		vec x = vclamp(load(wave + i) / size, -LARGEST_WAVE, LARGEST_WAVE), x2 = x * x;
		vec over = x2 * (1 / (OVERLOAD * OVERLOAD));
		/* The second's constant is left out, as the high-pass would only take it away. */
		vec overtones = 2 * SECOND * x2 + THIRD * x * (4 * x2 - 3);

		store(wave + i, size * overtones / (1 + over * over));
	}
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct harmonics *self = state;
	ALIGNED float wave[TICK];

	(void)tick;
	if (!self->awake)
		return;
	for_each_vec(i)
		store(wave + i, load(bus->ch[0] + i) + load(bus->ch[bus->channels - 1] + i));
	curve_scale(self->send.curve, wave, wave);
	filter_render(&self->deep, &self->deep_state, &wave, 1);
	self->tick_peak = peak_of(wave, TICK);
	shape(self->envelope, wave);
	filter_render(&self->overtones, &self->overtones_state, &wave, 1);
	filter_render(&self->mellow, &self->mellow_state, &wave, 1);
	curve_scale(self->amount.curve, wave, wave);
	self->added_peak = peak_of(wave, TICK);
	for (size_t c = 0; c < bus->channels; c++)
		for_each_vec(i)
			store(bus->ch[c] + i, load(bus->ch[c] + i) + load(wave + i));
}

static void read_meters(void *state, float *meters)
{
	struct harmonics *self = state;

	meters[VELOUR_METER_HARMONICS] = larger(meters[VELOUR_METER_HARMONICS], self->most_added);
	self->most_added = 0;
}

DEFINE_STAGE(harmonics) = {
	.size = sizeof(struct harmonics),
	.spread = SPREAD_GROUPS,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.read_meters = read_meters,
};
