/* SPDX-License-Identifier: MIT */
/* What each stage does with each channel's role. */
#include <errno.h>

#include "tests/unit/dsp/channels.h"

#define DEFAULTS "suppress.enabled=1 bass.enabled=1 "
#define SURROUND "FL FR FC LFE RL RR"
enum {
	FL,
	FR,
	FC,
	LFE,
	RL,
	RR
};

static struct channels same_on_all(const char *names, struct audio audio)
{
	struct channels in = channels_new(names, audio.rate, (double)audio.frames / audio.rate);

	for (size_t c = 0; c < in.count; c++)
		channels_set(&in, c, audio, 0);
	return in;
}

static struct channels played(struct channels in, const char *settings)
{
	return channels_play(&in, rig_new(in.ch[0].rate, "%s", settings)->value);
}

static double midrange_db(struct audio audio)
{
	return to_db(rms(low_passed(high_passed(audio, 300, 8), 3000, 8), 0));
}

TEST(the_same_loud_music_comes_out_level_on_all_channels_and_under_the_ceiling)
{
	static const char *const layouts[] = { SURROUND, "FL FR FC LFE RL RR SL SR",
		                               "AUX0 AUX1 AUX2", "FL FL UNK" };
	struct audio music =
		mixed(low_passed(noise(RATE, 5, 0.5), 4000, 2), 1, sine(RATE, 5, 55, 0.6));

	music = mixed(music, 1, sine(RATE, 5, 1500, 0.3));
	for (size_t i = 0; i < COUNT(layouts); i++) {
		struct channels out = played(same_on_all(layouts[i], music), DEFAULTS);
		double first = midrange_db(after(out.ch[0], 4));

		assert_at_most(first - midrange_db(after(music, 4)), -2);
		for (size_t c = 0; c < out.count; c++) {
			assert_near(midrange_db(after(out.ch[c], 4)), first, 0.3);
			assert_at_most(to_db(true_peak(between(out.ch[c], 0, 0.3))), -0.9);
			assert_at_most(to_db(peak(out.ch[c])), -1);
		}
	}
}

TEST(gain_and_limiter_move_all_channels_together)
{
	struct audio quiet = sine(RATE, 0.5, 1000, 0.1);
	struct channels in = same_on_all(SURROUND, quiet), out = played(in, "input.gain=-6");

	for (size_t c = 0; c < in.count; c++)
		assert_near(tone_gain(quiet, after(out.ch[c], 0.2), 1000), -6, 0.01);
	for (size_t loud = 0; loud < in.count; loud++) {
		in = same_on_all(SURROUND, quiet);
		channels_set(&in, loud, sine(RATE, 0.5, 1000, 1), 0);
		out = played(in, "input.gain=6");
		for (size_t c = 0; c < in.count; c++)
			assert_near(tone_gain(in.ch[c], after(out.ch[c], 0.2), 1000), -1, 0.1);
	}
}

TEST(bass_and_suppressor_act_on_every_main_channel_and_leave_deep_lfe_alone)
{
	struct audio hum = sine(RATE, 1, 20, 0.005), whistle = sine(RATE, 1, 2000, 0.1);
	struct channels boosted = played(same_on_all(SURROUND, hum), "bass.enabled=1 bass.gain=10");
	struct channels cut =
		played(same_on_all(SURROUND, whistle), "suppress.enabled=1 suppress.depth=12");
	double stereo_cut = tone_gain(
		whistle, after(rendered(whistle, "suppress.enabled=1 suppress.depth=12"), 0.5),
		2000);

	assert_at_most(stereo_cut, -0.5);
	for (size_t c = 0; c < cut.count; c++) {
		assert_near(tone_gain(hum, after(boosted.ch[c], 0.5), 20), c == LFE ? 0 : 10, 0.2);
		assert_near(tone_gain(whistle, after(cut.ch[c], 0.5), 2000), stereo_cut, 0.05);
	}

	struct audio rumble = sine(RATE, 1, 40, 0.3);
	struct channels out = played(same_on_all(SURROUND, rumble), DEFAULTS);

	assert_near(tone_gain(rumble, after(out.ch[LFE], 0.5), 40), 0, 0.1);
}

TEST(sound_stays_within_its_pair_and_all_channels_stay_in_step)
{
	static const size_t partner[] = { FR, FL, FC, LFE, RR, RL };

	for (size_t source = 0; source < COUNT(partner); source++) {
		struct channels in = channels_new(SURROUND, RATE, 0.2);

		channels_set(&in, source, impulse(RATE, 0.2, 0.1), 0);

		struct channels out = played(in, ALL_EFFECTS);

		assert_int_equal(first_over(out.ch[source], 0), RATE / 500);
		for (size_t c = 0; c < in.count; c++)
			assert_int_equal(peak(out.ch[c]) > 0, c == source || c == partner[source]);
	}
}

