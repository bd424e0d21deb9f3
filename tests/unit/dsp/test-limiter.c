/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

#define CEILING_DB (-1.0)

TEST(peaks_between_samples_are_caught)
{
	struct audio in = silence(RATE, 0.2);

	/* A quarter of the rate at 45 degrees: the samples are 3 dB under the peaks. */
	for (size_t i = 0; i < in.frames; i++)
		in.ch[0][i] = in.ch[1][i] = (float)(0.7 * sin(M_PI / 2 * (double)i + M_PI / 4));
	assert_between(to_db(true_peak(rendered(in, "input.gain=6"))), CEILING_DB - 0.3,
	               CEILING_DB + 0.1);
}

TEST(bright_sound_far_over_stays_under_every_ceiling)
{
	struct audio in = low_passed(busy_signal(RATE, 0.5), fmin(18000, 0.4 * RATE), 8);

	for (int ceiling = -4; ceiling <= 0; ceiling += 2) {
		struct audio out = rendered(in, "input.gain=12 limiter.ceiling=%d", ceiling);

		assert_between(to_db(true_peak(out)), ceiling - 0.3, ceiling + 0.1);
	}
}

TEST(white_noise_far_over_stays_under_the_ceiling)
{
	struct audio out = rendered(noise(RATE, 0.5, 0.4), "input.gain=12");

	assert_between(to_db(true_peak(out)), CEILING_DB - 1, CEILING_DB + 0.1);
}

TEST(every_control_at_its_maximum_stays_under_the_ceiling)
{
	struct rig *rig = rig_new(RATE, "enabled=1");

	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (!row_repeats(id) && id != VELOUR_SUPPRESS_PHASE && id != VELOUR_CALL_ACTIVE)
			rig_set_value(rig, id, velour_params[id].max);
	assert_between(to_db(true_peak(rig_play(rig, busy_signal(RATE, 0.5)))), -1, 0.1);
	rig_set(rig, "suppress.delta=0");
	assert_at_most(to_db(true_peak(rig_play(rig, busy_signal(RATE, 0.5)))), 0.1);
	/* By now the leveller has turned the sound down so far that the limiter may be idle. */
	rig_set(rig, "level.enabled=0");
	assert_between(to_db(true_peak(rig_play(rig, busy_signal(RATE, 0.5)))), -1, 0.1);
	rig_set(rig, "suppress.phase=1");
	assert_at_most(to_db(true_peak(rig_play(rig, busy_signal(RATE, 0.5)))), 0.1);
}

TEST(limited_bass_is_not_distorted)
{
	struct audio in = sine(RATE, 1.6, 50, from_db(CEILING_DB));
	struct audio out = between(rendered(in, "input.gain=6"), 0.5, 1.5);

	assert_at_most(thd(out, 50), 0.02);
	assert_near(to_db(peak(out)), CEILING_DB, 0.01);
}

TEST(the_stereo_image_is_kept)
{
	struct audio in = matrixed(busy_signal(RATE, 0.5), 1, 0, 0.25, 0);

	assert_at_most(peak(matrixed(rendered(in, "input.gain=12"), 1, -4, 0, 0)), 1e-6);
}

TEST(under_the_ceiling_the_gain_is_exactly_one_and_gets_back_there)
{
	/* A chorus adds nothing to antiphase sound, but keeps the engine out of bypass. */
	struct audio in = matrixed(sine(RATE, 2, 1000, from_db(CEILING_DB - 0.02)), 1, 0, -1, 0);

	in.ch[0][RATE / 2] = 4;
	in.ch[1][RATE / 2] = -4;

	struct audio change = added_to(in, "chorus.enabled=1");

	assert_at_most(peak(between(change, 0.25, 0.498)), 0);
	assert_at_least(peak(between(change, 0.51, 0.52)), 0.5);
	assert_at_most(peak(between(change, 1.2, 1.9)), 0);
}

TEST(without_lookahead_sample_peaks_are_bounded_without_clipping)
{
	struct audio out = rendered(sine(RATE, 1.5, 50, 0.9), "input.gain=6 limiter.lookahead=0");

	assert_near(to_db(peak(out)), CEILING_DB, 1e-4);
	assert_at_most(thd(after(out, 0.5), 50), 0.02);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(peaks_between_samples_are_caught),
		AT(peaks_between_samples_are_caught, 8000),
		AT_USUAL_RATES(bright_sound_far_over_stays_under_every_ceiling),
		AT(bright_sound_far_over_stays_under_every_ceiling, 16000),
		AT_USUAL_RATES(white_noise_far_over_stays_under_the_ceiling),
		AT_USUAL_RATES(every_control_at_its_maximum_stays_under_the_ceiling),
		AT_USUAL_RATES(limited_bass_is_not_distorted),
		AT(limited_bass_is_not_distorted, 384000),
		AT_USUAL_RATES(the_stereo_image_is_kept),
		AT_USUAL_RATES(under_the_ceiling_the_gain_is_exactly_one_and_gets_back_there),
		AT_USUAL_RATES(without_lookahead_sample_peaks_are_bounded_without_clipping),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
