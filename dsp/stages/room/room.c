/* SPDX-License-Identifier: MIT */
/*
 * Reverb beside the untouched dry signal.
 *
 *   in -+--------------------------------------------------------------+-> out
 *       +-> narrow -> tank -> Mid, Side -> band-pass -> duck -> mix ---+
 */
#include "dsp/base/filter.h"
#include "dsp/base/hold.h"
#include "dsp/stage.h"
#include "dsp/stages/room/tank.h"

/* Each channel's tank hears some of the other, as a room does. */
#define CROSSFEED 0.25f

/* The return is high-passed at fourth order. In the largest rooms its Mid opens downward. */
static const float HIGH_PASS_DAMPING[2] = { 1.847759f, 0.765367f };
#define HIGH_PASS_HZ 300.f
#define OPEN_HIGH_PASS_HZ 30.f
#define OPENS_FROM_SIZE 0.8f
#define NARROWEST_HZ 8000.f
#define WIDEST_HZ 11000.f
/* Makes up for what those filters take from a broad spectrum. */
#define RETURN_GAIN 1.5f

/* Input at full scale ducks the return by 3 dB, and input 12 dB lower by 0.2 dB. */
#define DUCK_AT_FULL_SCALE 0.41f
#define DUCK_SECONDS 0.01f
#define RECOVER_SECONDS 0.15f

enum {
	MID,
	SIDE
};
enum {
	LOW_PASS_SECTION = 2
};

struct room {
	struct filter tone; /* of the return's Mid and Side */
	struct filter_state tone_state;
	struct tank tank;
	bool awake;
	struct ramp send, mix;

	struct hold hold;
	float duck_step, recover_step;
	float tick_peak, level[2];
	struct curve return_gain;
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct room *room = state;
	float rate = setup->rate;

	filter_append(&room->tone, HIGH_PASS(HIGH_PASS_DAMPING[0]));
	filter_append(&room->tone, HIGH_PASS(HIGH_PASS_DAMPING[1]));
	filter_append(&room->tone, LOW_PASS(BUTTERWORTH_DAMPING));
	tank_init(&room->tank, rate, pool);
	hold_init(&room->hold, rate, pool);
	room->duck_step = one_pole(tick_seconds(rate), DUCK_SECONDS);
	room->recover_step = one_pole(tick_seconds(rate), RECOVER_SECONDS);
}

static bool wanted(const struct controls *controls)
{
	return controls->action_is_up &&
	       amount_of(controls->value, VELOUR_ROOM_ENABLED, VELOUR_ROOM_MIX) > 0;
}

static void clear(void *state, enum depth depth)
{
	struct room *room = state;

	(void)depth;
	if (room->awake)
		tank_clear(&room->tank);
	room->tone_state = (struct filter_state){ 0 };
	hold_clear(&room->hold);
	room->tick_peak = room->level[0] = room->level[1] = 0;
	ramp_jump(&room->send, 0);
	ramp_jump(&room->mix, 0);
	curve_jump(&room->return_gain, 0);
	room->awake = false;
}

static void tune(struct room *room, float size, float rate)
{
	float opening = larger(size - OPENS_FROM_SIZE, 0) / (1 - OPENS_FROM_SIZE);
	float hz[] = { [MID] = HIGH_PASS_HZ * powf(OPEN_HIGH_PASS_HZ / HIGH_PASS_HZ, opening),
		       [SIDE] = HIGH_PASS_HZ };

	for (uint32_t section = 0; section < LOW_PASS_SECTION; section++)
		filter_tune_each(&room->tone, section, hz, rate);
	filter_tune(&room->tone, LOW_PASS_SECTION, NARROWEST_HZ + (WIDEST_HZ - NARROWEST_HZ) * size,
	            rate);
}

static float duck(struct room *room)
{
	float held = smaller(hold_add(&room->hold, room->tick_peak), 1);

	room->level[0] += (held - room->level[0]) *
	                  (held > room->level[0] ? room->duck_step : room->recover_step);
	room->level[1] += (room->level[0] - room->level[1]) * room->duck_step;
	return 1 / (1 + DUCK_AT_FULL_SCALE * room->level[1] * room->level[1]);
}

static bool advance(void *state, const struct tick *tick)
{
	struct room *room = state;
	const float *value = tick->value;
	float mix = amount_of(value, VELOUR_ROOM_ENABLED, VELOUR_ROOM_MIX) / 100 * tick->action;

	ramp_advance(&room->mix, mix, tick->smoothing);
	if (ramp_rests_at(&room->mix, 0)) {
		if (room->awake)
			clear(room, CLEAR_ALL);
		return false;
	}

	struct smoothing shape_smoothing = room->awake ? tick->smoothing : NO_SMOOTHING;

	if (tick->changed || !room->awake)
		tune(room, fraction(value, VELOUR_ROOM_SIZE), tick->rate);
	tank_advance(&room->tank, fraction(value, VELOUR_ROOM_SIZE), shape_smoothing);
	filter_advance(&room->tone, shape_smoothing);
	filter_state_advance(&room->tone_state);
	ramp_advance(&room->send, 1, tick->smoothing);

	/* The half undoes the sums that make Mid and Side. */
	curve_follow(&room->return_gain, ramp_value(&room->mix) * duck(room) * (RETURN_GAIN / 2),
	             tick->smoothing);
	room->awake = true;
	return true;
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct room *room = state;
	float *left = bus->ch[0], *right = bus->ch[bus->channels - 1];
	struct stereo wet;

	room->tick_peak = bus_peak(bus);
	for_each_vec(i) {
		vec l = load(left + i), r = load(right + i), shared = (r - l) * CROSSFEED;

		store(wet.ch[0] + i, l + shared);
		store(wet.ch[1] + i, r - shared);
	}
	if (!ramp_rests_at(&room->send, 1))
		for (size_t c = 0; c < 2; c++)
			curve_scale(room->send.curve, wet.ch[c], wet.ch[c]);

	tank_render(&room->tank, tick->frame, &wet);

	for_each_vec(i) {
		vec l = load(wet.ch[0] + i), r = load(wet.ch[1] + i);

		store(wet.ch[MID] + i, l + r);
		store(wet.ch[SIDE] + i, l - r);
	}
	filter_render(&room->tone, &room->tone_state, wet.ch, bus->channels);

	struct curve return_gain = room->return_gain;

	/* Mono gets the Mid alone. */
	if (bus->channels == 1) {
		for_each_vec(i)
			store(left + i,
			      load(left + i) + load(wet.ch[MID] + i) * curve_at(return_gain, i));
		return;
	}
	for_each_vec(i) {
		vec gain = curve_at(return_gain, i);
		vec mid = load(wet.ch[MID] + i), side = load(wet.ch[SIDE] + i);

		store(left + i, load(left + i) + (mid + side) * gain);
		store(right + i, load(right + i) + (mid - side) * gain);
	}
}

DEFINE_STAGE(room) = {
	.size = sizeof(struct room),
	.spread = SPREAD_PAIRS_OR_MONO,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
};
