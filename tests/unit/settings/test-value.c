/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <locale.h>

#include "base/text.h"
#include "settings/value.h"
#include "tests/unit/settings/support.h"

static float changed(const char *key, const char *text, float present)
{
	struct change change;
	struct fault fault;

	if (change_parse(key, text, &change, &fault) < 0)
		fail_msg("%s = %s: %s", key, text, fault.text);
	return change_apply(&change, present);
}

static void values_are_read_as_people_type_them(void **state)
{
	static const struct {
		const char *key, *text;
		float value;
	} cases[] = {
		{ "bass.gain", "6", 6 },
		{ "bass.gain", "6dB", 6 },
		{ "BASS.Gain", " +6 DB\t", 6 },
		{ "bass.gain", "4,5", 4.5f },
		{ "bass.gain", "0,125", 0.125f },
		{ "bass.gain", ".5", 0.5f },
		{ "bass.gain", "1e1", 10 },
		{ "input.gain", "-1", -1 },
		{ "input.gain", "\u22126\u00a0dB", -6 },
		{ "limiter.ceiling", "-2dB", -2 },
		{ "limiter.ceiling", "-2 dBTP", -2 },
		{ "suppress.band1.frequency", "2.5kHz", 2500 },
		{ "suppress.band1.frequency", "2,5k", 2500 },
		{ "chorus.rate", "0.15Hz", 0.15f },
		{ "room.mix", "40%", 40 },
		{ "action.attack", "0.25s", 250 },
		{ "action.fade", "300 ms", 0.3f },
		{ "room.enabled", "ON", 1 },
		{ "room.enabled", "yes", 1 },
		{ "room.enabled", "false", 0 },
		{ "room.enabled", "1", 1 },
		{ "suppress.mode", "Hard", 1 },
		{ "suppress.stereo", "mid-side", 1 },
		{ "suppress.oversample", "4\u00d7", 2 },
		{ "suppress.resolution", "3", 3 },
	};

	(void)state;
	for (size_t i = 0; i < N_ITEMS(cases); i++)
		if (changed(cases[i].key, cases[i].text, 7) != cases[i].value)
			fail_msg("%s = %s", cases[i].key, cases[i].text);
}

static void bad_input_is_refused_with_its_cause(void **state)
{
	static const struct {
		const char *key, *text;
		int code;
		const char *says;
	} cases[] = {
		{ "bass.gain", "21", -ERANGE, "bass.gain takes 0 to 20 dB, not \"21\"" },
		{ "bass.gain", "-1", -ERANGE, "0 to 20 dB" },
		{ "bass.gain", "1e300", -ERANGE, "0 to 20 dB" },
		{ "bass.gain", "1e999", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "nan", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "inf", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "0x10", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "6Hz", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "6 7", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "4,5,6", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "on", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "+", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "-2-", -EINVAL, "0 to 20 dB" },
		{ "bass.gain", "a\nb\xff", -EINVAL, "\"a?b?\"" },
		{ "bass.lowcut", "1,000", -EINVAL, "ambiguous" },
		{ "room.enabled", "0.5", -ERANGE, "on or off" },
		{ "suppress.mode", "0.5+", -EINVAL, "soft or hard" },
		{ "suppress.oversample", "4", -ERANGE, "1x, 2x or 4x" },
		{ "bass.gian", "6", -ENOENT, "the nearest is bass.gain" },
		{ "bass_gain", "6", -ENOENT, "the nearest is bass.gain" },
		{ "depth", "6", -ENOENT, "the nearest is suppress.depth" },
		{ "room", "on", -ENOENT, "the nearest is room.mix" },
	};
	struct change change;
	struct fault fault;

	(void)state;
	for (size_t i = 0; i < N_ITEMS(cases); i++) {
		if (change_parse(cases[i].key, cases[i].text, &change, &fault) != cases[i].code)
			fail_msg("%s = %s", cases[i].key, cases[i].text);
		assert_contains(fault.text, cases[i].says);
	}
}

