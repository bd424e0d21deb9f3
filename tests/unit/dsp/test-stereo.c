/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

static struct audio left_only(uint32_t rate, double hz)
{
	return after(rendered(matrixed(sine(rate, 1, hz, 0.2), 1, 0, 0, 0), "crossfeed.enabled=1"),
	             0.5);
}

TEST(neither_width_nor_crossfeed_changes_the_sum)
{
	static const char *const settings[] = {
		"stereo.width=0", "stereo.width=250", "crossfeed.enabled=1",
		"crossfeed.enabled=1 crossfeed.level=15 crossfeed.frequency=1900 stereo.width=50"
	};
	struct audio in = noise(RATE, 0.3, 0.05);

	for (size_t i = 0; i < COUNT(settings); i++)
		assert_at_most(peak(matrixed(added_to(in, "%s", settings[i]), 1, 1, 1, 1)), 1e-6);
}

TEST(width_scales_the_side)
{
	struct audio in = noise(RATE, 0.3, 0.05);

	assert_true(rms(mid_side(rendered(in, "stereo.width=0")), 1) == 0);
	assert_near(rms(mid_side(rendered(in, "stereo.width=150")), 1) / rms(mid_side(in), 1), 1.5,
	            1e-4);
}

TEST(the_far_ear_gets_less_treble_and_gets_it_later)
{
	static const double expected[][2] = {
		{ 50, -4.5 }, { 700, -8.3 }, { 2000, -15.9 }, { 10000, -29.1 }
	};

	for (size_t i = 0; i < COUNT(expected); i++) {
		struct audio out = left_only(RATE, expected[i][0]);

		assert_near(to_db(rms(out, 1) / rms(out, 0)), expected[i][1], 1);
	}

	struct audio out = left_only(RATE, 200);
	struct audio earlier = { RATE, RATE / 4, { out.ch[0], out.ch[1] + RATE / 4000 } };

	assert_near(1e6 * acos(correlation(out)) / (2 * M_PI * 200), 250, 50);
	assert_true(correlation(earlier) > correlation(out));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(neither_width_nor_crossfeed_changes_the_sum),
		AT(width_scales_the_side, 48000),
		AT_USUAL_RATES(the_far_ear_gets_less_treble_and_gets_it_later),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
