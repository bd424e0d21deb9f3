/* SPDX-License-Identifier: MIT */
/* A change is never louder than both of its sides, and a rise that is asked for is slow. */
#include <stdio.h>
#include <string.h>

#include "tests/unit/dsp/rig.h"

#define MOST_OVER_DB 0.5
#define SIDE_SECONDS 1.5
#define AMPLITUDE 0.02

#define BELL(layer, db)                                                                            \
	layer ".band1.type=1 " layer ".band1.frequency=1000 " layer ".band1.gain=" #db " "
/* A second band, so that the layer rises at one frequency as it falls at another. */
#define TILT(layer, db)                                                                            \
	layer ".band2.type=1 " layer ".band2.frequency=100 " layer ".band2.gain=" #db " "
#define COMPRESSOR "compress.enabled=1 compress.ratio=1 "

/* Each changes the level at 1 kHz, by 12 dB or more. */
static const char *const boosts[] = {
	"input.gain=12 ",
	"eq.preamp=24 ",
	"eq.left.gain=15 ",
	BELL("eq", 18) TILT("eq", -12),
	BELL("correction", 18) TILT("correction", -12),
	"correction.preamp=15 ",
	COMPRESSOR "compress.makeup=20 ",
	"suppress.enabled=1 suppress.depth=-18 suppress.trim=12 ",
};
static const char *const cuts[] = {
	"input.gain=-24 ",
	"eq.preamp=-15 ",
	BELL("eq", -18) TILT("eq", 12),
	BELL("correction", -18) TILT("correction", 12),
	"correction.preamp=-20 ",
	COMPRESSOR "compress.makeup=-20 ",
	"compress.enabled=1 compress.threshold=-60 compress.ratio=8 ",
	"loudness.enabled=1 loudness.volume=-40 ",
	"output.gain=-30 ",
	"audition.gain=-20 ",
};

static struct audio tone_of(double seconds)
{
	return sine(48000, seconds, 1000, AMPLITUDE);
}

static double level_at_end(struct audio a)
{
	return to_db(peak(frames_of(a, a.frames - a.rate / 20, a.rate / 20)) / AMPLITUDE);
}

static void become(struct rig *rig, const char *settings)
{
	velour_param_defaults(rig->value);
	rig_set(rig, "suppress.enabled=0 %s", settings);
}

/* Plays the change, and gives its loudest moment against the louder side. */
static double over_db(struct rig *rig, double *level_db)
{
	struct audio heard = rig_play(rig, tone_of(SIDE_SECONDS));
	double before_db = *level_db;

	*level_db = level_at_end(heard);
	return to_db(peak(heard) / AMPLITUDE) - fmax(before_db, *level_db);
}

static double worst_of_both_ways(const char *one, const char *other)
{
	struct rig *rig = rig_new(48000, "%s", "");
	double level_db, worst_db;

	become(rig, one);
	level_db = level_at_end(rig_play(rig, tone_of(SIDE_SECONDS)));
	become(rig, other);
	worst_db = over_db(rig, &level_db);
	become(rig, one);
	worst_db = fmax(worst_db, over_db(rig, &level_db));
	if (worst_db > MOST_OVER_DB)
		print_message("%.1f dB between \"%s\" and \"%s\"\n", worst_db, one, other);
	rig_teardown(NULL);
	return worst_db;
}

TEST(gains_that_cancel_come_and_go_without_a_burst)
{
	static const char *const others[] = { "", "bass.enabled=0", "enabled=0",
		                              "enabled=0 bypass.gain=-20" };
	double worst_db = 0;

	for (size_t b = 0; b < COUNT(boosts); b++) {
		for (size_t c = 0; c < COUNT(cuts); c++) {
			char both[512];

			snprintf(both, sizeof(both), "%s%s", boosts[b], cuts[c]);
			for (size_t o = 0; o < COUNT(others); o++)
				worst_db = fmax(worst_db, worst_of_both_ways(both, others[o]));
		}
	}
	assert_at_most(worst_db, MOST_OVER_DB);
}

TEST(a_gain_moves_from_one_stage_to_another_without_a_burst)
{
	double worst_db = 0;

	for (size_t i = 0; i < COUNT(cuts); i++)
		for (size_t k = 0; k < i; k++)
			worst_db = fmax(worst_db, worst_of_both_ways(cuts[i], cuts[k]));
	for (size_t i = 0; i < COUNT(boosts); i++)
		for (size_t k = 0; k < i; k++)
			worst_db = fmax(worst_db, worst_of_both_ways(boosts[i], boosts[k]));
	assert_at_most(worst_db, MOST_OVER_DB);
}

