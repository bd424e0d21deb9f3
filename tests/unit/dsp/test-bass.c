/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

#define BASS "bass.enabled=1 bass.headroom=0 "
#define QUIET 0.005

static double gain_at(uint32_t rate, double hz, double amplitude, const char *settings)
{
	struct audio in = sine(rate, 2, hz, amplitude);

	return tone_gain(after(in, 1), after(rendered(in, BASS "%s", settings), 1), hz);
}

TEST(quiet_deep_bass_gets_the_whole_gain)
{
	assert_near(gain_at(RATE, 20, QUIET, "bass.gain=20"), 20, 0.2);
	assert_near(gain_at(RATE, 20, QUIET, "bass.gain=10"), 10, 0.2);
}

TEST(treble_is_left_alone)
{
	assert_near(gain_at(RATE, 8000, QUIET, "bass.gain=20"), 0, 0.05);
}

TEST(the_slope_is_centred_on_the_frequency)
{
	assert_between(gain_at(RATE, 140, QUIET, "bass.gain=10"), 4.8, 5.3);
	assert_between(gain_at(RATE, 280, QUIET, "bass.gain=10 bass.frequency=280"), 4.8, 5.3);
}

TEST(louder_bass_is_compressed)
{
	assert_between(gain_at(RATE, 20, 0.1, "bass.gain=20"), 13, 17);
}

TEST(dc_is_not_boosted)
{
	struct audio in = silence(RATE, 2);

	for (size_t i = 0; i < in.frames; i++)
		in.ch[0][i] = in.ch[1][i] = 0.05f;
	assert_near(to_db(peak(after(rendered(in, BASS "bass.gain=20"), 1.5)) / 0.05), 0, 0.01);
}

TEST(the_low_cut_spares_deep_bass)
{
	assert_near(gain_at(RATE, 25, QUIET, "bass.gain=10 bass.lowcut=120"), 0, 1);
	assert_at_least(gain_at(RATE, 150, QUIET, "bass.gain=10 bass.lowcut=120"), 4);
}

TEST(loud_bass_stays_clean_and_never_gets_quieter)
{
	static const double cases[][2] = { { 20, 0.1 }, { 20, 0.8 }, { 50, 0.1 }, { 50, 0.8 } };

	for (size_t i = 0; i < COUNT(cases); i++) {
		double hz = cases[i][0];
		struct audio in = sine(RATE, 2.1, hz, cases[i][1]);
		struct audio out = between(rendered(in, BASS "bass.gain=20"), 1, 2);

		assert_at_least(tone_gain(between(in, 1, 2), out, hz), 0);
		assert_at_most(thd(out, hz), 0.5);
	}
}

TEST(a_kick_does_not_duck_the_treble)
{
	struct audio treble = sine(RATE, 1.5, 8000, 0.02), in = copy_of(treble);
	struct audio kick = between(in, 0.5, 1);
	double worst = 0;

	for (size_t i = 0; i < kick.frames; i++) {
		double t = (double)i / RATE, phase = 50 * t + 3 * (1 - exp(-t / 0.03));

		kick.ch[0][i] += (float)(0.85 * exp(-t / 0.08) * sin(2 * M_PI * phase));
		kick.ch[1][i] = kick.ch[0][i];
	}

	struct audio out = rendered(in, BASS "bass.gain=20");

	for (int step = 80; step < 280; step++) {
		double from = step * 0.005, to = from + 0.01;

		worst = fmax(worst,
		             fabs(tone_gain(between(in, from, to), between(out, from, to), 8000)));
	}
	assert_at_most(worst, 0.1);
	assert_at_least(to_db(rms(between(out, 0.6, 0.9), 0) / rms(between(in, 0.6, 0.9), 0)), 3);
}

TEST(the_stereo_image_is_kept)
{
	struct audio in = matrixed(sine(RATE, 1, 50, 0.6), 1, 0, 0, 0.25);
	struct audio out = rendered(in, BASS "bass.gain=20");

	assert_at_most(peak(matrixed(out, 1, -4, 0, 0)), 1e-6);
}

