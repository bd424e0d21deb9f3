/* SPDX-License-Identifier: MIT */
/* A host that has set only the first controls of a change plays no louder than both sides. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "spa-plugin/props.h"

#define EFFECTS_DB (-10.f)
#define N_SIDES 8

static float level_db(const float value[VELOUR_N_PARAMS])
{
	return value[VELOUR_AUDITION_GAIN] +
	       (value[VELOUR_ENABLED] != 0 ? EFFECTS_DB : value[VELOUR_BYPASS_GAIN]);
}

static void fill_side(float value[VELOUR_N_PARAMS], unsigned side)
{
	velour_param_defaults(value);
	value[VELOUR_ENABLED] = (float)(side & 1);
	value[VELOUR_AUDITION_GAIN] = side & 2 ? -6.f : 0;
	value[VELOUR_BYPASS_GAIN] = side & 4 ? -20.f : 0;
}

static void assert_no_burst(unsigned first, unsigned second)
{
	static uint8_t buffer[PROPS_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
	float value[VELOUR_N_PARAMS], to[VELOUR_N_PARAMS];
	struct props_writer writer;
	struct prop prop;

	fill_side(value, first);
	fill_side(to, second);
	props_begin(&writer, &builder);
	props_add_change(&writer, "", value, to);

	struct props_reader reader = props_open(props_end(&writer));
	float loudest_db = fmaxf(level_db(value), level_db(to));

	while (props_next(&reader, &prop)) {
		value[velour_param_find(prop.name)] = prop.number;
		assert_true(level_db(value) <= loudest_db);
	}
	assert_memory_equal(value, to, sizeof(to));
}

static void no_part_of_a_change_is_louder_than_both_sides(void **state)
{
	(void)state;
	for (unsigned first = 0; first < N_SIDES; first++)
		for (unsigned second = 0; second < N_SIDES; second++)
			assert_no_burst(first, second);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_part_of_a_change_is_louder_than_both_sides),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
