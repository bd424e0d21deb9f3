/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "settings/preset.h"
#include "tests/unit/settings/support.h"

#define FOLDER "config/velour/presets/"
#define TEN "0123456789"
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN

static struct fault fault;
static struct preset preset;

static int parse(const char *text)
{
	return preset_parse("p.ini", text, strlen(text), &preset, &fault);
}

static void files_as_people_save_them_load_alike(void **state)
{
	static const char *const texts[] = {
		"bass.gain=4.5\nroom.enabled=1",
		"\xef\xbb\xbf  [Preset]\r\nBass.Gain = 4,5 dB\r\nROOM.ENABLED = On\r\n",
		"bass.gain\u00a0=\u00a04.5\n\u00a0room.enabled=1",
		"bass.gain=4.5\rroom.enabled=1\r",
		"[bass]\ngain: 4.5dB ; warm\n\n[ Room ]\n\tenabled = yes# why not\n",
		"[settings]\nbass.gain = \"4.5\"  # quoted\n    room.enabled = 'true'\n",
		"# " HUNDRED HUNDRED HUNDRED "\nbass.gain=4.5 ;" HUNDRED HUNDRED "\nroom.enabled=1",
		"version=1\nenabled=on\nbass.gain=4.5\nroom.enabled=1\nbass.gain=4.50\n",
	};
	float expected[VELOUR_N_PARAMS];

	(void)state;
	velour_param_defaults(expected);
	expected[VELOUR_BASS_GAIN] = 4.5f;
	expected[VELOUR_ROOM_ENABLED] = 1;
	for (size_t i = 0; i < N_ITEMS(texts); i++) {
		if (parse(texts[i]) < 0)
			fail_msg("text %zu: %s", i, fault.text);
		assert_memory_equal(preset.values, expected, sizeof(expected));
	}
}

static void a_mistake_is_named_with_its_file_and_line(void **state)
{
	static const char *const cases[][2] = {
		{ "\r\n\r\nbass.gian = 1",
		  "p.ini:3: unknown key \"bass.gian\"; the nearest is bass.gain" },
		{ "[bas]\nenabled = 1", "p.ini:2: unknown key \"bas.enabled\"" },
		{ "bass.gain = 40", "p.ini:1: bass.gain takes 0 to 20 dB" },
		{ "bass.gain =", "p.ini:1: bass.gain takes" },
		{ "\nbass.gain 4\nx = 1", "p.ini:2: expected \"key = value\"" },
		{ "[bass\ngain = 1", "p.ini:1: expected" },
		{ "bass.gain = 1\nbass.gain = 2",
		  "p.ini:2: bass.gain already has another value, on line 1" },
		{ "enabled = off", "p.ini:1: a preset cannot change" },
		{ "suppress.delta = on", "p.ini:1: a preset cannot change" },
		{ "version = 2", "p.ini:1: this Velour reads presets of version 1" },
		{ "bass.gain = 0." HUNDRED HUNDRED "e1", "p.ini:1: the line is too long" },
	};

	(void)state;
	for (size_t i = 0; i < N_ITEMS(cases); i++) {
		assert_int_equal(parse(cases[i][0]), -EBADMSG);
		assert_contains(fault.text, cases[i][1]);
	}
	assert_int_equal(preset_parse("p.ini", "\xff\xfex\0", 4, &preset, &fault), -EBADMSG);
	assert_contains(fault.text, "save it as UTF-8");
}

static void a_saved_preset_brings_back_all_but_the_keys_of_the_moment(void **state)
{
	float saved[VELOUR_N_PARAMS], values[VELOUR_N_PARAMS];

	(void)state;
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		saved[id] = velour_param_clamp(id, velour_params[id].max / 1.7f);
		values[id] = -99;
	}
	preset = (struct preset){ 0 };
	memcpy(preset.values, saved, sizeof(saved));
	assert_int_equal(preset_save("My caf\u00e9; #1", &preset, &fault), 0);
	assert_int_equal(preset_load("My caf\u00e9; #1", &preset, &fault), 0);
	assert_false(preset_matches(&preset, values));
	preset_apply(&preset, values);
	assert_true(preset_matches(&preset, values));

	assert_false(preset_holds(VELOUR_ENABLED) || preset_holds(VELOUR_LIMITER_ALWAYS) ||
	             preset_holds(VELOUR_ACTION_HOLD) || preset_holds(VELOUR_ACTION_TRIGGER) ||
	             preset_holds(VELOUR_SUPPRESS_DELTA));
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (velour_scope_of(velour_params[id].flags) != VELOUR_SCOPE_PRESET &&
		    !preset_may_bring(id))
			saved[id] = -99;
	assert_memory_equal(values, saved, sizeof(saved));
}

