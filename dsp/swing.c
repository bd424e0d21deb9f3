/* SPDX-License-Identifier: MIT */
#include "dsp/swing.h"

#include <math.h>

#include "dsp/gains.h"

/* What a ramp at the usual speed takes, and the slower ones of the dynamics and the bass. */
#define RAMP_SECONDS 0.1f
#define SLOW_RAMP_SECONDS 0.28f
/* A compressor is within a decibel of a deep cut after this many times its attack. */
#define ATTACKS_TO_SETTLE 3
/* The leveller's time for a cut of this depth or more. After a second, it may start to boost. */
#define LEVELLER_SECONDS 0.8f
#define LEVELLER_DB 6
/* Roughly how much deeper the suppressor cuts a resonance for each decibel of its depth. */
#define CUT_PER_DEPTH 0.33f

#define LOWEST_HZ 20.0
#define POINTS_PER_OCTAVE 12
#define N_POINTS (10 * POINTS_PER_OCTAVE)
/* What a filter leaves this far under its peak adds nothing to the level. */
#define STOPBAND_DB 30

#define QUIETEST_DB (-72)
#define LOUDEST_DB 6
#define LEVEL_STEP_DB 3
#define NARROWEST_PERCENT 10.f

/* A response's spectrum is not known here. It is taken to stay this near to its mean. */
#define RESPONSE_RIPPLE_DB 24
/* What `response_seconds` stands for, and how slowly the smallest and the largest room decay. */
#define RESPONSE_DECAY_DB 13
#define BOOTH_SECONDS_PER_DB 0.005f
#define HALL_SECONDS_PER_DB 0.1f

static float difference(const struct change_of_values *c, enum velour_param id)
{
	return c->to[id] - c->from[id];
}

/* The same for an amount that counts as `neutral` while its switch is off. */
static float amount(const float *value, enum velour_param toggle, enum velour_param id,
                    float neutral)
{
	return value[toggle] != 0 ? value[id] : neutral;
}

/* For a gain on all of the sound. */
static struct swing whole(float db, float seconds)
{
	return (struct swing){ db, db, seconds };
}

/* For a gain on some of it. */
static struct swing partial(float db, float seconds)
{
	return (struct swing){ fminf(db, 0), fmaxf(db, 0), seconds };
}

static void widen(struct swing *swing, float db)
{
	swing->least_db = fminf(swing->least_db, db);
	swing->most_db = fmaxf(swing->most_db, db);
}

static struct swing input(const struct change_of_values *c)
{
	return whole(difference(c, VELOUR_INPUT_GAIN), RAMP_SECONDS);
}

static struct swing dialogue(const struct change_of_values *c)
{
	return partial(amount(c->to, VELOUR_DIALOGUE_ENABLED, VELOUR_DIALOGUE_GAIN, 0) -
	                       amount(c->from, VELOUR_DIALOGUE_ENABLED, VELOUR_DIALOGUE_GAIN, 0),
	               RAMP_SECONDS);
}

static float leveller_seconds(float db)
{
	return fmaxf(LEVELLER_SECONDS * fminf(fabsf(db) / LEVELLER_DB, 1), SLOW_RAMP_SECONDS);
}

/* One that comes on may have to cut, whereas a boost comes too slowly to count. */
static struct swing leveller(const struct change_of_values *c)
{
	if (c->to[VELOUR_LEVEL_ENABLED] == 0)
		return whole(-c->leveller_db, SLOW_RAMP_SECONDS);
	if (c->from[VELOUR_LEVEL_ENABLED] == 0)
		return partial(-c->to[VELOUR_LEVEL_CUT], leveller_seconds(c->to[VELOUR_LEVEL_CUT]));

	float lufs = c->from[VELOUR_LEVEL_TARGET] - c->leveller_db;
	float db = leveller_gain_db(c->to, lufs) - c->leveller_db;

	return whole(db, leveller_seconds(db));
}

static float makeup_db(const float *value)
{
	return amount(value, VELOUR_COMPRESS_ENABLED, VELOUR_COMPRESS_MAKEUP, 0);
}

static float attack_seconds(const float *value)
{
	return ATTACKS_TO_SETTLE * value[VELOUR_COMPRESS_ATTACK] / 1000;
}

