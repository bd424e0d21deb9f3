/* SPDX-License-Identifier: MIT */
#include "dsp/transition.h"

#include <math.h>
#include <string.h>

#include "dsp/equaliser.h"

#define NEGLIGIBLE_DB 0.1f
/* A step of one row, as a key makes, needn't wait if it is no larger than this. */
#define SMALL_STEP_DB 4.f
#define DUCK_SECONDS 0.1f
/* For slow attacks and long tails: when parts of the same change wait for them, and when none do.
 */
#define LONGEST_WAIT_SECONDS 2.f
#define LONGEST_IDLE_SECONDS 0.3f

/* The sums that bound the level while parts reshape, and the longest waits. */
struct tally {
	struct swing swing[N_PARTS + VELOUR_ASSET_SLOTS]; /* of those that reshape */
	uint32_t count[TURN_NEVER];
	float fallen_db, to_rise_db; /* at the least */
	float most_db, overshoot_db;
	uint32_t n_rows;
	float seconds[TURN_NEVER];
};

static bool is_negligible(struct swing swing)
{
	return swing.least_db > -NEGLIGIBLE_DB && swing.most_db < NEGLIGIBLE_DB;
}

static enum turn tally_add(struct tally *tally, struct swing swing)
{
	enum turn turn = TURN_RESHAPE;

	if (is_negligible(swing))
		return TURN_FALL;
	if (swing.most_db < NEGLIGIBLE_DB) {
		turn = TURN_FALL;
		tally->fallen_db -= swing.most_db;
	} else if (swing.least_db > -NEGLIGIBLE_DB) {
		turn = TURN_RISE;
		tally->to_rise_db += swing.least_db;
	} else {
		tally->swing[tally->count[turn]] = swing;
	}
	tally->count[turn]++;
	tally->most_db = fmaxf(tally->most_db, swing.most_db);
	tally->seconds[turn] = fmaxf(tally->seconds[turn], swing.seconds);
	return turn;
}

/*
 * The level is at most `up` over the old side, and at most `down` over the new one. For any one
 * sound, a part adds to only one of the two, so the lesser of them can leave one part out.
 */
static float excess_db(const struct tally *tally)
{
	float up = -tally->fallen_db, down = -tally->to_rise_db;

	for (size_t i = 0; i < tally->count[TURN_RESHAPE]; i++) {
		up += tally->swing[i].most_db;
		down -= tally->swing[i].least_db;
	}

	float db = fminf(up, down);

	for (size_t i = 0; i < tally->count[TURN_RESHAPE]; i++)
		db = fminf(db,
		           fmaxf(up - tally->swing[i].most_db, down + tally->swing[i].least_db));
	return tally->count[TURN_RESHAPE] > 1 ? fmaxf(db, 0) : 0;
}

static bool differs(const struct part *part, const struct change_of_values *change)
{
	for (size_t id = part->first_row; id < part->end_row; id++)
		if (change->from[id] != change->to[id])
			return true;
	return false;
}

static void set_turn(struct transition *self, const struct part *part, enum turn turn)
{
	memset(self->turn_of_row + part->first_row, (int)turn, part->end_row - part->first_row);
}

/* A compressor that fades out keeps its settings until it has gone, or it could swell meanwhile. */
static void keep_leaving_compressor(struct transition *self, const struct change_of_values *change)
{
	if (change->from[VELOUR_COMPRESS_ENABLED] == 0 || change->to[VELOUR_COMPRESS_ENABLED] != 0)
		return;
	for (size_t id = 0; id < VELOUR_N_PARAMS; id++)
		if (id > VELOUR_COMPRESS_ENABLED && id <= VELOUR_COMPRESS_DETECTOR)
			self->turn_of_row[id] = TURN_NEVER;
}

static void wait_at_least(struct transition *self, float seconds)
{
	self->wait_seconds = fmaxf(self->wait_seconds, seconds);
	self->is_settling = true;
}

/* A rise ahead of the dynamics overshoots until they have caught up, so it is made under a duck. */
static enum turn tally_part(struct tally *tally, const struct part *part, struct swing swing,
                            const struct change_of_values *change)
{
	float overshoot_seconds = swing_overshoot_seconds(change, part);

	if (swing.most_db > NEGLIGIBLE_DB && overshoot_seconds > 0) {
		tally->overshoot_db += swing.most_db;
		swing = (struct swing){ fminf(swing.least_db, -NEGLIGIBLE_DB), swing.most_db,
			                fmaxf(swing.seconds, overshoot_seconds) };
	}
	swing.seconds += swing_tail_seconds(change, part, fmaxf(-swing.least_db, 0));
	return tally_add(tally, swing);
}

static float longest_wait(float seconds, bool others_wait)
{
	return fminf(seconds, others_wait ? LONGEST_WAIT_SECONDS : LONGEST_IDLE_SECONDS);
}