/* Bass that leaves no room under the ceiling, with a quiet tone that shows the music's level. */
static struct audio starved(uint32_t rate, double seconds)
{
	return mixed(sine(rate, seconds, 50, 0.85), 1, sine(rate, seconds, 4000, 0.01));
}

static double music_gain(struct audio out, double second)
{
	return to_db(tone(between(out, second - 0.05, second + 0.05), 0, 4000) / 0.01);
}

TEST(starved_bass_makes_room_slowly_and_within_its_limits)
{
	struct audio in = starved(RATE, 5), out = rendered(in, "bass.enabled=1");

	assert_between(music_gain(out, 1), -1.01, -0.5);
	assert_near(music_gain(out, 4.5), -3, 0.02);
	assert_between(music_gain(rendered(in, "bass.enabled=1 bass.gain=1.5"), 4.5), -1.51, -0.5);
	assert_near(music_gain(rendered(in, BASS), 4.5), 0, 0.01);
}

TEST(sunk_music_comes_back_more_slowly)
{
	struct rig *rig = rig_new(RATE, "bass.enabled=1");

	rig_play(rig, starved(RATE, 4));

	struct audio out = rig_play(rig, sine(RATE, 16, 4000, 0.01));

	assert_between(music_gain(out, 6) - music_gain(out, 5), 0.1, 0.5);
	assert_near(music_gain(out, 15.5), 0, 0.01);
}

/* The gain of a quiet voice that starts after loud bass and then a gap of this noise. */
static double gain_after_a_gap(uint32_t rate, double seconds, double rms)
{
	struct rig *rig = rig_new(rate, "bass.enabled=1 bass.gain=12 bass.headroom=6");
	struct audio voice = sine(rate, 0.06, 2000, 0.1);

	rig_play(rig, sine(rate, 7, 50, 1));
	rig_play(rig, noise(rate, seconds, rms));
	return tone_gain(voice, after(rig_play(rig, voice), 0.01), 2000);
}

TEST(the_level_is_back_after_a_pause_but_not_after_a_break_in_the_music)
{
	double sunk = gain_after_a_gap(RATE, 0.3, 0.03);

	assert_at_most(sunk, -5);
	assert_near(gain_after_a_gap(RATE, 1, 0), 0, 0.5);
	assert_near(gain_after_a_gap(RATE, 1, 0.001), 0, 0.5);
	assert_near(gain_after_a_gap(RATE, 0.5, 0), sunk, 0.1);
	assert_near(gain_after_a_gap(RATE, 1.5, 0.03), sunk, 0.1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(the_level_is_back_after_a_pause_but_not_after_a_break_in_the_music),
		AT_USUAL_RATES(quiet_deep_bass_gets_the_whole_gain),
		AT_USUAL_RATES(treble_is_left_alone),
		AT_USUAL_RATES(the_slope_is_centred_on_the_frequency),
		AT(the_slope_is_centred_on_the_frequency, 8000),
		AT(the_slope_is_centred_on_the_frequency, 16000),
		AT(the_slope_is_centred_on_the_frequency, 192000),
		AT(the_slope_is_centred_on_the_frequency, 384000),
		AT(quiet_deep_bass_gets_the_whole_gain, 384000),
		AT_USUAL_RATES(louder_bass_is_compressed),
		AT_USUAL_RATES(dc_is_not_boosted),
		AT_USUAL_RATES(the_low_cut_spares_deep_bass),
		AT_USUAL_RATES(loud_bass_stays_clean_and_never_gets_quieter),
		AT_USUAL_RATES(a_kick_does_not_duck_the_treble),
		AT_USUAL_RATES(the_stereo_image_is_kept),
		AT_USUAL_RATES(starved_bass_makes_room_slowly_and_within_its_limits),
		AT(sunk_music_comes_back_more_slowly, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
