/* SPDX-License-Identifier: MIT */
/* The linker sends the core's calls to the allocator through the wrappers here. */
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/dsp/rig.h"

static size_t n_calls, last_size;

#define WRAP(type, name, parameters, arguments, size)                                              \
	type __real_##name parameters;                                                             \
	type __wrap_##name parameters;                                                             \
	type __wrap_##name parameters                                                              \
	{                                                                                          \
		n_calls++;                                                                         \
		last_size = (size);                                                                \
		return __real_##name arguments;                                                    \
	}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
WRAP(void *, malloc, (size_t n), (n), n)
WRAP(void *, calloc, (size_t count, size_t n), (count, n), (count * n))
WRAP(void *, realloc, (void *old, size_t n), (old, n), n)
WRAP(void *, aligned_alloc, (size_t align, size_t n), (align, n), n)
WRAP(int, posix_memalign, (void **to, size_t align, size_t n), (to, align, n), n)
WRAP(void, free, (void *old), (old), 0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* All that a host may do on its audio thread, with every control moved both ways. */
static void work(struct rig *rig, struct audio in, struct audio out)
{
	struct velour_meters meters;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const float stops[] = { velour_params[id].max, velour_params[id].min,
			                rig->value[id] };

		for (size_t i = 0; i < COUNT(stops) && !row_repeats(id); i++) {
			rig_set_value(rig, id, stops[i]);
			rig_play_into(rig, in, &in, out);
			velour_read_meters(rig->engine, &meters);
		}
		if (id % 8 == 0 && velour_latency(rig->engine) > 0 && !velour_idle(rig->engine))
			velour_reset(rig->engine);
	}
}

TEST(processing_and_reset_never_allocate)
{
	struct audio in = busy_signal(48000, 0.03), out = copy_of(in);
	size_t at_start = n_calls;
	struct rig *rig = rig_new(48000, ALL_EFFECTS);
	size_t when_made = n_calls;

	assert_at_least((double)(when_made - at_start), 2);
	work(rig, in, out);
	assert_int_equal(n_calls, when_made);
}

/* In seccomp's strict mode, any system call but read, write and exit kills the process. */
TEST(processing_and_reset_make_no_system_call)
{
	enum {
		NO_SECCOMP = 77
	};
	struct audio in = busy_signal(48000, 0.03), out = copy_of(in);
	struct rig *rig = rig_new(48000, ALL_EFFECTS);
	int status = -1;
	pid_t child = fork();

	if (child == 0) {
		if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) < 0)
			_exit(NO_SECCOMP);
		work(rig, in, out);
		syscall(SYS_exit, 0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	if (WIFEXITED(status) && WEXITSTATUS(status) == NO_SECCOMP)
		skip();
	assert_int_equal(status, 0);
}

TEST(a_stereo_engine_at_48_khz_takes_under_2_mb)
{
	struct velour *engine = velour_new(48000, &VELOUR_STEREO);
	size_t bytes = last_size;

	velour_free(engine);
	assert_between((double)bytes, 1e5, 2e6);
}

TEST(an_engine_for_7_1_takes_under_5_mb)
{
	static const char *const names[] = { "FL", "FR", "FC", "LFE", "RL", "RR", "SL", "SR" };
	struct velour_layout layout;

	velour_layout_parse(&layout, names, COUNT(names));

	struct velour *engine = velour_new(48000, &layout);
	size_t bytes = last_size;

	velour_free(engine);
	assert_between((double)bytes, 1e6, 5e6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ONCE(processing_and_reset_never_allocate),
		ONCE(processing_and_reset_make_no_system_call),
		ONCE(a_stereo_engine_at_48_khz_takes_under_2_mb),
		ONCE(an_engine_for_7_1_takes_under_5_mb),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
