/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

#define CHORUS "chorus.enabled=1 "
#define QUIET 0.03

enum {
	MID,
	SIDE
};

TEST(the_mono_sum_is_untouched)
{
	struct audio inputs[] = { noise(RATE, 1, QUIET), mono(noise(RATE, 1, QUIET)) };

	for (size_t i = 0; i < COUNT(inputs); i++)
		for (int amount = 25; amount <= 100; amount += 25) {
			struct audio added = added_to(inputs[i], CHORUS "chorus.amount=%d", amount);

			assert_at_most(peak(mono(mid_side(added))), 1e-6);
			assert_at_least(rms(mid_side(added), SIDE), QUIET / 10);
		}
}

TEST(the_side_grows_with_the_amount_and_stays_balanced)
{
	struct audio in = mono(noise(RATE, 2, QUIET));
	double last = 0;

	for (int amount = 25; amount <= 100; amount += 25) {
		struct audio out = rendered(in, CHORUS "chorus.amount=%d", amount);
		double side = rms(mid_side(out), SIDE) / rms(in, 0);

		assert_between(side / (amount / 100.0), 1, 1.5);
		assert_at_least(side, last + 0.1);
		assert_near(to_db(rms(out, 0) / rms(out, 1)), 0, 0.1);
		if (amount == 100)
			assert_at_most(correlation(out), 0.9);
		last = side;
	}
}

TEST(the_musics_own_side_is_kept)
{
	struct audio in = matrixed(noise(RATE, 0.5, QUIET), 1, 0, -1, 0);

	assert_at_most(peak(added_to(in, CHORUS "chorus.amount=100")), 0);
}

/* A swinging delay puts lines beside a tone at multiples of its rate, and nothing in between. */
TEST(a_tone_is_modulated_at_the_rate)
{
	static const double rates[] = { 0.6, 2.4 };

	for (const double *hz = rates; hz < rates + COUNT(rates); hz++) {
		struct audio in = sine(RATE, 0.1 + 4 / *hz, 500, QUIET);
		struct audio out = mid_side(
			after(rendered(in, CHORUS "chorus.amount=5 chorus.rate=%g", *hz), 0.1));
		double line = tone(out, SIDE, 500 + *hz);

		assert_at_least(line, QUIET * 0.01);
		assert_at_most(to_db(tone(out, SIDE, 500 + *hz / 2) / line), -60);
		assert_at_most(to_db(tone(out, SIDE, 500 + *hz * 1.5) / line), -60);
	}
}

TEST(the_moving_delays_add_no_noise)
{
	struct audio in = sine(RATE, 2, 1000, 0.1);
	struct audio added = added_to(in, CHORUS "chorus.amount=100 chorus.rate=2.4");

	assert_at_most(
		to_db(rms(between(high_passed(added, 3000, 16), 0.2, 1.9), 0) / rms(added, 0)),
		-80);
}

TEST(an_impulse_gives_one_echo_for_each_voice)
{
	struct audio added = added_to(impulse(RATE, 0.5, 0.1), CHORUS "chorus.amount=50");
	struct audio second = after(added, 0.02);

	/* The sine starts at 0, and the cosine at its top: 23 ms and half of the swing. */
	assert_near(1000.0 * (double)loudest_frame(between(added, 0, 0.02)) / RATE, 15, 0.25);
	assert_near(20 + 1000.0 * (double)loudest_frame(second) / RATE, 26, 0.25);
	assert_at_most(peak(between(added, 0.019, 0.025)), 1e-4);
	assert_at_most(peak(after(added, 0.04)), 1e-8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(the_mono_sum_is_untouched),
		AT_USUAL_RATES(the_side_grows_with_the_amount_and_stays_balanced),
		AT_USUAL_RATES(the_musics_own_side_is_kept),
		AT_USUAL_RATES(a_tone_is_modulated_at_the_rate),
		AT(a_tone_is_modulated_at_the_rate, 8000),
		AT_USUAL_RATES(the_moving_delays_add_no_noise),
		AT_USUAL_RATES(an_impulse_gives_one_echo_for_each_voice),
		AT(an_impulse_gives_one_echo_for_each_voice, 384000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
