/* SPDX-License-Identifier: MIT */
/*
 * Bass that never turns the rest of the music down on a beat.
 *
 *   in -> sink -+------------------------------------------------------------+-> out
 *               +-> shelf minus dry -> low cut -> compressor -> headroom gain -+
 *
 * The headroom gain lets through only what fits under the ceiling, so the limiter stays idle. While
 * that starves the boost, the sink slowly lowers the whole signal to make room.
 *
 * Each gain is one for all channels, so their balance holds. LFE sinks too, but gets no boost.
 */
#include "dsp/base/filter.h"
#include "dsp/base/lookahead.h"
#include "dsp/latency.h"
#include "dsp/stage.h"

#define SHELF_DB 10.f
#define DC_BLOCK_HZ 2.f
/* Slow enough for the compressor to follow what a new frequency lets through. */
#define GLIDE_SECONDS 0.025f

#define THRESHOLD 0.35f
#define ATTACK_SECONDS 0.005f
#define RELEASE_SECONDS 0.12f

/* Leaves the limiter a margin for the peaks between samples. */
#define USABLE_CEILING 0.98f

/* The boost is starved when it loses more than this share. */
#define STARVED_FROM 0.1f
#define SINK_DB_PER_SECOND 1.f
#define RISE_DB_PER_SECOND 0.25f
/* Longer than the gap between beats, so that the level doesn't breathe with them. */
#define RISE_AFTER_SECONDS 2.f
/* In a pause, longer than a break within a song, the level is back before the next sound. */
#define PAUSE_LEVEL 0.01f
#define PAUSE_SECONDS 0.6f
#define PAUSE_DB_PER_SECOND 40.f

enum {
	SHELF,
	LOWCUT
};

struct bass {
	uint32_t channels, main_channels;
	struct filter shelf;
	struct filter_state shelf_state[VELOUR_MAX_CHANNELS / 2];
	struct smoothing glide_smoothing;
	struct delay dry[VELOUR_MAX_CHANNELS], added[VELOUR_MAX_CHANNELS];
	bool awake;
	uint32_t ticks_to_drain; /* until the last of the boost has left the delay */

	float action;      /* that the targets were worked out for */
	float gain_target; /* on what the shelf adds */
	struct ramp gain;

	struct hold hold;
	float attack_step, release_step;
	float tick_peak, level; /* of what the shelf adds, before any gain */
	float compression;
	struct curve added_gain;

	struct lookahead headroom;
	float sink_limit_target;
	struct ramp sink_limit;
	float sink_db, fed_seconds;
	struct curve sink_gain;
	bool input_is_quiet;
	float quiet_seconds;

	float least_share; /* of the boost, since the meters were read */
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct bass *bass = state;
	float rate = setup->rate;
	uint32_t span = lookahead_shares_at((uint32_t)rate).bass;
	/* The cookbook's shelf with S = 1, less its input, scaled to a gain of 1 at the bottom. */
	float root = db_to_gain(SHELF_DB / 2);

	filter_append(&bass->shelf, (struct section){ .damping = BUTTERWORTH_DAMPING,
	                                              .band = BUTTERWORTH_DAMPING / (root + 1),
	                                              .low = 1 });
	filter_append(&bass->shelf, HIGH_PASS(BUTTERWORTH_DAMPING));
	bass->glide_smoothing = smoothing_of(GLIDE_SECONDS, rate);

	bass->channels = setup->channels;
	bass->main_channels = setup->main_channels;
	bass->least_share = 1;
	for (size_t c = 0; c < bass->channels; c++) {
		delay_init(&bass->dry[c], span, pool);
		delay_init(&bass->added[c], span, pool);
	}
	hold_init(&bass->hold, rate, pool);
	bass->attack_step = one_pole(tick_seconds(rate), ATTACK_SECONDS);
	bass->release_step = one_pole(tick_seconds(rate), RELEASE_SECONDS);
	lookahead_init(&bass->headroom, span, RELEASE_SECONDS, rate, pool);
}

static bool wanted(const struct controls *controls)
{
	return controls->action_is_up &&
	       amount_of(controls->value, VELOUR_BASS_ENABLED, VELOUR_BASS_GAIN) > 0;
}

/* The delay stays while the boost is off, so that switching it moves nothing in time. */
static uint32_t latency(uint32_t rate, const struct controls *controls)
{
	return is_on(controls->value, VELOUR_LIMITER_LOOKAHEAD) ? lookahead_shares_at(rate).bass
	                                                        : 0;
}

static void clear_boost(struct bass *bass)
{
	memset(bass->shelf_state, 0, sizeof(bass->shelf_state));
	for (size_t c = 0; c < bass->main_channels; c++)
		delay_clear(&bass->added[c]);
	hold_clear(&bass->hold);
	lookahead_clear(&bass->headroom);
	bass->tick_peak = bass->level = 0;
	bass->compression = 1;
	bass->awake = false;
}