static void fifty_steps_of_a_tenth_make_five(void **state)
{
	float value = 0;

	(void)state;
	for (int i = 0; i < 50; i++)
		value = changed("bass.gain", "0.1+", value);
	assert_true(value == 5);
	for (int i = 0; i < 49; i++)
		value = changed("bass.gain", "0,1 dB-", value);
	assert_true(value == 0.1f);
}

static void steps_stop_at_the_ends_of_the_range(void **state)
{
	(void)state;
	assert_true(changed("bass.gain", "2+", 19) == 20);
	assert_true(changed("bass.gain", "1e300-", 19) == 0);
	assert_true(changed("bass.gain", "2-", 99) == 18); /* as pw-cli can leave it */
	assert_true(changed("suppress.resolution", "1+", 3) == 3);
}

static void every_value_reads_back_from_its_text(void **state)
{
	(void)state;
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *info = &velour_params[id];

		for (int i = 0; i <= 97; i++) {
			float any = info->min + (info->max - info->min) * (float)i / 97;
			float value = velour_param_clamp(id, any);

			assert_true(changed(info->key, value_format(id, value).text, 0) == value);
			assert_true(changed(info->key, value_format_with_unit(id, value).text, 0) ==
			            value);
		}
	}
}

static void numbers_are_written_short(void **state)
{
	(void)state;
	assert_string_equal(number_format(0.1f).text, "0.1");
	assert_string_equal(number_format(20000).text, "20000");
	assert_string_equal(number_format(-0.0f).text, "0");
	assert_true(number_widen(0.6f) == 0.6);
	assert_string_equal(value_format_with_unit(VELOUR_ROOM_MIX, 40).text, "40 %");
	assert_string_equal(value_format(VELOUR_ENABLED, 0.3f).text, "on");
	assert_string_equal(value_format(VELOUR_SUPPRESS_MODE, 9).text, "hard");
}

static void overlay_skips_gaps(void **state)
{
	float values[VELOUR_N_PARAMS], top[VELOUR_N_PARAMS];

	(void)state;
	velour_param_defaults(values);
	values_clear(top);
	top[VELOUR_ROOM_MIX] = 60;
	values_overlay(values, top);
	assert_true(values[VELOUR_ROOM_MIX] == 60 && values[VELOUR_BASS_GAIN] == 5);
}

static void cleaned_text_is_printable_utf8(void **state)
{
	/* Then an escape, a C1 control, an overlong slash, a surrogate, U+FFFF and half a euro. */
	char text[] =
		"\u00e9\u20ac\U0001f3a7 \x1b \xc2\x9b \xc0\xaf \xed\xa0\x80 \xef\xbf\xbf \xe2\x82";

	(void)state;
	text_clean(text);
	assert_string_equal(text, "\u00e9\u20ac\U0001f3a7 ? ?? ?? ??? ??? ??");
}

static void a_short_name_is_not_near_everything(void **state)
{
	static const char *const names[] = { "up", "status", NULL };

	(void)state;
	assert_string_equal(text_nearest("pu", names), "up");
	assert_string_equal(text_nearest("Stats", names), "status");
	assert_null(text_nearest("-v", names));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_are_read_as_people_type_them),
		cmocka_unit_test(bad_input_is_refused_with_its_cause),
		cmocka_unit_test(fifty_steps_of_a_tenth_make_five),
		cmocka_unit_test(steps_stop_at_the_ends_of_the_range),
		cmocka_unit_test(every_value_reads_back_from_its_text),
		cmocka_unit_test(numbers_are_written_short),
		cmocka_unit_test(overlay_skips_gaps),
		cmocka_unit_test(a_short_name_is_not_near_everything),
		cmocka_unit_test(cleaned_text_is_printable_utf8),
	};

	/* tests/offline runs this again in German and in Turkish. */
	if (argc > 1 && !setlocale(LC_ALL, argv[1]))
		return 1;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
