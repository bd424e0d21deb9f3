/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "settings/state.h"
#include "tests/unit/settings/support.h"

#define PATH "state/velour/state.json"
#define ODD_NAME " [a]=\"b\";\\ #\n\t\u00e9\xff "

/* As the first release writes it, but for two members from the future. It must always open. */
static const char version_1[] =
	"{ \"version\": 1, \"engine\": \"native\", \"output\": \"speakers\",\n"
	"  \"preset\": \"hall\", \"later\": [],\n"
	"  \"values\": { \"bass.gain\": 7, \"chorus.rate\": 0.3, \"later.key\": 1 },\n"
	"  \"devices\": [ { \"name\": \"usb:out\", \"bound\": \"bass\", \"preset\": \"wide\",\n"
	"                   \"values\": { \"room.mix\": 60 } } ],\n"
	"  \"apps\": [ { \"name\": \"mpv\", \"excluded\": true } ],\n"
	"  \"config\": { \"bass.gain\": 5 } }";

static struct fault fault;

static void assert_version_1(const struct state *state)
{
	const struct device_rule *rule = state_find_device(state, "usb:out");

	assert_string_equal(state->engine, "native");
	assert_string_equal(state->output, "speakers");
	assert_string_equal(state->ordinary.preset, "hall");
	assert_true(state->ordinary.values[VELOUR_BASS_GAIN] == 7);
	assert_true(state->ordinary.values[VELOUR_CHORUS_RATE] == 0.3f);
	assert_true(isnan(state->ordinary.values[VELOUR_ROOM_MIX]));
	assert_string_equal(rule->bound, "bass");
	assert_string_equal(rule->profile.preset, "wide");
	assert_true(rule->profile.values[VELOUR_ROOM_MIX] == 60);
	assert_true(app_rules_find(&state->apps, "mpv")->excluded);
	assert_true(state->configs[1].values[VELOUR_BASS_GAIN] == 5);
}

static void save_and_load(struct state *state)
{
	assert_int_equal(state_save(state, &fault), 0);
	state_free(state);
	assert_int_equal(state_load(state, &fault), 0);
}

static void the_first_format_opens_and_survives_a_save(void **unused)
{
	struct state state;

	(void)unused;
	put_file(PATH, version_1);
	assert_int_equal(state_load(&state, &fault), 0);
	assert_version_1(&state);
	state.ordinary.values[VELOUR_SUPPRESS_DELTA] = 1;
	save_and_load(&state);
	assert_version_1(&state);
	assert_true(isnan(state.ordinary.values[VELOUR_SUPPRESS_DELTA]));
	state_free(&state);
}

static void names_may_be_any_text(void **unused)
{
	static char long_name[100000];
	struct state state;

	(void)unused;
	memset(long_name, 'x', sizeof(long_name) - 1);
	assert_int_equal(state_load(&state, &fault), 0);
	assert_non_null(state_add_device(&state, "first"));
	assert_non_null(state_add_device(&state, ODD_NAME));
	assert_non_null(state_add_device(&state, long_name));
	assert_int_equal(app_rules_set(&state.apps, "first", true), 0);
	assert_int_equal(app_rules_set(&state.apps, ODD_NAME, true), 0);
	assert_int_equal(app_rules_set(&state.apps, ODD_NAME, false), 0);
	state_remove_device(&state, "first");
	app_rules_remove(&state.apps, app_rules_find(&state.apps, "first"));

	save_and_load(&state);
	assert_int_equal(state.n_devices, 2);
	assert_int_equal(state.apps.count, 1);
	assert_non_null(state_find_device(&state, ODD_NAME));
	assert_non_null(state_find_device(&state, long_name));
	assert_false(app_rules_find(&state.apps, ODD_NAME)->excluded);
	state_free(&state);
}

static void no_truncation_passes_for_a_state(void **unused)
{
	struct state state;

	(void)unused;
	for (size_t length = 0; length < strlen(version_1); length++)
		assert_int_equal(state_parse(version_1, length, &state, &fault), -EBADMSG);
}

static void each_damaged_file_is_set_aside(void **unused)
{
	static const char *const texts[] = {
		"",
		"[]",
		"{ \"version\": 2 }",
		"{ \"version\": 1 } and more",
		"{ \"engine\": \"native\" }",
	};
	struct state state;

	(void)unused;
	for (size_t i = 0; i < N_ITEMS(texts); i++) {
		put_file(PATH, texts[i]);
		assert_int_equal(state_load(&state, &fault), -EBADMSG);
		assert_contains(fault.text, "kept as");
		assert_null(state.engine);
		save_and_load(&state);
		state_free(&state);
	}
	for (size_t i = 0; i < N_ITEMS(texts); i++) {
		char *path = path_format(PATH ".damaged-%zu", i + 1);

		assert_file(path, texts[i]);
		free(path);
	}
}

