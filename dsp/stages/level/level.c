/* SPDX-License-Identifier: MIT */
/*
 * A leveller: one slow gain for all channels, steered by loudness after ITU-R BS.1770.
 *
 *   in -+-------------------------------------------------------------> x -> out
 *       +-> K-weighting -> power -+-> gate -> programme's loudness -+-> gain
 *                                 +-> guard ------------------------+
 *
 * The gain rises only to what the programme needs, and never for a pause or the noise in one. The
 * guard lowers it within milliseconds when the output's momentary loudness is about to pass the
 * target by too much.
 */
#include "dsp/base/dynamics.h"
#include "dsp/base/filter.h"
#include "dsp/stage.h"
#include "dsp/stages/level/programme.h"

/* The standard's two filters, as analogue sections, so that they suit any rate. */
#define SHELF_HZ 1682.f
#define SHELF_GAIN 1.585f
#define HIGH_PASS_HZ 38.1f
#define HIGH_PASS_DAMPING 2.f
#define SURROUND_WEIGHT 1.41f
#define LUFS_OF_FULL_POWER (-0.65f)
#define N_BLOCKS 16
#define MOMENTARY_SECONDS (N_BLOCKS * BLOCK_SECONDS)

/* Anything quieter is a pause or hiss. */
#define GATE_LUFS (-50.f)
/* After this long a pause anything may come, so the programme is forgotten and a boost let go. */
#define PAUSE_SECONDS 4.f
#define PAUSE_DB_PER_SECOND 4.f

#define FOLLOW_SECONDS 0.6f
#define RISE_DB_PER_SECOND 8.f
/* For quiet speech, and after an interruption: 25 dB come back within half a second. */
#define URGENT_FOLLOW_SECONDS 0.1f
#define URGENT_DB_PER_SECOND 70.f
/* So that the start of a fade-in is not taken for a quiet programme. */
#define RISE_AFTER_SECONDS 1.f
/* The gain rests while it is this close. The band opens as the programme becomes known. */
#define DEAD_BAND_DB 0.8f
#define DEAD_BAND_SECONDS 10.f

/*
 * The guard keeps the output's momentary power under BUDGET times the target's. Sound may use up
 * what is left of that in SPEND_SECONDS, and may always be as loud as the target. Tuned.
 */
#define BUDGET 4.4f
#define SPEND_SECONDS 0.04f
#define DETECTOR_SECONDS 0.008f
#define ROUNDING_SECONDS 0.002f
/*
 * With no programme known, the gain may be far too high. Sound then starts with at most FIRST_POWER
 * times the target's, and may have more as it goes on, until the usual budget takes over. Tuned.
 */
#define FIRST_POWER 1.f
#define FIRST_POWER_PER_SECOND 10.f
#define FIRST_SECONDS 1.f
/* The gain falls with a time constant of at most this share of the programme's age. */
#define FOLLOW_SHARE 0.25f

/* Slower than other controls, since the gain may be large. */
#define SWITCH_SECONDS 0.024f

/* The last 400 ms, in blocks. */
struct window {
	float block[N_BLOCKS];
	float closed; /* the mean of those */
	float open;   /* what the block under way adds to it so far */
};

/* What is forgotten when the stage is cleared. */
struct detector {
	struct filter_state weighting[VELOUR_MAX_CHANNELS / 2];
	float tick_power, fast_power;
	struct window in, out;
	uint32_t ticks_in_block, oldest;
};

struct level {
	struct filter weighting;
	uint32_t main_channels, paired_channels, block_ticks;
	float tick_seconds, detector_step;
	struct smoothing switch_smoothing;

	struct detector detector;
	struct programme programme;

	float target_power;
	float gain_db, db_per_tick;
	float first_db; /* the gain before the programme began */
	struct ramp least_db, most_db;
	struct rounder rounder;
	struct ramp share; /* of gain_db, which fades it in and out */
	struct curve gain;
	float applied_db;
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct level *level = state;
	float rate = setup->rate;

	(void)pool;
	filter_append(&level->weighting,
	              (struct section){ .damping = BUTTERWORTH_DAMPING,
	                                .low = 1,
	                                .band = BUTTERWORTH_DAMPING * sqrtf(SHELF_GAIN),
	                                .high = SHELF_GAIN });
	filter_append(&level->weighting, HIGH_PASS(HIGH_PASS_DAMPING));
	filter_tune(&level->weighting, 0, SHELF_HZ, rate);
	filter_tune(&level->weighting, 1, HIGH_PASS_HZ, rate);
	filter_advance(&level->weighting, NO_SMOOTHING);

