/* SPDX-License-Identifier: MIT */
/* What the runner promises, with the two threads' calls made in turn. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "spa-plugin/runner.h"

#include <cmocka.h>

#define RATE 48000
/* Over two of the runner's chunks, and a multiple of nothing. */
#define FRAMES 1201

static int engines_made, engines_freed;
static bool out_of_memory;

struct velour *__real_velour_new(uint32_t rate, const struct velour_layout *layout);
struct velour *__wrap_velour_new(uint32_t rate, const struct velour_layout *layout);
void __real_velour_free(struct velour *v);
void __wrap_velour_free(struct velour *v);

struct velour *__wrap_velour_new(uint32_t rate, const struct velour_layout *layout)
{
	engines_made += !out_of_memory;
	return out_of_memory ? NULL : __real_velour_new(rate, layout);
}

void __wrap_velour_free(struct velour *v)
{
	engines_freed += v != NULL;
	__real_velour_free(v);
}

static int set_up(void **state)
{
	struct runner *runner = *state = calloc(1, sizeof(*runner));

	engines_made = engines_freed = 0;
	out_of_memory = false;
	return !runner || runner_init(runner, &VELOUR_STEREO) < 0 || runner_start(runner, RATE) < 0;
}

static int tear_down(void **state)
{
	runner_clear(*state);
	free(*state);
	return engines_made != engines_freed;
}

/* Plays a block that opens with `click` on the left, and gives the place of the left's peak. */
static int play(struct runner *runner, float click, uint32_t rate)
{
	float in[FRAMES] = { click }, out[FRAMES];
	int peak = 0;

	runner_process(runner, &(struct velour_io){ .in = { in }, .out = { out } }, FRAMES, rate);
	for (int i = 0; i < FRAMES; i++)
		peak = fabsf(out[i]) > fabsf(out[peak]) ? i : peak;
	return out[peak] != 0 ? peak : -ENODATA;
}

static void use_the_room(struct runner *runner)
{
	float values[VELOUR_N_PARAMS];

	velour_param_defaults(values);
	values[VELOUR_ROOM_ENABLED] = 1;
	runner_set(runner, values);
}

static void only_the_main_thread_makes_and_frees_engines(void **state)
{
	struct runner *runner = *state;

	assert_int_equal(play(runner, 0.5f, 2 * RATE), RATE / 500);
	assert_int_equal(engines_made, 1);
	assert_int_equal(runner_poll(runner), 0);
	assert_int_equal(play(runner, 0.5f, 2 * RATE), 2 * RATE / 500);
	assert_int_equal(runner_latency(runner), 2 * RATE / 500);
	assert_int_equal(engines_made, 2);
	assert_int_equal(engines_freed, 0);
	assert_int_equal(runner_poll(runner), 0);
	assert_int_equal(engines_freed, 1);
}

static void without_memory_the_old_engine_plays_on(void **state)
{
	struct runner *runner = *state;

	play(runner, 0, 2 * RATE);
	out_of_memory = true;
	assert_int_equal(runner_poll(runner), -ENOMEM);
	assert_int_equal(play(runner, 0.5f, 2 * RATE), RATE / 500);
}

static void it_is_sounding_until_after_the_last_of_the_tail(void **state)
{
	struct runner *runner = *state;
	int blocks = 0, silent = 0;

	use_the_room(runner);
	play(runner, 0.5f, RATE);
	for (; runner_is_sounding(runner); blocks++) {
		assert_true(blocks < 20 * RATE / FRAMES);
		silent = play(runner, 0, RATE) == -ENODATA ? silent + 1 : 0;
	}
	assert_true(blocks > RATE / FRAMES / 2);
	assert_true(silent >= 3);
}

static void a_stop_drops_the_tail(void **state)
{
	struct runner *runner = *state;

	use_the_room(runner);
	play(runner, 0.5f, RATE);
	assert_true(play(runner, 0, RATE) >= 0);
	runner_stop(runner);
	assert_int_equal(runner_start(runner, RATE), 0);
	assert_int_equal(play(runner, 0, RATE), -ENODATA);
}

static void a_peak_between_two_readings_is_not_lost(void **state)
{
	struct runner *runner = *state;
	struct reading reading;

	runner_watch(runner, true);
	play(runner, 0.125f, RATE);
	play(runner, 0.5f, RATE);
	play(runner, INFINITY, RATE);
	runner_read(runner, &reading);
	assert_true(reading.input_peak[0] == 0.125f);
	play(runner, 0, RATE);
	runner_read(runner, &reading);
	assert_true(reading.input_peak[0] == 0.5f && reading.input_peak[1] == 0);
}

/* Fires actions during a stop, each this long before the next or the start. Gives the envelope. */
static float envelope_after(struct runner *runner, const double *waits, size_t count)
{
	float values[VELOUR_N_PARAMS];
	struct reading reading;

	memcpy(values, runner->main.values, sizeof(values));
	values[VELOUR_ACTION_ENABLED] = 1;
	values[VELOUR_ACTION_ATTACK] = 10;
	runner_set(runner, values);
	runner_stop(runner);
	assert_int_equal(runner_start(runner, RATE), 0);
	play(runner, 0, RATE);
	runner_stop(runner);
	for (size_t i = 0; i < count; i++) {
		values[VELOUR_ACTION_TRIGGER]++;
		runner_set(runner, values);
		usleep((useconds_t)(waits[i] * 1e6));
	}
	assert_int_equal(runner_start(runner, RATE), 0);
	runner_watch(runner, true);
	play(runner, 0, RATE);
	runner_read(runner, &reading);
	return reading.engine.value[VELOUR_METER_ACTION];
}

static void an_action_in_a_stop_is_played_only_if_sound_follows_at_once(void **state)
{
	assert_true(envelope_after(*state, (double[]){ 0.6 }, 1) == 0);
	assert_true(fabsf(envelope_after(*state, (double[]){ 0 }, 1) - 0.5f) < 0.02f);
	assert_true(fabsf(envelope_after(*state, (double[]){ 0.6, 0 }, 2) - 0.5f) < 0.02f);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		TEST(only_the_main_thread_makes_and_frees_engines),
		TEST(without_memory_the_old_engine_plays_on),
		TEST(it_is_sounding_until_after_the_last_of_the_tail),
		TEST(an_action_in_a_stop_is_played_only_if_sound_follows_at_once),
		TEST(a_stop_drops_the_tail),
		TEST(a_peak_between_two_readings_is_not_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