static void schedule(struct transition *self, const struct tally *tally, bool starts_rise)
{
	uint32_t n_later = tally->count[TURN_RESHAPE] + tally->count[TURN_RISE];
	bool is_alone = n_later + tally->count[TURN_FALL] <= 1, was_pending = self->is_pending;
	float duck_db = is_alone ? 0 : excess_db(tally) + tally->overshoot_db;

	if (tally->count[TURN_FALL] > 0)
		wait_at_least(self, longest_wait(tally->seconds[TURN_FALL], n_later > 0));
	if (duck_db > self->duck_db || starts_rise)
		wait_at_least(self, DUCK_SECONDS);
	self->duck_db = fmaxf(self->duck_db, duck_db);
	self->turn = tally->count[TURN_RESHAPE] > 0 ? TURN_FALL : TURN_RESHAPE;
	self->reshape_seconds = longest_wait(tally->seconds[TURN_RESHAPE], !is_alone);
	self->is_pending = n_later > 0 || self->duck_db > 0;
	if (self->is_pending && !was_pending &&
	    (tally->n_rows > 1 || tally->most_db > SMALL_STEP_DB))
		wait_at_least(self, GATHER_SECONDS);
}

/* Bands are not counted as rows, since a host may tell of those that are off only later. */
static bool is_of_band(size_t id)
{
	enum eq_layer layer = id < EQ_OF_DEVICE ? EQ_OF_PRESET : EQ_OF_DEVICE;

	return id >= eq_band_row(layer, 0) && id < eq_band_row(layer, EQ_BANDS);
}

void transition_plan(struct transition *self, const struct change_of_values *change)
{
	struct tally tally = { 0 };

	memset(self->turn_of_row, TURN_FALL, sizeof(self->turn_of_row));
	for (const struct part *part = swing_parts; part < swing_parts + N_PARTS; part++)
		if (differs(part, change))
			set_turn(self, part, tally_part(&tally, part, part->swing(change), change));
	keep_leaving_compressor(self, change);
	for (size_t id = 0; id < VELOUR_N_PARAMS; id++)
		tally.n_rows += change->from[id] != change->to[id] && !is_of_band(id);
	for (size_t i = 0; i < change->n_assets; i++)
		tally_add(&tally, swing_of_asset(change, i));
	self->holds_assets = change->n_assets > 0;
	schedule(self, &tally,
	         change->from[VELOUR_RISE_TRIGGER] != change->to[VELOUR_RISE_TRIGGER]);
}

void transition_skip(struct transition *self)
{
	self->turn = TURN_NEVER;
	self->is_pending = self->holds_assets = self->is_settling = false;
	self->wait_seconds = self->duck_db = 0;
}

void transition_hold(struct transition *self)
{
	self->is_pending = self->holds_assets = true;
}

static struct tally tally_of(const struct change_of_values *change)
{
	struct tally tally = { 0 };

	for (const struct part *part = swing_parts; part < swing_parts + N_PARTS; part++)
		if (differs(part, change))
			tally_add(&tally, part->swing(change));
	return tally;
}

bool transition_lifts(const struct change_of_values *change)
{
	struct tally tally = tally_of(change);

	return tally.to_rise_db > NEGLIGIBLE_DB || tally.count[TURN_RESHAPE] > 0;
}

bool transition_enter(struct transition *self, float rate, bool bypass_is_quieter, bool has_assets)
{
	float flat[VELOUR_N_PARAMS];

	velour_param_defaults(flat);
	flat[VELOUR_BASS_ENABLED] = 0;

	struct tally tally = tally_of(
		&(struct change_of_values){ .from = flat, .to = self->target, .rate = rate });
	uint32_t n_cuts = tally.count[TURN_FALL] + tally.count[TURN_RESHAPE];

	if (n_cuts == 0 ||
	    (n_cuts + tally.count[TURN_RISE] == 1 && !bypass_is_quieter && !has_assets))
		return false;
	wait_at_least(self, fminf(fmaxf(tally.seconds[TURN_FALL], tally.seconds[TURN_RESHAPE]),
	                          LONGEST_IDLE_SECONDS));
	return true;
}

bool transition_advance(struct transition *self, float seconds, bool stages_move)
{
	self->wait_seconds = fmaxf(self->wait_seconds - seconds, 0);
	if (self->wait_seconds > 0 || stages_move)
		return false;
	self->is_settling = false;
	if (!self->is_pending)
		return false;
	self->holds_assets = false;
	if (++self->turn == TURN_RESHAPE) {
		wait_at_least(self, self->reshape_seconds);
	} else {
		self->is_pending = false;
		self->duck_db = 0;
	}
	return true;
}

void transition_values(const struct transition *self, const float present[VELOUR_N_PARAMS],
                       float values[VELOUR_N_PARAMS])
{
	for (size_t id = 0; id < VELOUR_N_PARAMS; id++)
		values[id] = self->turn_of_row[id] <= self->turn ? self->target[id] : present[id];
}
