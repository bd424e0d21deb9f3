/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

static const double bands[] = { 31.5, 63, 125, 250, 500, 4000, 8000, 12500 };

/* Of a tone near full scale, so that any limiting would show. */
static double gain_at(uint32_t rate, double hz, int volume, int reference)
{
	struct audio in = sine(rate, 0.8, hz, 0.6);
	struct audio out =
		rendered(in, "loudness.enabled=1 loudness.volume=%d loudness.reference=%d", volume,
	                 reference);

	return tone_gain(after(in, 0.3), after(out, 0.3), hz);
}

TEST(it_adds_the_difference_of_the_contours)
{
	static const double within[] = { 0.5, 1, 1.2 };
	static const double iso_226[][COUNT(bands)] = {
		{ 4.7, 3.8, 2.8, 1.6, 0.6, -0.4, 0.1, 1.6 },
		{ 9.5, 7.6, 5.5, 3.3, 1.2, -0.7, 0.3, 3.3 },
		{ 14.1, 11.3, 8.2, 4.8, 1.8, -1.1, 0.4, 4.8 },
	};

	for (int step = 0; step < 3; step++) {
		int volume = -6 - 10 * (step + 1);
		double middle = gain_at(RATE, 1000, volume, -6);

		for (size_t i = 0; i < COUNT(bands); i++)
			assert_near(gain_at(RATE, bands[i], volume, -6) - middle, iso_226[step][i],
			            within[step]);
	}
	assert_near(gain_at(RATE, 63, -6, -20), 0, 0.001);
}

TEST(every_band_moves_the_way_that_the_volume_does)
{
	for (size_t i = 0; i < COUNT(bands); i++) {
		double louder = 0;

		for (int volume = -5; volume >= -60; volume -= 5) {
			double gain = gain_at(RATE, bands[i], volume, 0);

			assert_at_most(gain, louder + 0.001);
			louder = gain;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(it_adds_the_difference_of_the_contours),
		AT(every_band_moves_the_way_that_the_volume_does, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