TEST(room_and_chorus_feed_each_pair_and_leave_centre_and_lfe_dry)
{
	static const char settings[] = "room.enabled=1 chorus.enabled=1 limiter.lookahead=0";
	struct audio quiet = mono(noise(RATE, 0.3, 0.03)), stereo = rendered(quiet, "%s", settings);
	/* Each pair is found, wherever its channels stand. */
	struct channels out = played(same_on_all("RR FC FR LFE RL FL", quiet), settings);

	assert_true(same_bits(out.ch[1], quiet) && same_bits(out.ch[3], quiet));
	assert_true(same_bits(
		(struct audio){ RATE, quiet.frames, { out.ch[5].ch[0], out.ch[2].ch[0] } },
		stereo));
	assert_true(same_bits(
		(struct audio){ RATE, quiet.frames, { out.ch[4].ch[0], out.ch[0].ch[0] } },
		stereo));
}

TEST(mono_sounds_like_the_mean_of_stereo_and_is_exact_in_bypass)
{
	struct audio busy = mono(busy_signal(RATE, 0.5)),
		     quiet = mixed(silence(RATE, 0.5), 0.05, busy);
	struct audio hot = mixed(busy, 3, busy);

	for (const char *const *name = (const char *[]){ "MONO", "FC", "FL", "AUX0", "LFE", NULL };
	     *name; name++) {
		struct audio expected =
			matrixed(rig_play(rig_new(RATE, ALL_EFFECTS), quiet), 0.5, 0.5, 0.5, 0.5);

		assert_at_most(peak(mixed(played(same_on_all(*name, quiet), ALL_EFFECTS).ch[0], -1,
		                          expected)),
		               1e-6);
		assert_at_most(
			to_db(true_peak(between(played(same_on_all(*name, hot), ALL_EFFECTS).ch[0],
		                                0, 0.1))),
			-0.9);
		assert_true(same_bits(played(same_on_all(*name, hot), "enabled=0").ch[0], hot));
	}
}

TEST(a_single_channel_follows_each_change_of_the_suppressor_as_a_pair_does)
{
	static const char *const changes[] = { "suppress.depth=12",
		                               "suppress.oversample=2",
		                               "suppress.oversample=0 suppress.resolution=3",
		                               "suppress.depth=-18 suppress.release=0",
		                               "suppress.depth=6 suppress.resolution=0",
		                               "suppress.enabled=0",
		                               "suppress.enabled=1" };
	struct audio in = mono(mixed(noise(RATE, 0.3, 0.02), 1, sine(RATE, 0.3, 900, 0.2)));
	struct rig *pair = rig_new(RATE, "suppress.enabled=1 limiter.always=1");
	struct velour_layout layout;

	velour_layout_parse(&layout, (const char *[]){ "MONO" }, 1);

	struct velour *single = velour_new(RATE, &layout);

	for (size_t i = 0; i < COUNT(changes); i++) {
		struct audio out = copy_of(in);

		rig_set(pair, "%s", changes[i]);
		velour_set(single, pair->value);
		velour_process(single,
		               &(struct velour_io){ .in = { out.ch[0] }, .out = { out.ch[0] } },
		               out.frames);
		assert_at_most(peak(mixed(mono(out), -1, rig_play(pair, in))), 1e-6);
	}
	velour_free(single);
}

TEST(every_count_of_channels_up_to_the_limit_keeps_each_one)
{
	const char *names[VELOUR_MAX_CHANNELS + 1];
	struct channels in = { 0 };
	struct velour_layout layout;

	for (size_t c = 0; c < COUNT(names); c++)
		names[c] = (const char *[]){
			"FR", "LFE", "UNK", "FL", "FC", "rear-center", "AUX3"
		}[c % 7];
	while (in.count < VELOUR_MAX_CHANNELS) {
		in.name[in.count] = names[in.count];
		in.ch[in.count] = mono(sine(RATE, 0.01, 500 + 100 * in.count, 0.1));
		in.count++;

		struct channels out = played(in, "input.gain=-20 limiter.lookahead=0");

		for (size_t c = 0; c < in.count; c++)
			assert_at_most(peak(mixed(out.ch[c], -0.1, in.ch[c])), 1e-8);
	}
	assert_int_equal(velour_layout_parse(&layout, names, 0), -EINVAL);
	assert_int_equal(velour_layout_parse(&layout, names, COUNT(names)), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT(the_same_loud_music_comes_out_level_on_all_channels_and_under_the_ceiling,
		   48000),
		AT(gain_and_limiter_move_all_channels_together, 48000),
		AT(bass_and_suppressor_act_on_every_main_channel_and_leave_deep_lfe_alone, 48000),
		AT(sound_stays_within_its_pair_and_all_channels_stay_in_step, 48000),
		AT(room_and_chorus_feed_each_pair_and_leave_centre_and_lfe_dry, 48000),
		AT(mono_sounds_like_the_mean_of_stereo_and_is_exact_in_bypass, 48000),
		AT(a_single_channel_follows_each_change_of_the_suppressor_as_a_pair_does, 8000),
		AT(a_single_channel_follows_each_change_of_the_suppressor_as_a_pair_does, 48000),
		AT(a_single_channel_follows_each_change_of_the_suppressor_as_a_pair_does, 192000),
		AT(every_count_of_channels_up_to_the_limit_keeps_each_one, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
