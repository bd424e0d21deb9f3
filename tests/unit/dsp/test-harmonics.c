/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

#define FULL "bass.enabled=1 bass.gain=0 bass.harmonics=100"

static double overtones(struct audio out, int hz)
{
	double power = 0;

	for (int n = 2; n <= 10; n++)
		power += pow(tone(out, 0, n * hz), 2);
	return sqrt(power);
}

TEST(a_deep_note_gets_the_same_overtones_at_any_level)
{
	double least = INFINITY, most = -INFINITY;

	for (int dbfs = -40; dbfs <= -10; dbfs += 10) {
		struct audio out = after(rendered(sine(RATE, 2, 60, from_db(dbfs)), FULL), 1);
		double share = to_db(overtones(out, 60)) - dbfs;

		least = fmin(least, share);
		most = fmax(most, share);
		assert_near(to_db(tone(out, 0, 120) / tone(out, 0, 180)), 0, 6);
	}
	assert_at_least(least, -12);
	assert_at_most(most - least, 1);
}

TEST(two_notes_give_few_other_products)
{
	struct audio in = mixed(sine(RATE, 3, 50, 0.1), 1, sine(RATE, 3, 73, 0.1));
	struct audio out = after(rendered(in, FULL), 1);
	double harmonic = 0, other = 0;

	for (int hz = 1; hz <= 800; hz++)
		if (hz != 50 && hz != 73)
			*(hz % 50 == 0 || hz % 73 == 0 ? &harmonic : &other) +=
				pow(tone(out, 0, hz), 2);
	assert_at_most(to_db(sqrt(other / harmonic)), 6);
}

TEST(the_middle_range_stays_clean)
{
	assert_at_most(to_db(thd(after(rendered(sine(RATE, 2, 1000, 0.3), FULL), 1), 1000) / 100),
	               -90);
}

TEST(either_switch_takes_them_away)
{
	struct audio in = sine(RATE, 1, 60, 0.1);

	assert_true(same_bits(rendered(in, FULL " bass.enabled=0"), in));
	assert_at_most(thd(after(rendered(in, FULL " harmonics.enabled=0"), 0.5), 60), 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(a_deep_note_gets_the_same_overtones_at_any_level),
		AT(two_notes_give_few_other_products, 48000),
		AT_USUAL_RATES(the_middle_range_stays_clean),
		AT(either_switch_takes_them_away, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