/* The switch fades the curve and the make-up as one. Otherwise the curve lags by its attack. */
static struct swing compressor(const struct change_of_values *c)
{
	bool switches = difference(c, VELOUR_COMPRESS_ENABLED) != 0;
	float makeup = switches ? makeup_db(c->to) - makeup_db(c->from) : 0;
	float lag = switches ? 0 : attack_seconds(c->to);
	struct swing swing = { INFINITY, -INFINITY, SLOW_RAMP_SECONDS + lag };

	for (int db = QUIETEST_DB; db <= LOUDEST_DB; db += LEVEL_STEP_DB)
		widen(&swing, compressor_curve_db(c->to, (float)db) -
		                      compressor_curve_db(c->from, (float)db) + makeup);
	return swing;
}

static struct swing makeup(const struct change_of_values *c)
{
	bool stays_on = c->from[VELOUR_COMPRESS_ENABLED] * c->to[VELOUR_COMPRESS_ENABLED] != 0;

	return whole(stays_on ? difference(c, VELOUR_COMPRESS_MAKEUP) : 0, SLOW_RAMP_SECONDS);
}

static float resonance_cut_db(const float *value)
{
	float depth = value[VELOUR_SUPPRESS_DEPTH] - velour_params[VELOUR_SUPPRESS_DEPTH].min;

	return CUT_PER_DEPTH * depth *
	       amount(value, VELOUR_SUPPRESS_ENABLED, VELOUR_SUPPRESS_MIX, 0) / 100;
}

static struct swing suppressor(const struct change_of_values *c)
{
	float db = suppressor_gain_db(c->to) - suppressor_gain_db(c->from);
	struct swing swing = whole(db, RAMP_SECONDS);

	widen(&swing, db + resonance_cut_db(c->from) - resonance_cut_db(c->to));
	return swing;
}

static float boost_db(const float *value)
{
	return amount(value, VELOUR_BASS_ENABLED, VELOUR_BASS_GAIN, 0);
}

static struct swing bass(const struct change_of_values *c)
{
	return partial(boost_db(c->to) - boost_db(c->from), RAMP_SECONDS);
}

/* The shelf glides while the boost is at the lesser of its two sides. */
static struct swing bass_shape(const struct change_of_values *c)
{
	float db = fminf(boost_db(c->from), boost_db(c->to));

	return (struct swing){ -db, db, SLOW_RAMP_SECONDS };
}

static float side_db(const float *value)
{
	float percent = amount(value, VELOUR_STEREO_ENABLED, VELOUR_STEREO_WIDTH, 100);

	return 20 * log10f(fmaxf(percent, NARROWEST_PERCENT));
}

static struct swing stereo(const struct change_of_values *c)
{
	return partial(side_db(c->to) - side_db(c->from), RAMP_SECONDS);
}

static void respond(const struct equaliser *eq, enum eq_channel channel, float rate,
                    const double hz[N_POINTS], double db[N_POINTS])
{
	double peak = -HUGE_VAL;

	equaliser_response(eq, channel, (double)rate, hz, db, N_POINTS);
	for (size_t i = 0; i < N_POINTS; i++)
		peak = fmax(peak, db[i]);
	for (size_t i = 0; i < N_POINTS; i++)
		db[i] = fmax(db[i], peak - STOPBAND_DB);
}

static bool treats_channels_alike(const struct equaliser *eq)
{
	for (size_t band = 0; band < eq->n_bands; band++)
		if (eq->band[band].channel != EQ_BOTH)
			return false;
	return eq->gain_db[EQ_LEFT] == 0 && eq->gain_db[EQ_RIGHT] == 0;
}

static struct swing filter(const struct change_of_values *c, enum filter_stage stage)
{
	struct swing swing = { INFINITY, -INFINITY, RAMP_SECONDS };
	double hz[N_POINTS], from_db[N_POINTS], to_db[N_POINTS];
	struct equaliser from, to;

	filter_stage_read(&from, stage, c->from);
	filter_stage_read(&to, stage, c->to);
	for (size_t i = 0; i < N_POINTS; i++)
		hz[i] = fmin(LOWEST_HZ * exp2((double)i / POINTS_PER_OCTAVE), (double)c->rate / 2);