	level->main_channels = setup->main_channels;
	level->paired_channels = 2 * setup->layout->pairs;
	level->block_ticks = frames_in(BLOCK_SECONDS / TICK, rate);
	level->tick_seconds = tick_seconds(rate);
	level->detector_step = one_pole(level->tick_seconds, DETECTOR_SECONDS);
	level->rounder.step = one_pole(level->tick_seconds, ROUNDING_SECONDS);
	level->switch_smoothing = smoothing_of(SWITCH_SECONDS, rate);
}

static bool wanted(const struct controls *controls)
{
	return is_on(controls->value, VELOUR_LEVEL_ENABLED);
}

static void clear(void *state, enum depth depth)
{
	struct level *level = state;

	level->detector = (struct detector){ 0 };
	level->db_per_tick = level->applied_db = 0;
	ramp_jump(&level->share, 0);
	curve_jump(&level->gain, 1);
	if (depth == CLEAR_AUDIO)
		return;
	level->programme = (struct programme){ 0 };
	level->gain_db = level->first_db = 0;
	rounder_jump(&level->rounder, 0);
}

static float to_lufs(float power)
{
	return power_to_db(power) + LUFS_OF_FULL_POWER;
}

static float from_lufs(float lufs)
{
	return db_to_power(lufs - LUFS_OF_FULL_POWER);
}

/* Returns the power of the block that it closes. */
static float window_shift(struct window *window, uint32_t oldest)
{
	window->block[oldest] = window->open;
	window->closed = sum_of(window->block, N_BLOCKS);
	window->open = 0;
	return window->block[oldest] * N_BLOCKS;
}

static float approach_db(float error_db, float seconds, float follow_seconds)
{
	return error_db * smaller(seconds / follow_seconds, 1);
}

/* How far the gain should move in `seconds`, toward the one that the programme needs. */
static float step_db(const struct level *level, const float *value, float seconds, bool sounds)
{
	struct mean whole = level->programme.whole;
	float error = value[VELOUR_LEVEL_TARGET] - to_lufs(whole.power) - level->gain_db;
	float band = DEAD_BAND_DB * smaller(whole.seconds / DEAD_BAND_SECONDS, 1);

	if (level->programme.urgent_seconds > 0 && error > 0)
		return smaller(approach_db(error, seconds, URGENT_FOLLOW_SECONDS),
		               URGENT_DB_PER_SECOND * seconds);
	if (!sounds)
		return 0;
	error -= clamped(error, -band, band);
	if (error < 0)
		return approach_db(error, seconds,
		                   smaller(FOLLOW_SHARE * whole.seconds, FOLLOW_SECONDS));
	/* At first it only takes back what the guard took too much. */
	if (whole.seconds < RISE_AFTER_SECONDS)
		return approach_db(clamped(level->first_db - level->gain_db, 0, error), seconds,
		                   URGENT_FOLLOW_SECONDS);
	return smaller(approach_db(error, seconds, FOLLOW_SECONDS), RISE_DB_PER_SECOND * seconds);
}

/* Returns how far the gain should move for it. */
static float take_block(struct level *level, const float *value, float power, float seconds)
{
	struct programme *programme = &level->programme;
	/* The gate is for the source's own level, whatever the input gain has made of it. */
	struct block block = { .power = power,
		               .seconds = seconds,
		               .momentary = level->detector.in.closed,
		               .gate = from_lufs(GATE_LUFS + value[VELOUR_INPUT_GAIN]) };
	bool sounds = programme_add(programme, block);
	float db = step_db(level, value, seconds, sounds);
	float beyond = smaller(seconds, programme->pause_seconds - PAUSE_SECONDS);

	if (beyond > 0) {
		*programme = (struct programme){ .pause_seconds = PAUSE_SECONDS };
		db -= clamped(level->gain_db + db, 0, PAUSE_DB_PER_SECOND * beyond);
	}
	if (programme->whole.seconds == 0)
		level->first_db = level->gain_db + db;
	return db;
}

static void end_block(struct level *level, const float *value)
{
	struct detector *detector = &level->detector;
	float power = window_shift(&detector->in, detector->oldest);
	float ticks = (float)level->block_ticks;

	window_shift(&detector->out, detector->oldest);
	detector->oldest = (detector->oldest + 1) % N_BLOCKS;
	detector->ticks_in_block = 0;
	level->db_per_tick = take_block(level, value, power, ticks * level->tick_seconds) / ticks;
}

