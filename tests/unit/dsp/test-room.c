/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

#define ROOM "room.enabled=1 room.mix=100 "

static struct audio return_of(struct audio in, double size)
{
	return added_to(in, ROOM "room.size=%g", size);
}

static struct audio response(uint32_t rate, double seconds, double size)
{
	return return_of(impulse(rate, seconds, 0.1), size);
}

static double energy(struct audio a)
{
	return (pow(rms(a, 0), 2) + pow(rms(a, 1), 2)) * (double)a.frames;
}

/* Twice the time until a thousandth of the energy is left. */
static double t60(uint32_t rate, double size)
{
	struct audio wet = response(rate, 2 + 0.05 * size, size);
	double left = energy(wet), end = left / 1000;
	size_t i = 0;

	for (; left > end; i++)
		left -= energy(frames_of(wet, i, 1));
	return 2 * (double)i / rate;
}

TEST(the_decay_time_follows_the_size_at_every_rate)
{
	static const double cases[][2] = { { 25, 0.6 }, { 50, 1.1 }, { 100, 6.0 } };

	for (size_t i = 0; i < COUNT(cases); i++) {
		double shortest = INFINITY, longest = 0;

		for (const uint32_t *rate = (uint32_t[]){ 44100, 48000, 96000, 192000, 0 }; *rate;
		     rate++) {
			double seconds = t60(*rate, cases[i][0]);

			assert_near(seconds, cases[i][1], 0.2 * cases[i][1]);
			shortest = fmin(shortest, seconds);
			longest = fmax(longest, seconds);
		}
		assert_at_most(longest / shortest, 1.05);
	}
}

TEST(the_decay_time_holds_at_the_extreme_rates)
{
	assert_near(t60(RATE, 50), 1.1, 0.22);
}

TEST(the_first_reflection_follows_the_size)
{
	assert_near(1000.0 * (double)first_over(response(RATE, 0.1, 25), 1e-5) / RATE, 16, 0.5);
	assert_near(1000.0 * (double)first_over(response(RATE, 0.1, 100), 1e-5) / RATE, 50, 0.5);
}

TEST(late_energy_grows_with_the_size)
{
	double last = 0;

	for (int size = 0; size <= 100; size += 25) {
		struct audio wet = response(RATE, 3, size);
		double late_over_early = energy(after(wet, 0.1)) / energy(between(wet, 0, 0.1));

		assert_at_least(late_over_early, 1.2 * last);
		last = late_over_early;
	}
}

TEST(loud_boosted_bass_does_not_clip_in_the_tank)
{
	struct audio in = sine(RATE, 9.1, 50, 0.8);
	struct audio out =
		rendered(in, ROOM "room.size=100 bass.enabled=1 bass.gain=20 bass.headroom=0");

	assert_at_most(thd(between(out, 8, 9), 50), 0.01);
}

TEST(only_the_largest_rooms_carry_deep_bass)
{
	struct audio burst = silence(RATE, 2), notes = sine(RATE, 0.5, 40, 0.1);

	for (size_t i = 0; i < notes.frames; i++)
		burst.ch[0][i] = burst.ch[1][i] =
			notes.ch[0][i] *
			(float)pow(sin(M_PI * (double)i / (double)notes.frames), 2);
	assert_at_least(to_db(rms(after(return_of(burst, 100), 0.6), 0) /
	                      rms(after(return_of(burst, 80), 0.6), 0)),
	                30);
}

TEST(deep_reverb_stays_in_the_middle)
{
	struct audio wet = after(return_of(sine(RATE, 3, 40, 0.05), 100), 2);

	assert_near(to_db(tone(wet, 0, 40) / tone(wet, 1, 40)), 0, 0.35);
}

static void check_return(struct audio in)
{
	for (int size = 0; size <= 100; size += 25) {
		struct audio wet = after(return_of(in, size), 2);

		assert_near(to_db(rms(wet, 0) / rms(in, 0)), 0, 6);
		assert_near(to_db(rms(wet, 1) / rms(in, 1)), 0, 6);
		assert_near(correlation(high_passed(wet, 500, 4)), 0, 0.3);
	}
}

TEST(the_return_is_about_as_loud_as_the_input_and_wide)
{
	struct audio white = mono(noise(RATE, 3, 0.03));

	check_return(white);
	check_return(low_passed(white, 2000, 2));
}

TEST(mix_scales_the_return_and_leaves_the_dry_signal)
{
	struct audio in = noise(RATE, 0.5, 0.03);
	struct audio quarter = added_to(in, ROOM "room.mix=25");

	assert_at_most(peak(between(quarter, 0, 0.015)), 0);
	assert_at_most(peak(mixed(return_of(in, 25), -4, quarter)), 1e-6);
}

TEST(loud_input_ducks_the_return_gently_and_evenly)
{
	struct audio in = mixed(noise(RATE, 1, 0.01), 1, sine(RATE, 1, 20, 0.7));
	struct audio ducked = after(high_passed(return_of(in, 25), 500, 8), 0.7);
	struct audio plain = after(high_passed(return_of(noise(RATE, 1, 0.01), 25), 500, 8), 0.7);
	double left_db = to_db(rms(ducked, 0) / rms(plain, 0));

	assert_between(left_db, -3, -1);
	assert_near(to_db(rms(ducked, 1) / rms(plain, 1)), left_db, 0.01);
}

TEST(a_room_that_was_off_plays_no_old_sound)
{
	struct rig *rig = rig_new(RATE, ROOM "room.size=100 input.gain=-1");

	rig_play(rig, sine(RATE, 0.5, 1000, 0.2));
	rig_set(rig, "room.enabled=0");
	rig_play(rig, sine(RATE, 0.2, 3000, 0.01));
	rig_set(rig, "room.enabled=1");
	assert_at_most(to_db(tone(rig_play(rig, sine(RATE, 0.5, 3000, 0.01)), 0, 1000)), -140);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ONCE(the_decay_time_follows_the_size_at_every_rate),
		AT(the_decay_time_holds_at_the_extreme_rates, 8000),
		AT(the_decay_time_holds_at_the_extreme_rates, 384000),
		AT_USUAL_RATES(the_first_reflection_follows_the_size),
		AT(the_first_reflection_follows_the_size, 8000),
		AT_USUAL_RATES(late_energy_grows_with_the_size),
		AT_USUAL_RATES(loud_boosted_bass_does_not_clip_in_the_tank),
		AT_USUAL_RATES(only_the_largest_rooms_carry_deep_bass),
		AT_USUAL_RATES(deep_reverb_stays_in_the_middle),
		AT_USUAL_RATES(the_return_is_about_as_loud_as_the_input_and_wide),
		AT(mix_scales_the_return_and_leaves_the_dry_signal, 48000),
		AT(loud_input_ducks_the_return_gently_and_evenly, 48000),
		AT(a_room_that_was_off_plays_no_old_sound, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