static void clear_sink(struct bass *bass)
{
	bass->sink_db = bass->fed_seconds = bass->quiet_seconds = 0;
	bass->input_is_quiet = false;
}

static void clear(void *state, enum depth depth)
{
	struct bass *bass = state;

	if (depth == CLEAR_ALL)
		clear_sink(bass);
	for (size_t c = 0; c < bass->channels; c++)
		delay_clear(&bass->dry[c]);
	clear_boost(bass);
	ramp_jump(&bass->gain, 0);
	curve_jump(&bass->added_gain, 0);
}

/* Lets time pass in which the boost is not starved. */
static void recover(struct bass *bass, float seconds, bool quiet)
{
	float rising = smaller(seconds, bass->fed_seconds + seconds - RISE_AFTER_SECONDS);

	bass->fed_seconds = smaller(bass->fed_seconds + seconds, RISE_AFTER_SECONDS);
	bass->sink_db = larger(bass->sink_db - RISE_DB_PER_SECOND * larger(rising, 0), 0);

	float paused = smaller(seconds, bass->quiet_seconds + seconds - PAUSE_SECONDS);

	bass->quiet_seconds = quiet ? smaller(bass->quiet_seconds + seconds, PAUSE_SECONDS) : 0;
	if (quiet && paused > 0)
		bass->sink_db = larger(bass->sink_db - PAUSE_DB_PER_SECOND * paused, 0);
}

static void set_targets(struct bass *bass, const struct tick *tick)
{
	const float *value = tick->value;
	float db = amount_of(value, VELOUR_BASS_ENABLED, VELOUR_BASS_GAIN) * tick->action;

	bass->gain_target = db_to_gain(db) - 1;
	bass->sink_limit_target = smaller(value[VELOUR_BASS_HEADROOM], db);
	bass->action = tick->action;
}

static void tune(struct bass *bass, const struct tick *tick)
{
	const float *value = tick->value;

	/* A shelf's poles lie below the middle of its slope, by a quarter of its gain. */
	filter_tune(&bass->shelf, SHELF, value[VELOUR_BASS_FREQUENCY] / db_to_gain(SHELF_DB / 4),
	            tick->rate);
	filter_tune(&bass->shelf, LOWCUT, larger(value[VELOUR_BASS_LOWCUT], DC_BLOCK_HZ),
	            tick->rate);
}

/*
 * The level is followed before the gain, so a change of gain is compressed at once, with no
 * overshoot. The curve is 1:1 well under the threshold and 4:1 well over it.
 */
static void compress(struct bass *bass, struct smoothing smoothing)
{
	float held = hold_add(&bass->hold, bass->tick_peak), gain = ramp_value(&bass->gain);

	bass->level += (held - bass->level) *
	               (held > bass->level ? bass->attack_step : bass->release_step);

	float over = bass->level * gain / THRESHOLD;
	float over4 = (over * over) * (over * over);
	/* (1 + over^8)^(-3/32) */
	float root16 = sqrtf(sqrtf(sqrtf(sqrtf(1 + over4 * over4))));

	bass->compression = 1 / (root16 * sqrtf(root16));
	curve_follow(&bass->added_gain, gain * bass->compression, smoothing);
}

static void sink(struct bass *bass, const struct tick *tick, bool waking)
{
	float seconds = tick_seconds(tick->rate), before = bass->sink_db;

	if (lookahead_recent_need(&bass->headroom) > STARVED_FROM) {
		bass->sink_db += SINK_DB_PER_SECOND * seconds;
		bass->fed_seconds = bass->quiet_seconds = 0;
	} else {
		recover(bass, seconds, bass->input_is_quiet);
	}
	ramp_advance(&bass->sink_limit, bass->sink_limit_target,
	             waking ? NO_SMOOTHING : tick->smoothing);
	bass->sink_db = smaller(bass->sink_db, ramp_value(&bass->sink_limit));

	if (waking)
		curve_jump(&bass->sink_gain, db_to_gain(-bass->sink_db));
	else
		curve_add(&bass->sink_gain, bass->sink_db == before ? bass->sink_gain.point[0]
		                                                    : db_to_gain(-bass->sink_db));
}

static bool advance(void *state, const struct tick *tick)
{
	struct bass *bass = state;

	if (tick->slept_seconds > 0)
		recover(bass, tick->slept_seconds, true);
	if (tick->changed || tick->action != bass->action)
		set_targets(bass, tick);
	if (tick->changed)
		tune(bass, tick);
	ramp_advance(&bass->gain, bass->gain_target, tick->smoothing);
	if (!ramp_rests_at(&bass->gain, 0)) {
		bass->ticks_to_drain = bass->headroom.span / TICK + 1;
	} else if (bass->awake && bass->ticks_to_drain > 0) {
		bass->ticks_to_drain--;
	} else {
		if (bass->awake)
			clear_boost(bass);
		clear_sink(bass);
		return true; /* for its delay */
	}

	filter_advance(&bass->shelf, bass->awake ? bass->glide_smoothing : NO_SMOOTHING);
	for (size_t c = 0; c < bass->main_channels; c += 2)
		filter_state_advance(&bass->shelf_state[c / 2]);
	lookahead_advance(&bass->headroom);
	compress(bass, tick->smoothing);
	sink(bass, tick, !bass->awake);
	bass->awake = true;
	bass->least_share = smaller(bass->least_share,
	                            bass->compression * (1 - lookahead_reduction(&bass->headroom)));
	return true;
}

