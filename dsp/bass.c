/* SPDX-License-Identifier: MIT */
/*
 * Bass that never turns the rest of the music down on a beat.
 *
 *   in -> sink -+------------------------------------------------------------+-> out
 *               +-> shelf minus dry -> low cut -> compressor -> headroom gain -+
 *
 * The headroom gain lets through only what fits under the ceiling, so the limiter stays idle. While
 * that starves the boost, the sink slowly lowers the whole signal to make room.
 */
#include "dsp/bass.h"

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

enum {
	SHELF,
	LOWCUT
};

void bass_init(struct bass *bass, float rate, uint32_t span, struct pool *pool)
{
	/* The cookbook's shelf with S = 1, less its input, scaled to a gain of 1 at the bottom. */
	float root = db_to_gain(SHELF_DB / 2);

	filter_append(&bass->shelf, (struct section){ .damping = BUTTERWORTH_DAMPING,
	                                              .band = BUTTERWORTH_DAMPING / (root + 1),
	                                              .low = 1 });
	filter_append(&bass->shelf, HIGH_PASS(BUTTERWORTH_DAMPING));
	bass->glide_pace = pace_of(GLIDE_SECONDS, rate);

	for (size_t c = 0; c < 2; c++) {
		delay_init(&bass->dry[c], span, pool);
		delay_init(&bass->added[c], span, pool);
	}
	hold_init(&bass->hold, rate, pool);
	bass->attack_step = one_pole(tick_seconds(rate), ATTACK_SECONDS);
	bass->release_step = one_pole(tick_seconds(rate), RELEASE_SECONDS);
	lookahead_init(&bass->headroom, span, RELEASE_SECONDS, rate, pool);
}

static void clear_boost(struct bass *bass)
{
	memset(bass->shelf_state, 0, sizeof(bass->shelf_state));
	for (size_t c = 0; c < 2; c++)
		delay_clear(&bass->added[c]);
	hold_clear(&bass->hold);
	lookahead_clear(&bass->headroom);
	bass->tick_peak = bass->level = 0;
	bass->compression = 1;
	bass->awake = false;
}

void bass_stop(struct bass *bass)
{
	for (size_t c = 0; c < 2; c++)
		delay_clear(&bass->dry[c]);
	clear_boost(bass);
	ramp_jump(&bass->gain, 0);
	curve_jump(&bass->added_gain, 0);
}

void bass_rest(struct bass *bass, float seconds)
{
	float rising = smaller(seconds, bass->fed_seconds + seconds - RISE_AFTER_SECONDS);

	bass->fed_seconds = smaller(bass->fed_seconds + seconds, RISE_AFTER_SECONDS);
	bass->sink_db = larger(bass->sink_db - RISE_DB_PER_SECOND * larger(rising, 0), 0);
}

static void configure(struct bass *bass, const struct controls *controls)
{
	const float *value = controls->value;
	float db = amount_of(value, VELOUR_BASS_ENABLED, VELOUR_BASS_GAIN) * controls->action;

	bass->gain_target = db_to_gain(db) - 1;
	bass->sink_limit_target = smaller(value[VELOUR_BASS_HEADROOM], db);
	/* A shelf's poles lie below the middle of its slope, by a quarter of its gain. */
	filter_tune(&bass->shelf, SHELF, value[VELOUR_BASS_FREQUENCY] / db_to_gain(SHELF_DB / 4),
	            controls->rate);
	filter_tune(&bass->shelf, LOWCUT, larger(value[VELOUR_BASS_LOWCUT], DC_BLOCK_HZ),
	            controls->rate);
}

/*
 * The level is followed before the gain, so a change of gain is compressed at once, with no
 * overshoot. The curve is 1:1 well under the threshold and 4:1 well over it.
 */
static void compress(struct bass *bass, struct pace pace)
{
	float held = hold_add(&bass->hold, bass->tick_peak), gain = ramp_value(&bass->gain);

	bass->level += (held - bass->level) *
	               (held > bass->level ? bass->attack_step : bass->release_step);

	float over = bass->level * gain / THRESHOLD;
	float over4 = (over * over) * (over * over);
	/* (1 + over^8)^(-3/32) */
	float root16 = sqrtf(sqrtf(sqrtf(sqrtf(1 + over4 * over4))));

	bass->compression = 1 / (root16 * sqrtf(root16));
	curve_follow(&bass->added_gain, gain * bass->compression, pace);
}

