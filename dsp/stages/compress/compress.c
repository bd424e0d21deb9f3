/* SPDX-License-Identifier: MIT */
/*
 * A feed-forward compressor with one gain for all channels.
 *
 *   in -+----------------------------------------------------------------> x -> out
 *       +-> held peak, or RMS -> static curve -> attack, release -> makeup -^
 *
 * The curve is the usual one with a quadratic knee, and the gain is smoothed in decibels.
 */
#include "dsp/base/dynamics.h"
#include "dsp/base/hold.h"
#include "dsp/stage.h"

#define RMS_SECONDS 0.008f
#define ROUNDING_SECONDS 0.001f
/* Slower than other controls, since these span many decibels. */
#define CONTROL_SECONDS 0.02f
/* Under this there is only noise, for which an upward compressor keeps the gain that it has. */
#define FLOOR_DB (-80.f)

enum control {
	THRESHOLD,
	SLOPE, /* dB of gain for each dB past the threshold */
	KNEE,
	BOOST,
	UPWARD,
	RMS,
	MAKEUP,
	N_CONTROLS
};

struct compressor {
	struct smoothing control_smoothing;
	float target[N_CONTROLS];
	struct ramp control[N_CONTROLS];
	float attack_step, release_step;
	bool awake;
	uint32_t ticks_to_listen; /* after it is switched on, until the detectors know the level */

	struct hold hold;
	struct rounder mean_power;
	float tick_peak, tick_power;

	float change_db; /* before the makeup */
	struct rounder rounder;
	struct ramp share; /* of all the gain in dB, which fades it in and out */
	struct curve gain;
	float least_db, most_db; /* since the meters were read */
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct compressor *self = state;

	hold_init(&self->hold, setup->rate, pool);
	self->control_smoothing = smoothing_of(CONTROL_SECONDS, setup->rate);
	self->mean_power.step = one_pole(tick_seconds(setup->rate), RMS_SECONDS);
	self->rounder.step = one_pole(tick_seconds(setup->rate), ROUNDING_SECONDS);
}

static bool wanted(const struct controls *controls)
{
	return is_on(controls->value, VELOUR_COMPRESS_ENABLED);
}

static void clear(void *state, enum depth depth)
{
	struct compressor *self = state;

	(void)depth;
	hold_clear(&self->hold);
	rounder_jump(&self->mean_power, 0);
	rounder_jump(&self->rounder, 0);
	ramp_jump(&self->share, 0);
	curve_jump(&self->gain, 1);
	self->tick_peak = self->tick_power = self->change_db = 0;
	self->awake = false;
}

static void set_targets(struct compressor *self, const struct tick *tick)
{
	const float *value = tick->value;
	float tick_ms = 1000 * tick_seconds(tick->rate);

	self->target[THRESHOLD] = value[VELOUR_COMPRESS_THRESHOLD];
	self->target[SLOPE] = 1 - 1 / value[VELOUR_COMPRESS_RATIO];
	self->target[KNEE] = value[VELOUR_COMPRESS_KNEE];
	self->target[BOOST] = value[VELOUR_COMPRESS_BOOST];
	self->target[UPWARD] = value[VELOUR_COMPRESS_DIRECTION];
	self->target[RMS] = value[VELOUR_COMPRESS_DETECTOR];
	self->target[MAKEUP] = value[VELOUR_COMPRESS_MAKEUP];
	self->attack_step = one_pole(tick_ms, value[VELOUR_COMPRESS_ATTACK]);
	self->release_step = one_pole(tick_ms, value[VELOUR_COMPRESS_RELEASE]);
}

static float now(const struct compressor *self, enum control control)
{
	return ramp_value(&self->control[control]);
}

static float detect_db(struct compressor *self)
{
	float peak = hold_add(&self->hold, self->tick_peak), rms = now(self, RMS);
	float power = rounder_add(&self->mean_power, self->tick_power);

	return power_to_db(peak * peak * (1 - rms) + power * rms);
}

/* 0 for a negative `db`, else `db`, with the corner rounded over the knee's width. */
static float past_threshold(float db, float knee)
{
	if (2 * fabsf(db) >= knee)
		return larger(db, 0);
	return (db + knee / 2) * (db + knee / 2) / (2 * knee);
}

static float static_change_db(const struct compressor *self, float level_db)
{
	float over = level_db - now(self, THRESHOLD), knee = now(self, KNEE);
	float down = -now(self, SLOPE) * past_threshold(over, knee);
	float most_up = now(self, BOOST);

	if (level_db < FLOOR_DB)
		most_up = clamped(self->change_db, 0, most_up);

	float up = smaller(now(self, SLOPE) * past_threshold(-over, knee), most_up);

	return down + (up - down) * now(self, UPWARD);
}

static void follow(struct compressor *self)
{
	float change_db = static_change_db(self, detect_db(self));
	float step = change_db < self->change_db ? self->attack_step : self->release_step;

	self->change_db += (change_db - self->change_db) * (self->ticks_to_listen > 0 ? 1 : step);
}

static bool advance(void *state, const struct tick *tick)
{
	struct compressor *self = state;
	bool on = is_on(tick->value, VELOUR_COMPRESS_ENABLED), jumps = tick->smoothing.ticks == 0;
	struct smoothing smoothing = jumps ? NO_SMOOTHING : self->control_smoothing;

	if (!on && ramp_rests_at(&self->share, 0)) {
		clear(self, CLEAR_ALL);
		return false;
	}
	if (tick->changed)
		set_targets(self, tick);
	for (size_t i = 0; i < N_CONTROLS; i++)
		ramp_advance(&self->control[i], self->target[i],
		             self->awake ? smoothing : NO_SMOOTHING);
	/* In the middle of music, the makeup must not come before a slow attack has caught up. */
	if (!self->awake)
		self->ticks_to_listen = jumps ? 0 : self->hold.length;
	self->awake = true;

	follow(self);
	if (self->ticks_to_listen > 0)
		self->ticks_to_listen--;
	else
		ramp_advance(&self->share, on ? 1 : 0, smoothing);

	float share = ramp_value(&self->share);
	float db = rounder_add(&self->rounder, self->change_db) * share;

	curve_follow(&self->gain, db_to_power((db + now(self, MAKEUP) * share) / 2),
	             tick->smoothing);
	self->least_db = smaller(self->least_db, db);
	self->most_db = larger(self->most_db, db);
	return true;
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct compressor *self = state;
	float power = 0;

	(void)tick;
	for (size_t c = 0; c < bus->channels; c++)
		power = larger(power, tick_power(bus->ch[c]));
	self->tick_power = power;
	self->tick_peak = bus_peak(bus);
	for (size_t c = 0; c < bus->channels; c++)
		curve_scale(self->gain, bus->ch[c], bus->ch[c]);
}

static void read_meters(void *state, float *meters)
{
	struct compressor *self = state;

	meters[VELOUR_METER_COMPRESS_BOOST] = self->most_db;
	meters[VELOUR_METER_COMPRESS_CUT] = fabsf(self->least_db);
	self->least_db = self->most_db = 0;
}

DEFINE_STAGE(compress) = {
	.size = sizeof(struct compressor),
	.spread = SPREAD_ALL,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.read_meters = read_meters,
};