/* How much of `added` must go for the sum to stay under `limit`, from 0 to 1. */
INLINE vec excess_share(vec dry, vec added, float limit)
{
	vec size = vabs(added);
	vec dry_along = (vec)((ivec)dry ^ ((ivec)added & INT32_MIN));
	vec excess = vmax(dry_along + size - limit, splat(0));

	return vmin(excess, size) / vmax(size, splat(1e-20f));
}

/* In music, the first samples nearly always settle it. */
static bool is_quiet(const struct bus *bus)
{
	return peak_of(bus->ch[0], GROUP) < PAUSE_LEVEL && bus_peak(bus) < PAUSE_LEVEL;
}

/* Fills the delays of both parts, and returns the peak of what the shelf adds. */
static float render_parts(struct bass *bass, const struct tick *tick, const struct bus *bus)
{
	ALIGNED float shelved[VELOUR_MAX_CHANNELS][TICK];

	for (size_t c = 0; c < bass->channels; c++) {
		float *dry = delay_open(&bass->dry[c], tick->frame);

		curve_scale(bass->sink_gain, bus->ch[c], dry);
		/* Nothing fits on top of a sample this hot, so it need not upset the compressor. */
		for_each_vec(i)
			store(shelved[c] + i, vclamp(load(dry + i), -1, 1));
	}
	filter_render_all(&bass->shelf, bass->shelf_state, shelved, bass->main_channels);
	for (size_t c = 0; c < bass->main_channels; c++)
		curve_scale(bass->added_gain, shelved[c], delay_open(&bass->added[c], tick->frame));
	return bus_peak(&(struct bus){ shelved, bass->main_channels, NULL });
}

/* Returns false when all of the added part fits. */
static bool render_boost(struct bass *bass, const struct tick *tick, const struct bus *bus,
                         struct lookahead_gain *gain)
{
	float limit = USABLE_CEILING * tick->ceiling.curve.start;
	ALIGNED float need[TICK];

	bass->input_is_quiet = bass->sink_db > 0 && is_quiet(bus);
	bass->tick_peak = render_parts(bass, tick, bus);
	zero_tick(need);
	for (size_t c = 0; c < bass->main_channels; c++) {
		const float *dry = delay_tap(&bass->dry[c], tick->frame, 0);
		const float *added = delay_tap(&bass->added[c], tick->frame, 0);

		UNROLL
		for_each_vec(i)
			store(need + i, vmax(load(need + i),
			                     excess_share(load(dry + i), load(added + i), limit)));
	}
	return lookahead_render(&bass->headroom, tick->frame, need,
	                        !ramp_rests_at(&tick->lookahead, 1), gain);
}

/* A channel's dry and added part, `lag` frames late. A NULL `gain` is 1. */
INLINE void sum(const struct bass *bass, size_t c, uint32_t frame, uint32_t lag, const float *gain,
                float *out)
{
	const float *dry = delay_tap(&bass->dry[c], frame, lag);
	const float *added = delay_tap(&bass->added[c], frame, lag);

	if (gain) {
		UNROLL
		for_each_vec(i)
			store(out + i, load(dry + i) + load(added + i) * load(gain + i));
	} else {
		UNROLL
		for_each_vec(i)
			store(out + i, load(dry + i) + load(added + i));
	}
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct bass *bass = state;
	struct lookahead_gain gain;
	ALIGNED float early[TICK];
	bool reduced = bass->awake && render_boost(bass, tick, bus, &gain);

	for (size_t c = 0; !bass->awake && c < bass->channels; c++)
		delay_write(&bass->dry[c], tick->frame, bus->ch[c]);
	for (size_t c = 0; c < bass->channels; c++) {
		sum(bass, c, tick->frame, bass->headroom.span, reduced ? gain.smooth : NULL,
		    bus->ch[c]);
		if (!ramp_rests_at(&tick->lookahead, 1)) {
			sum(bass, c, tick->frame, 0, reduced ? gain.instant : NULL, early);
			curve_crossfade(tick->lookahead.curve, early, bus->ch[c]);
		}
	}
}

static void read_meters(void *state, float *meters)
{
	struct bass *bass = state;

	meters[VELOUR_METER_BASS] = take_reduction_db(&bass->least_share);
}

DEFINE_STAGE(bass) = {
	.size = sizeof(struct bass),
	.spread = SPREAD_ALL,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.latency = latency,
	.read_meters = read_meters,
};