TEST(make_up_waits_for_a_slow_compressor)
{
	assert_at_most(worst_of_both_ways("compress.enabled=1 compress.attack=100",
	                                  "compress.enabled=1 compress.attack=100 compress.ratio=8 "
	                                  "compress.threshold=-60 compress.makeup=22"),
	               MOST_OVER_DB);
}

TEST(a_rise_waits_for_the_room_to_lose_what_was_louder)
{
	assert_at_most(worst_of_both_ways("room.enabled=1 input.gain=12 output.gain=-36",
	                                  "room.enabled=1 input.gain=-24"),
	               MOST_OVER_DB);
}

TEST(the_bass_takes_its_new_shape_before_its_boost)
{
	struct rig *rig = rig_new(48000, "bass.enabled=1");
	struct audio note = sine(48000, SIDE_SECONDS, 100, AMPLITUDE);
	double level_db = level_at_end(rig_play(rig, note));

	rig_set(rig, "bass.gain=9 bass.frequency=70");

	struct audio heard = rig_play(rig, note);

	assert_at_most(to_db(peak(heard) / AMPLITUDE),
	               fmax(level_db, level_at_end(heard)) + MOST_OVER_DB);
}

TEST(a_write_that_a_block_cuts_in_two_makes_no_burst)
{
	static const char *const halves[][2] = { { "eq.preamp=15", "output.gain=-30" },
		                                 { "output.gain=0", "eq.preamp=0" },
		                                 { "input.gain=12", "correction.preamp=-12" },
		                                 { "correction.preamp=0", "input.gain=0" } };
	struct rig *rig = rig_new(48000, "bass.enabled=1");
	double level_db = level_at_end(rig_play(rig, tone_of(SIDE_SECONDS)));

	for (size_t i = 0; i < COUNT(halves); i++) {
		rig_set(rig, "%s", halves[i][0]);
		assert_at_most(to_db(peak(rig_play(rig, tone_of(0.043))) / AMPLITUDE),
		               level_db + MOST_OVER_DB);
		rig_set(rig, "%s", halves[i][1]);
		assert_at_most(over_db(rig, &level_db), MOST_OVER_DB);
	}
}

TEST(nor_does_one_whose_first_half_leaves_no_effect_on)
{
	struct rig *rig = rig_new(48000, "input.gain=-20");
	double level_db = level_at_end(rig_play(rig, tone_of(SIDE_SECONDS)));

	rig_set(rig, "input.gain=0");
	assert_at_most(to_db(peak(rig_play(rig, tone_of(0.043))) / AMPLITUDE),
	               level_db + MOST_OVER_DB);
	rig_set(rig, "output.gain=-20");
	assert_at_most(over_db(rig, &level_db), MOST_OVER_DB);
}

static void offer_gain(struct rig *rig, enum velour_asset_id id, double db)
{
	/* The late tap makes it slow to warm up. */
	static float samples[9601];
	struct velour_clip clip = { samples, COUNT(samples), 1 };

	samples[0] = (float)(0.7 * from_db(db));
	samples[9600] = (float)(0.3 * from_db(db));
	velour_asset_free(velour_collect_asset(rig->engine, id));
	assert_true(velour_offer_asset(
		rig->engine, velour_asset_new(id, 48000, &VELOUR_STEREO, db == 0 ? NULL : &clip)));
}

TEST(a_response_and_what_makes_up_for_it_come_and_go_without_a_burst)
{
	static const struct {
		const char *settings;
		double ir_db, correction_db;
	} steps[] = { { "input.gain=12", -12, 0 },
		      { "", 0, 0 },
		      { "output.gain=-20", 20, 0 },
		      { "eq.preamp=20", -20, 0 },
		      { "", 15, -15 },
		      { "", -15, 15 },
		      { "enabled=0", -15, 15 },
		      { "input.gain=12", -12, 0 } };
	struct rig *rig = rig_new(48000, "bass.enabled=1");
	double level_db = level_at_end(rig_play(rig, tone_of(SIDE_SECONDS)));

	for (size_t i = 0; i < COUNT(steps); i++) {
		become(rig, steps[i].settings);
		offer_gain(rig, VELOUR_ASSET_IR, steps[i].ir_db);
		if (i > 0 && steps[i].correction_db != steps[i - 1].correction_db)
			offer_gain(rig, VELOUR_ASSET_CORRECTION_IR, steps[i].correction_db);
		assert_at_most(over_db(rig, &level_db), MOST_OVER_DB);
		assert_near(level_db, 0, 0.1);
	}
}

