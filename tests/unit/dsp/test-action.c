/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

#define WAITING "bass.enabled=1 bass.gain=20 action.enabled=1 "
#define QUIET 0.005

/* Whole cycles, so that one piece follows another with no break. */
static struct audio hum(uint32_t rate, double seconds)
{
	return sine(rate, seconds, 20, QUIET);
}

static bool is_bypassed(struct rig *rig, uint32_t rate)
{
	return same_bits(rig_play(rig, hum(rate, 0.2)), hum(rate, 0.2));
}

/* Plays on, and gives the gain over the last 0.1 s. */
static double gain_after(struct rig *rig, uint32_t rate, double seconds)
{
	return to_db(tone(after(rig_play(rig, hum(rate, seconds)), seconds - 0.1), 0, 20) / QUIET);
}

static struct rig *waiting_rig(uint32_t rate, const char *settings)
{
	struct rig *rig = rig_new(rate, WAITING "%s", settings);

	assert_true(is_bypassed(rig, rate));
	return rig;
}

TEST(actions_swell_build_and_fade_to_true_bypass)
{
	struct rig *rig = waiting_rig(RATE, "");

	rig_set(rig, "action.trigger=1");

	double one = gain_after(rig, RATE, 0.45);

	assert_between(one, 4, 14);
	rig_set(rig, "action.trigger=2");
	assert_at_least(gain_after(rig, RATE, 0.45) - one, 3);
	rig_play(rig, hum(RATE, 2.6));
	assert_true(is_bypassed(rig, RATE));
}

TEST(two_counts_in_one_block_are_two_actions_even_across_the_wrap)
{
	struct rig *twice = waiting_rig(RATE, "action.step=30 action.trigger=65535");
	struct rig *larger = waiting_rig(RATE, "action.step=60");

	rig_set(twice, "action.trigger=1");
	rig_set(larger, "action.trigger=1");

	double expected = gain_after(larger, RATE, 0.4);

	assert_near(expected, 10.5, 1);
	assert_near(gain_after(twice, RATE, 0.4), expected, 0.01);
}

TEST(attack_and_fade_take_their_times)
{
	struct rig *rig = waiting_rig(RATE, "action.step=100 action.attack=1000 action.fade=4");

	rig_set(rig, "action.trigger=1");
	assert_near(gain_after(rig, RATE, 0.55), 10, 0.7);
	assert_near(gain_after(rig, RATE, 1.5), 15, 0.3);
	assert_near(gain_after(rig, RATE, 2), 5, 0.3);
}

TEST(hold_gives_the_maximum_and_then_true_bypass)
{
	struct rig *rig = waiting_rig(RATE, "");

	rig_set(rig, "action.hold=1");
	assert_near(gain_after(rig, RATE, 1), 20, 0.2);
	rig_set(rig, "action.hold=0");
	rig_play(rig, hum(RATE, 3.2));
	assert_true(is_bypassed(rig, RATE));
}

TEST(a_change_across_a_reset_fires_but_a_first_value_does_not)
{
	struct rig *rig = waiting_rig(RATE, "action.trigger=7");

	velour_reset(rig->engine);
	assert_true(is_bypassed(rig, RATE));
	rig_set(rig, "action.trigger=8");
	velour_reset(rig->engine);
	assert_between(gain_after(rig, RATE, 0.45), 4, 14);
}

TEST(actions_build_across_resets_and_a_plain_reset_ends_them)
{
	struct rig *rig = waiting_rig(RATE, "action.fade=30");

	for (int count = 1; count <= 2; count++) {
		rig_set(rig, "action.trigger=%d", count);
		velour_reset(rig->engine);
		assert_near(gain_after(rig, RATE, 0.4), 10 * count, 0.5);
	}
	velour_reset(rig->engine);
	assert_int_equal(velour_latency(rig->engine), 0);
	assert_true(is_bypassed(rig, RATE));
}

TEST(the_envelope_scales_room_and_chorus_but_not_the_suppressor)
{
	static const char *const effects[] = { "room.enabled=1", "chorus.enabled=1" };
	struct audio in = noise(RATE, 1.5, 0.03), whistle = sine(RATE, 0.5, 2000, 0.1);

	for (size_t i = 0; i < COUNT(effects); i++) {
		struct rig *rig = waiting_rig(RATE, "bass.enabled=0 action.fade=30");

		rig_set(rig, "%s action.trigger=1", effects[i]);
		assert_near(rms(after(mixed(rig_aligned(rig, in), -1, in), 0.5), 0) /
		                    rms(after(added_to(in, "%s", effects[i]), 0.5), 0),
		            0.485, 0.02);
	}
	assert_true(same_bits(rendered(whistle, WAITING "suppress.enabled=1"),
	                      rendered(whistle, "suppress.enabled=1")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(actions_swell_build_and_fade_to_true_bypass),
		AT_USUAL_RATES(two_counts_in_one_block_are_two_actions_even_across_the_wrap),
		AT_USUAL_RATES(attack_and_fade_take_their_times),
		AT_USUAL_RATES(hold_gives_the_maximum_and_then_true_bypass),
		AT(a_change_across_a_reset_fires_but_a_first_value_does_not, 48000),
		AT(actions_build_across_resets_and_a_plain_reset_ends_them, 48000),
		AT(the_envelope_scales_room_and_chorus_but_not_the_suppressor, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
