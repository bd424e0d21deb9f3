/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/channels.h"

#define ON "compress.enabled=1 "

/* After Giannoulis, Massberg and Reiss, "Digital Dynamic Range Compressor Design". */
static double textbook_gain(double over, double ratio, double knee)
{
	if (2 * fabs(over) < knee)
		return (1 / ratio - 1) * pow(over + knee / 2, 2) / (2 * knee);
	return over > 0 ? (1 / ratio - 1) * over : 0;
}

static double settled_gain(uint32_t rate, double dbfs, const char *settings)
{
	struct audio in = sine(rate, 1.5, 1000, from_db(dbfs));

	return tone_gain(after(in, 1.3), after(rendered(in, ON "%s", settings), 1.3), 1000);
}

TEST(the_static_curve_is_the_textbooks)
{
	for (int dbfs = -45; dbfs <= -3; dbfs += 3) {
		assert_near(settled_gain(RATE, dbfs, ""), textbook_gain(dbfs + 18, 3, 12), 0.2);
		assert_near(settled_gain(RATE, dbfs,
		                         "compress.threshold=-30 compress.ratio=8 compress.knee=0 "
		                         "compress.makeup=6"),
		            textbook_gain(dbfs + 30, 8, 0) + 6, 0.2);
		assert_near(settled_gain(RATE, dbfs, "compress.direction=1 compress.ratio=2"),
		            -textbook_gain(-18 - dbfs, 2, 12), 0.2);
	}
	assert_near(settled_gain(RATE, -6, "compress.detector=1"), textbook_gain(9, 3, 12), 0.2);
	assert_near(settled_gain(RATE, -60, "compress.direction=1 compress.boost=6"), 6, 0.2);
}

TEST(a_deep_note_is_not_distorted)
{
	assert_at_most(thd(after(rendered(sine(RATE, 2, 50, 0.7), ON), 1), 50), 0.1);
}

TEST(attack_and_release_are_time_constants)
{
	struct audio in = sine(RATE, 3, 1000, 0.01), loud = between(in, 1, 2);

	for (size_t i = 0; i < 2 * loud.frames; i++)
		loud.ch[i % 2][i / 2] *= 50;

	struct audio out = rendered(in, ON "compress.attack=100 compress.release=300");
	double full = textbook_gain(to_db(0.5) + 18, 3, 12);

	assert_near(tone_gain(between(in, 1.095, 1.115), between(out, 1.095, 1.115), 1000) / full,
	            0.63, 0.05);
	assert_near(tone_gain(between(in, 2.32, 2.34), between(out, 2.32, 2.34), 1000) / full, 0.37,
	            0.05);
}

TEST(one_gain_acts_on_all_channels_and_dialogue_on_the_centre)
{
	struct channels in = channels_new("FL FR FC LFE RL RR", RATE, 1);

	for (size_t c = 0; c < in.count; c++)
		channels_set(&in, c, sine(RATE, 1, 1000, c == 4 ? 0.5 : 0.01), 0);

	struct channels out = channels_play(&in, rig_new(RATE, ON "dialogue.gain=4")->value);

	for (size_t c = 0; c < in.count; c++)
		assert_near(tone_gain(after(in.ch[c], 0.8), after(out.ch[c], 0.8), 1000),
		            textbook_gain(to_db(0.5) + 18, 3, 12) + (c == 2 ? 4 : 0), 0.2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(the_static_curve_is_the_textbooks),
		AT_USUAL_RATES(a_deep_note_is_not_distorted),
		AT_USUAL_RATES(attack_and_release_are_time_constants),
		AT(one_gain_acts_on_all_channels_and_dialogue_on_the_centre, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