static struct audio play_changes(size_t block)
{
	static const char *const steps[] = {
		"output.gain=-30 eq.preamp=15",
		BELL("eq", 18) TILT("eq", -12) BELL("correction", -18) TILT("correction", 12),
		"rise.trigger=100",
		"enabled=0 bypass.gain=-10 rise.trigger=100",
		"input.gain=12 correction.preamp=-12 rise.trigger=100",
	};
	struct rig *rig = rig_new(48000, "%s", "");
	struct audio in = noise(48000, 2.5, AMPLITUDE), out = silence(48000, 2.5);

	rig->block = block;
	for (size_t i = 0; i < COUNT(steps); i++) {
		become(rig, steps[i]);
		rig_play_into(rig, frames_of(in, i * 23999, 23999), NULL,
		              frames_of(out, i * 23999, 23999));
	}
	return out;
}

TEST(changes_give_the_same_bits_at_any_block_size)
{
	struct audio first = play_changes(64);

	assert_true(same_bits(first, play_changes(17)));
	assert_true(same_bits(first, play_changes(4096)));
}

TEST(one_gain_arrives_within_a_sixth_of_a_second)
{
	struct rig *rig = rig_new(48000, "bass.enabled=1 output.gain=-20");

	rig_play(rig, tone_of(0.2));
	rig_set(rig, "output.gain=0");
	assert_near(level_at_end(rig_play(rig, tone_of(0.16))), 0, 0.2);
}

TEST(bypass_gain_is_a_plain_gain_that_acts_only_while_off)
{
	struct audio in = noise(48000, 0.2, 0.1);

	assert_true(same_bits(rendered(in, "bypass.gain=-10"), in));
	assert_at_most(peak(mixed(rendered(in, "enabled=0 bypass.gain=-10 " ALL_EFFECTS),
	                          -from_db(-10), in)),
	               1e-7);
}

TEST(a_rise_is_slow_even_across_a_rewind_and_ends_bit_for_bit)
{
	static const char *const sides[][2] = {
		{ "correction.preamp=-20", "rise.trigger=200" },
		{ "correction.preamp=-20", "enabled=0 rise.trigger=200" },
		{ "enabled=0 bypass.gain=-20 rise.trigger=65500", "enabled=0 rise.trigger=164" },
	};

	for (size_t i = 0; i < COUNT(sides); i++) {
		struct rig *rig = rig_new(48000, "%s", "");

		become(rig, sides[i][0]);
		assert_near(level_at_end(rig_play(rig, tone_of(0.2))), -20, 0.1);
		become(rig, sides[i][1]);
		assert_at_most(to_db(peak(rig_play(rig, tone_of(0.5))) / AMPLITUDE), -15.9);
		velour_rewind(rig->engine);
		assert_between(to_db(peak(rig_play(rig, tone_of(1.5))) / AMPLITUDE), -9, -5);
		assert_near(level_at_end(rig_play(rig, tone_of(1.5))), 0, 0.1);
		if (rig->value[VELOUR_ENABLED] == 0)
			assert_true(same_bits(rig_play(rig, tone_of(0.1)), tone_of(0.1)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ONCE(gains_that_cancel_come_and_go_without_a_burst),
		ONCE(a_gain_moves_from_one_stage_to_another_without_a_burst),
		ONCE(make_up_waits_for_a_slow_compressor),
		ONCE(a_rise_waits_for_the_room_to_lose_what_was_louder),
		ONCE(the_bass_takes_its_new_shape_before_its_boost),
		ONCE(a_write_that_a_block_cuts_in_two_makes_no_burst),
		ONCE(nor_does_one_whose_first_half_leaves_no_effect_on),
		ONCE(a_response_and_what_makes_up_for_it_come_and_go_without_a_burst),
		ONCE(changes_give_the_same_bits_at_any_block_size),
		ONCE(one_gain_arrives_within_a_sixth_of_a_second),
		ONCE(bypass_gain_is_a_plain_gain_that_acts_only_while_off),
		ONCE(a_rise_is_slow_even_across_a_rewind_and_ends_bit_for_bit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