	bool alike = treats_channels_alike(&from) && treats_channels_alike(&to);

	for (enum eq_channel channel = EQ_BOTH; channel <= (alike ? EQ_BOTH : EQ_RIGHT);
	     channel++) {
		respond(&from, channel, c->rate, hz, from_db);
		respond(&to, channel, c->rate, hz, to_db);
		for (size_t i = 0; i < N_POINTS; i++)
			widen(&swing, (float)(to_db[i] - from_db[i]));
	}
	return swing;
}

static struct swing eq(const struct change_of_values *c)
{
	return filter(c, FILTER_EQ);
}

static struct swing loudness(const struct change_of_values *c)
{
	return filter(c, FILTER_LOUDNESS);
}

static struct swing correction(const struct change_of_values *c)
{
	return filter(c, FILTER_CORRECTION);
}

static struct swing ceiling(const struct change_of_values *c)
{
	return partial(difference(c, VELOUR_LIMITER_CEILING), RAMP_SECONDS);
}

static struct swing output(const struct change_of_values *c)
{
	return whole(difference(c, VELOUR_OUTPUT_GAIN), RAMP_SECONDS);
}

static struct swing audition(const struct change_of_values *c)
{
	return whole(difference(c, VELOUR_AUDITION_GAIN), RAMP_SECONDS);
}

struct swing swing_of_asset(const struct change_of_values *change, size_t index)
{
	struct swing swing = partial(change->asset_db[index], 0);

	return (struct swing){ swing.least_db - RESPONSE_RIPPLE_DB,
		               swing.most_db + RESPONSE_RIPPLE_DB, change->response_seconds };
}

float swing_overshoot_seconds(const struct change_of_values *change, const struct part *part)
{
	if (part->swing == input && change->to[VELOUR_LEVEL_ENABLED] != 0)
		return LEVELLER_SECONDS;
	if ((part->swing == input || part->swing == leveller) &&
	    change->to[VELOUR_COMPRESS_ENABLED] != 0)
		return SLOW_RAMP_SECONDS + attack_seconds(change->to);
	return 0;
}

float swing_tail_seconds(const struct change_of_values *change, const struct part *part, float db)
{
	float seconds_per_db = 0, size = change->to[VELOUR_ROOM_SIZE] / 100;

	if (part->end_row <= VELOUR_ROWS_OF_room && change->to[VELOUR_ROOM_ENABLED] != 0)
		seconds_per_db =
			powf(BOOTH_SECONDS_PER_DB, 1 - size) * powf(HALL_SECONDS_PER_DB, size);
	if (part->end_row <= VELOUR_ROWS_OF_correction_ir)
		seconds_per_db += change->response_seconds / RESPONSE_DECAY_DB;
	return db * seconds_per_db;
}

/* Counts the rows up to the end of each stage. */
enum {
	END_OF_FIRST_ROWS = 0
#define STAGE(name) , END_OF_##name = VELOUR_ROWS_OF_##name
#define END_OF_STAGES , END_OF_TABLE = VELOUR_ROWS_AFTER_STAGES
#define PARAM(...) +1 /* NOLINT(bugprone-macro-parentheses): a term of a sum */
#include "dsp/table.h"
};

#define ROW(id) VELOUR_##id, VELOUR_##id + 1
#define ROWS(stage) VELOUR_ROWS_OF_##stage, (enum velour_param)END_OF_##stage

const struct part swing_parts[N_PARTS] = {
	{ ROW(INPUT_GAIN), input },
	{ ROWS(dialogue), dialogue },
	{ ROWS(level), leveller },
	{ ROWS(compress), compressor },
	{ ROW(COMPRESS_MAKEUP), makeup },
	{ ROWS(suppress), suppressor },
	{ VELOUR_BASS_ENABLED, VELOUR_BASS_FREQUENCY, bass },
	{ VELOUR_BASS_FREQUENCY, (enum velour_param)END_OF_bass, bass_shape },
	{ ROWS(stereo), stereo },
	{ ROWS(eq), eq },
	{ ROWS(loudness), loudness },
	{ ROWS(correction), correction },
	{ ROW(LIMITER_CEILING), ceiling },
	{ ROW(OUTPUT_GAIN), output },
	{ ROW(AUDITION_GAIN), audition },
};