static void saving_again_keeps_the_description(void **state)
{
	float values[VELOUR_N_PARAMS];

	(void)state;
	velour_param_defaults(values);
	put_file(FOLDER "mine.ini", "description = Take #2, for the car\nbass.gain = 9\n");
	preset = (struct preset){ 0 };
	memcpy(preset.values, values, sizeof(values));
	assert_int_equal(preset_save("mine", &preset, &fault), 0);
	assert_int_equal(preset_load("mine", &preset, &fault), 0);
	assert_string_equal(preset.description, "Take #2, for the car");
	assert_true(preset_matches(&preset, values));
}

static void the_users_preset_hides_the_shipped_one_until_it_is_deleted(void **state)
{
	(void)state;
	put_file(FOLDER "hall.ini", "bass.gain = 1");
	assert_int_equal(preset_load("hall", &preset, &fault), 0);
	assert_true(preset.values[VELOUR_ROOM_ENABLED] == 0);
	assert_int_equal(preset_delete("hall", &fault), 0);
	assert_int_equal(preset_load("hall", &preset, &fault), 0);
	assert_true(preset.values[VELOUR_ROOM_ENABLED] == 1);
	assert_int_equal(preset_delete("hall", &fault), -EPERM);
	assert_int_equal(preset_delete("Hal", &fault), -ENOENT);
	assert_contains(fault.text, "the nearest is hall");

	assert_int_equal(symlink("gone", FOLDER "hall.ini"), 0);
	assert_int_equal(preset_load("hall", &preset, &fault), -ENOENT);
}

static void the_list_is_sorted_and_all_of_it_loads(void **state)
{
	static const char *const names[] = { "aaa",   "bass",       "default", "even",  "game",
		                             "hall",  "headphones", "laptop",  "movie", "music",
		                             "night", "smooth",     "voice",   "wide" };
	struct preset_list list;

	(void)state;
	put_file(FOLDER "aaa.ini", "");
	put_file(FOLDER "bass.ini", "");
	put_file(FOLDER "bass.ini~", "");
	put_file(FOLDER ".#bass.ini", "");
	put_file(FOLDER "folder.ini/x", "");
	assert_int_equal(preset_list(&list, &fault), 0);
	assert_int_equal(list.count, N_ITEMS(names));
	for (size_t i = 0; i < list.count; i++) {
		assert_string_equal(list.entries[i].name, names[i]);
		assert_int_equal(list.entries[i].is_users, i < 2);
		assert_int_equal(preset_load(names[i], &preset, &fault), 0);
		assert_int_equal(preset.description[0] == '\0', i < 2);
	}
	preset_list_free(&list);
}

static void names_that_are_paths_are_refused(void **state)
{
	static const char *const names[] = {
		"",     "../x",  "/proc/self/absent", "a/b", "..", ".x", "a\\b", "a\nb",
		"\xff", "x.ini", HUNDRED HUNDRED "1",
	};

	(void)state;
	for (size_t i = 0; i < N_ITEMS(names); i++) {
		assert_int_equal(preset_save(names[i], &preset, &fault), -EINVAL);
		assert_int_equal(preset_load(names[i], &preset, &fault),
		                 names[i][0] == '/' ? -ENOENT : -EINVAL);
		assert_int_equal(preset_delete(names[i], &fault), -EINVAL);
	}
	assert_int_equal(count_files("."), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_as_people_save_them_load_alike),
		cmocka_unit_test(a_mistake_is_named_with_its_file_and_line),
		home_test(a_saved_preset_brings_back_all_but_the_keys_of_the_moment),
		home_test(saving_again_keeps_the_description),
		home_test(the_users_preset_hides_the_shipped_one_until_it_is_deleted),
		home_test(the_list_is_sorted_and_all_of_it_loads),
		home_test(names_that_are_paths_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