static void sink(struct bass *bass, const struct controls *controls, bool waking)
{
	float seconds = tick_seconds(controls->rate), before = bass->sink_db;

	if (lookahead_recent_need(&bass->headroom) > STARVED_FROM) {
		bass->sink_db += SINK_DB_PER_SECOND * seconds;
		bass->fed_seconds = 0;
	} else {
		bass_rest(bass, seconds);
	}
	ramp_advance(&bass->sink_limit, bass->sink_limit_target,
	             waking ? PACE_JUMP : controls->pace);
	bass->sink_db = smaller(bass->sink_db, ramp_value(&bass->sink_limit));

	if (waking)
		curve_jump(&bass->sink_gain, db_to_gain(-bass->sink_db));
	else
		curve_add(&bass->sink_gain, bass->sink_db == before ? bass->sink_gain.point[0]
		                                                    : db_to_gain(-bass->sink_db));
}

void bass_advance(struct bass *bass, const struct controls *controls)
{
	if (controls->changed)
		configure(bass, controls);
	ramp_advance(&bass->gain, bass->gain_target, controls->pace);
	if (!ramp_rests_at(&bass->gain, 0)) {
		bass->ticks_to_drain = bass->headroom.span / TICK + 1;
	} else if (bass->awake && bass->ticks_to_drain > 0) {
		bass->ticks_to_drain--;
	} else {
		if (bass->awake)
			clear_boost(bass);
		bass_forget(bass);
		return;
	}

	filter_advance(&bass->shelf, bass->awake ? bass->glide_pace : PACE_JUMP);
	for (size_t c = 0; c < 2; c++)
		filter_state_advance(&bass->shelf_state[c]);
	lookahead_advance(&bass->headroom);
	compress(bass, controls->pace);
	sink(bass, controls, !bass->awake);
	bass->awake = true;
}

/* How much of `added` must go for the sum to stay under `limit`, from 0 to 1. */
INLINE vec excess_share(vec dry, vec added, float limit)
{
	vec size = vabs(added);
	vec dry_along = (vec)((ivec)dry ^ ((ivec)added & INT32_MIN));
	vec excess = vmax(dry_along + size - limit, splat(0));

	return vmin(excess, size) / vmax(size, splat(1e-20f));
}

/* Fills the delays of the added part. Returns false when all of it fits. */
static bool render_boost(struct bass *bass, const struct controls *controls, struct stereo *dry,
                         struct lookahead_gain *gain)
{
	float limit = USABLE_CEILING * controls->ceiling.curve.start;
	ALIGNED float need[TICK];
	struct stereo shelved;
	float *added[2];

	for (size_t c = 0; c < 2; c++) {
		added[c] = delay_open(&bass->added[c], controls->frame);
		curve_scale(bass->sink_gain, dry->ch[c], dry->ch[c]);
		/* Nothing fits on top of a sample this hot, so it need not upset the compressor. */
		for_each_vec(i)
			store(shelved.ch[c] + i, vclamp(load(dry->ch[c] + i), -1, 1));
		filter_render(&bass->shelf, &bass->shelf_state[c], shelved.ch[c], shelved.ch[c]);
		curve_scale(bass->added_gain, shelved.ch[c], added[c]);
	}
	bass->tick_peak = stereo_peak(&shelved);

	for_each_vec(i)
		store(need + i,
		      vmax(excess_share(load(dry->ch[0] + i), load(added[0] + i), limit),
		           excess_share(load(dry->ch[1] + i), load(added[1] + i), limit)));
	return lookahead_render(&bass->headroom, controls->frame, need, gain);
}

/* Dry and added part, `lag` frames late. A NULL `gain` is 1. */
static void sum(const struct bass *bass, uint32_t frame, uint32_t lag, const float *gain,
                struct stereo *out)
{
	for (size_t c = 0; c < 2; c++) {
		const float *dry = delay_tap(&bass->dry[c], frame, lag);
		const float *added = delay_tap(&bass->added[c], frame, lag);

		for_each_vec(i)
			store(out->ch[c] + i,
			      load(dry + i) + load(added + i) * (gain ? load(gain + i) : splat(1)));
	}
}

void bass_render(struct bass *bass, const struct controls *controls, struct stereo *audio)
{
	struct lookahead_gain gain;
	struct stereo early;
	bool reduced = bass->awake && render_boost(bass, controls, audio, &gain);

	for (size_t c = 0; c < 2; c++)
		delay_write(&bass->dry[c], controls->frame, audio->ch[c]);

	sum(bass, controls->frame, bass->headroom.span, reduced ? gain.smooth : NULL, audio);
	if (!ramp_rests_at(&controls->lookahead, 1)) {
		sum(bass, controls->frame, 0, reduced ? gain.instant : NULL, &early);
		for (size_t c = 0; c < 2; c++)
			curve_crossfade(controls->lookahead.curve, early.ch[c], audio->ch[c]);
	}
}
