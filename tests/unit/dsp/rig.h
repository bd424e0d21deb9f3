/* SPDX-License-Identifier: MIT */
/* An engine under test, and what every test file needs. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include "dsp/engine.h"
#include "tests/unit/dsp/measure.h"

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define ALL_EFFECTS                                                                                \
	"suppress.enabled=1 bass.enabled=1 bass.gain=10 room.enabled=1 room.size=50 room.mix=40 "  \
	"chorus.enabled=1 chorus.amount=50 "

struct rig {
	struct velour *engine;
	float value[VELOUR_N_PARAMS];
	size_t block;
	struct rig *next;
};

/*
 * Settings are "key=value key=value", as a printf format. A rig starts from the defaults with every
 * effect off, and lasts until its test ends.
 */
struct rig *rig_new(uint32_t rate, const char *settings, ...) __attribute__((format(printf, 2, 3)));
void rig_set(struct rig *rig, const char *settings, ...) __attribute__((format(printf, 2, 3)));
void rig_set_value(struct rig *rig, int id, float value);

/* `side` may be NULL. */
void rig_play_into(struct rig *rig, struct audio in, const struct audio *side, struct audio out);
struct audio rig_play(struct rig *rig, struct audio in);

/* Plays `in` and takes the reported latency out. */
struct audio rig_aligned(struct rig *rig, struct audio in);

/* What a new engine with these settings makes of `in`, and what it adds to it. Both are aligned. */
#define rendered(in, ...) rig_aligned(rig_new((in).rate, __VA_ARGS__), in)
#define added_to(in, ...) mixed(rendered(in, __VA_ARGS__), -1, in)

/* Tests that take every row by itself skip the equalisers' bands past the first. */
bool row_repeats(int id);
/* Whether the row is a gain or a band of either equaliser. */
bool row_is_of_equaliser(int id);

int rig_teardown(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define ONCE(name) cmocka_unit_test_teardown(name, rig_teardown)

/* For tests that take their sample rate from RATE. */
#define RATE (*(uint32_t *)*state)
#define AT(test, rate)                                                                             \
	{                                                                                          \
#test " at " #rate, test, NULL, rig_teardown, &(uint32_t)                          \
		{                                                                                  \
			rate                                                                       \
		}                                                                                  \
	}
#define AT_USUAL_RATES(test) AT(test, 44100), AT(test, 48000), AT(test, 96000)

/* With VELOUR_TEST_FIGURES set in the environment, also prints what was measured. */
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, target, within)                                                         \
	assert_between(value, (target) - (within), (target) + (within))
#define assert_at_most(value, high) assert_between(value, -INFINITY, high)
#define assert_at_least(value, low) assert_between(value, low, INFINITY)
void check_between(double value, double low, double high, const char *what, const char *file,
                   int line);