static void guard(struct level *level, float power_gain)
{
	const struct detector *detector = &level->detector;
	float left = BUDGET * level->target_power - detector->out.closed - detector->out.open;
	float allowed = larger(left * (MOMENTARY_SECONDS / SPEND_SECONDS), level->target_power);
	float power = detector->fast_power, known_seconds = level->programme.whole.seconds;

	if (known_seconds < FIRST_SECONDS) {
		float times = FIRST_POWER + FIRST_POWER_PER_SECOND * known_seconds;

		allowed = smaller(allowed, times * level->target_power);
		/* The detector is still rising. */
		if (known_seconds == 0)
			power = larger(power, detector->tick_power);
	}
	if (power * power_gain > allowed)
		level->gain_db = smaller(level->gain_db, power_to_db(allowed / power));
}

static void take_tick(struct level *level, const float *value)
{
	struct detector *detector = &level->detector;
	float part = detector->tick_power / (float)(N_BLOCKS * level->block_ticks);
	float power_gain = db_to_power(level->rounder.pole[1]);

	for (size_t c = 0; c < level->main_channels; c += 2)
		filter_state_advance(&detector->weighting[c / 2]);
	detector->fast_power +=
		(detector->tick_power - detector->fast_power) * level->detector_step;
	detector->in.open += part;
	detector->out.open += part * power_gain;
	if (++detector->ticks_in_block == level->block_ticks)
		end_block(level, value);
	level->gain_db += level->db_per_tick;
	guard(level, power_gain);
}

static bool advance(void *state, const struct tick *tick)
{
	struct level *level = state;
	const float *value = tick->value;
	bool jumps = tick->smoothing.ticks == 0, was_off = ramp_rests_at(&level->share, 0);
	struct smoothing smoothing = jumps ? NO_SMOOTHING : level->switch_smoothing;

	ramp_advance(&level->least_db, -value[VELOUR_LEVEL_CUT],
	             was_off ? NO_SMOOTHING : smoothing);
	ramp_advance(&level->most_db, value[VELOUR_LEVEL_BOOST],
	             was_off ? NO_SMOOTHING : smoothing);
	ramp_advance(&level->share, value[VELOUR_LEVEL_ENABLED], smoothing);
	if (ramp_rests_at(&level->share, 0)) {
		clear(level, CLEAR_ALL);
		return false;
	}
	if (tick->changed)
		level->target_power = from_lufs(value[VELOUR_LEVEL_TARGET]);
	if (tick->slept_seconds > 0)
		level->gain_db += take_block(level, value, 0, tick->slept_seconds);
	take_tick(level, value);
	level->gain_db =
		clamped(level->gain_db, ramp_value(&level->least_db), ramp_value(&level->most_db));

	if (jumps)
		rounder_jump(&level->rounder, level->gain_db);
	level->applied_db =
		rounder_add(&level->rounder, level->gain_db) * ramp_value(&level->share);
	curve_follow(&level->gain, db_to_power(level->applied_db / 2), tick->smoothing);
	return true;
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct level *level = state;
	ALIGNED float weighted[VELOUR_MAX_CHANNELS][TICK];
	float power = 0;

	(void)tick;
	memcpy(weighted, bus->ch, level->main_channels * sizeof(weighted[0]));
	filter_render_all(&level->weighting, level->detector.weighting, weighted,
	                  level->main_channels);
	for (size_t c = 0; c < level->main_channels; c++) {
		bool is_surround = c >= 2 && c < level->paired_channels;

		power += tick_power(weighted[c]) * (is_surround ? SURROUND_WEIGHT : 1);
	}
	level->detector.tick_power = power;
	for (size_t c = 0; c < bus->channels; c++)
		curve_scale(level->gain, bus->ch[c], bus->ch[c]);
}

static void read_meters(void *state, float *meters)
{
	struct level *level = state;

	meters[VELOUR_METER_LEVEL_BOOST] = larger(level->applied_db, 0);
	meters[VELOUR_METER_LEVEL_CUT] = larger(-level->applied_db, 0);
}

DEFINE_STAGE(level) = {
	.size = sizeof(struct level),
	.spread = SPREAD_ALL,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.read_meters = read_meters,
};