static void one_bad_value_loses_that_value_alone(void **unused)
{
	struct state state;

	(void)unused;
	put_file(PATH,
	         "{ \"version\": 1, \"engine\": 3,"
	         " \"values\": { \"bass.gain\": \"7\", \"room.mix\": 60, \"room.size\": null },"
	         " \"devices\": [ 3, { \"name\": \"usb\", \"bound\": \"bass\", \"values\": [] } ],"
	         " \"apps\": [ { \"name\": \"a\", \"excluded\": \"yes\" },"
	         " { \"name\": \"mpv\", \"excluded\": true } ] }");
	assert_int_equal(state_load(&state, &fault), 1);
	assert_contains(fault.text, "\"engine\" is damaged");
	save_and_load(&state);
	assert_true(isnan(state.ordinary.values[VELOUR_BASS_GAIN]));
	assert_true(state.ordinary.values[VELOUR_ROOM_MIX] == 60);
	assert_string_equal(state_find_device(&state, "usb")->bound, "bass");
	assert_int_equal(state.apps.count, 1);
	assert_true(app_rules_find(&state.apps, "MPV")->excluded);
	state_free(&state);
}

static void a_file_that_cannot_be_read_is_not_overwritten(void **unused)
{
	struct state state;

	(void)unused;
	put_file(PATH, version_1);
	become_ordinary_user();
	assert_int_equal(chmod(PATH, 0200), 0);
	assert_int_equal(state_load(&state, &fault), -EACCES);
	assert_int_equal(chmod(PATH, 0600), 0);
	assert_int_equal(state_save(&state, &fault), -EPERM);
	assert_file(PATH, version_1);
}

static void a_state_too_large_to_read_back_is_not_saved(void **unused)
{
	static char huge_name[FILE_MAX_BYTES];
	struct state state;

	(void)unused;
	memset(huge_name, 'x', sizeof(huge_name) - 1);
	put_file(PATH, version_1);
	assert_int_equal(state_load(&state, &fault), 0);
	assert_int_equal(app_rules_set(&state.apps, huge_name, true), 0);
	assert_int_equal(state_save(&state, &fault), -EFBIG);
	assert_file(PATH, version_1);
	state_free(&state);
}

static void an_edit_of_the_config_wins_over_that_key_alone(void **unused)
{
	float config[VELOUR_N_PARAMS];
	struct state state;

	(void)unused;
	assert_int_equal(state_parse(version_1, strlen(version_1), &state, &fault), 0);
	velour_param_defaults(config);
	assert_true(state_see_config(&state, "native", config, false));
	assert_version_1(&state);
	save_and_load(&state);
	assert_false(state_see_config(&state, "native", config, false));

	config[VELOUR_BASS_GAIN] = 9;
	config[VELOUR_ROOM_MIX] = 10;
	assert_true(state_see_config(&state, "native", config, false));
	assert_true(isnan(state.ordinary.values[VELOUR_BASS_GAIN]));
	assert_true(isnan(state.devices[0].profile.values[VELOUR_ROOM_MIX]));
	assert_true(state.ordinary.values[VELOUR_CHORUS_RATE] == 0.3f);
	state_free(&state);
}

static void nothing_but_an_edit_loses_a_saved_value(void **unused)
{
	float config[VELOUR_N_PARAMS];
	struct state state;

	(void)unused;
	assert_int_equal(state_parse(version_1, strlen(version_1), &state, &fault), 0);
	/* The last release had another default, and the user no file. */
	state.configs[1].values[VELOUR_BASS_GAIN] = 4;
	state_see_config(&state, "native", NULL, false);
	velour_param_defaults(config);
	state_see_config(&state, "native", config, false);
	assert_version_1(&state);

	config[VELOUR_BASS_GAIN] = 9;
	state_see_config(&state, "filter-chain", config, true);
	config[VELOUR_BASS_GAIN] = NAN;
	state_see_config(&state, "filter-chain", config, false);
	assert_version_1(&state);
	state_free(&state);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		home_test(the_first_format_opens_and_survives_a_save),
		home_test(names_may_be_any_text),
		home_test(no_truncation_passes_for_a_state),
		home_test(each_damaged_file_is_set_aside),
		home_test(one_bad_value_loses_that_value_alone),
		home_test(nothing_but_an_edit_loses_a_saved_value),
		home_test(a_file_that_cannot_be_read_is_not_overwritten),
		home_test(a_state_too_large_to_read_back_is_not_saved),
		home_test(an_edit_of_the_config_wins_over_that_key_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
