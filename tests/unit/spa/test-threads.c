/* SPDX-License-Identifier: MIT */
/* The main thread and the audio thread at once. ThreadSanitizer watches these too. */
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "spa-plugin/runner.h"

#include <cmocka.h>

#define N_SETS 200000
#define N_BLOCKS 3000
#define BLOCK_FRAMES 64
#define BLOCKS_PER_RATE 100
#define LEVEL 0.25f

static void *write_sets(void *handover)
{
	float values[VELOUR_N_PARAMS];

	for (int set = 1; set <= N_SETS; set++) {
		for (int id = 0; id < VELOUR_N_PARAMS; id++)
			values[id] = (float)set;
		handover_write(handover, values);
	}
	return NULL;
}

static void sets_arrive_whole_and_in_order(void **state)
{
	static struct handover handover;
	float zeros[VELOUR_N_PARAMS] = { 0 }, newest = 0;
	int faults = 0;
	pthread_t writer;

	(void)state;
	handover_init(&handover);
	handover_write(&handover, zeros);
	assert_int_equal(pthread_create(&writer, NULL, write_sets, &handover), 0);
	while (newest < N_SETS) {
		const float *values = handover_read(&handover);

		faults += values[0] < newest;
		newest = values[0];
		for (int id = 0; id < VELOUR_N_PARAMS; id++)
			faults += values[id] != newest;
	}
	pthread_join(writer, NULL);
	assert_int_equal(faults, 0);
}

struct show {
	struct runner runner;
	atomic_int blocks, orders;
	float peak;
};

static void *play_blocks(void *data)
{
	struct show *show = data;
	float in[BLOCK_FRAMES], out[2][BLOCK_FRAMES];
	struct velour_io io = { .in = { in, in }, .out = { out[0], out[1] } };

	for (int i = 0; i < BLOCK_FRAMES; i++)
		in[i] = i % 2 ? LEVEL : -LEVEL;
	for (int block = 0; block < N_BLOCKS; block++) {
		/* Relaxed, so that keeping in step hides no race from the sanitizer. */
		while (atomic_load_explicit(&show->orders, memory_order_relaxed) < block)
			sched_yield();
		runner_process(&show->runner, &io, BLOCK_FRAMES,
		               block / BLOCKS_PER_RATE % 2 ? 44100 : 96000);
		for (int i = 0; i < BLOCK_FRAMES; i++)
			show->peak = fabsf(out[0][i]) <= show->peak ? show->peak : fabsf(out[0][i]);
		atomic_store_explicit(&show->blocks, block + 1, memory_order_relaxed);
	}
	return NULL;
}

static void give_orders(struct runner *runner, int turn)
{
	float values[VELOUR_N_PARAMS];

	velour_param_defaults(values);
	values[VELOUR_ENABLED] = (float)(turn % 2);
	values[VELOUR_BASS_GAIN] = (float)(turn % 20);
	runner_set(runner, values);
	assert_int_equal(runner_poll(runner), 0);
	if (turn % 97 == 0) {
		runner_stop(runner);
		assert_int_equal(runner_start(runner, 0), 0);
		runner_watch(runner, turn % 2 == 0);
	}
}

static void values_rates_resets_and_meters_cross_while_audio_plays(void **state)
{
	static struct show show;
	struct reading reading = { 0 };
	int readings = 0;
	pthread_t audio;

	(void)state;
	assert_int_equal(runner_init(&show.runner, &VELOUR_STEREO), 0);
	assert_int_equal(pthread_create(&audio, NULL, play_blocks, &show), 0);
	for (int turn = 0; turn < N_BLOCKS; turn++) {
		while (atomic_load_explicit(&show.blocks, memory_order_relaxed) < turn - 1)
			sched_yield();
		give_orders(&show.runner, turn);
		reading.input_peak[0] = 0;
		runner_read(&show.runner, &reading);
		readings += reading.input_peak[0] == LEVEL;
		atomic_store_explicit(&show.orders, turn + 1, memory_order_relaxed);
	}
	pthread_join(audio, NULL);
	runner_clear(&show.runner);
	assert_true(readings > N_BLOCKS / 20);
	assert_true(show.peak >= LEVEL && show.peak < 2 * LEVEL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sets_arrive_whole_and_in_order),
		cmocka_unit_test(values_rates_resets_and_meters_cross_while_audio_plays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
