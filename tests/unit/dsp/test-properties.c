/* SPDX-License-Identifier: MIT */
/*
 * Seeded random sessions: settings, changes, rates, gaps and hostile samples. Each must give finite
 * output under the ceiling, and the same bits however it is played. VELOUR_TEST_SESSIONS runs more.
 */
#include <stdlib.h>

#include "dsp/engine_internal.h"
#include "tests/unit/dsp/rig.h"

#define USUAL_SESSIONS 40
#define N_SCENES 8

struct session {
	struct audio in, side;
	size_t scene_end[N_SCENES];
	float value[N_SCENES][VELOUR_N_PARAMS];
};

static size_t below(uint64_t *seed, size_t count)
{
	return (size_t)(random_unit(seed) * (double)count);
}

static float random_value(uint64_t *seed, const struct velour_param_info *info)
{
	const float special[] = { info->min, info->max, info->def, NAN, -1e30f, INFINITY };
	size_t kind = below(seed, 2 * COUNT(special));

	return kind < COUNT(special)
	               ? special[kind]
	               : info->min + (info->max - info->min) * (float)random_unit(seed);
}

static void fill_scene(uint64_t *seed, struct audio scene)
{
	static const float hostile[] = { NAN, INFINITY, -1e30f, 1e-40f, -0.f, 7.9f };
	static const float gains[] = { 0, 0, 1e-9f, 0.1f, 1, 1, 8 };
	float gain = gains[below(seed, COUNT(gains))];

	for (size_t i = 0; i < scene.frames; i++)
		for (size_t c = 0; c < 2; c++)
			scene.ch[c][i] *= gain;
	for (size_t n = below(seed, 2) * 20; n > 0 && scene.frames > 0; n--)
		scene.ch[n % 2][below(seed, scene.frames)] = hostile[below(seed, COUNT(hostile))];
}

static struct session random_session(uint64_t seed)
{
	static const uint32_t rates[] = { 8000,  11025, 16000, 22050,  32000, 44100,
		                          48000, 48000, 88200, 192000, 384000 };

	random_unit(&seed);

	uint32_t rate = rates[below(&seed, COUNT(rates))];
	double seconds = fmin(2.5, 40000.0 / rate);
	struct session s = { .in = busy_signal(rate, seconds), .side = noise(rate, seconds, 0.1) };

	fill_scene(&seed, s.side);
	for (size_t scene = 0, start = 0; scene < N_SCENES; start = s.scene_end[scene++]) {
		size_t left = s.in.frames - start;

		s.scene_end[scene] = start + (scene + 1 < N_SCENES ? below(&seed, left / 3) : left);
		fill_scene(&seed, frames_of(s.in, start, s.scene_end[scene] - start));
		for (int id = 0; id < VELOUR_N_PARAMS; id++)
			s.value[scene][id] = row_repeats(id) ? NAN
			                     : scene == 0 || below(&seed, 4) == 0
			                             ? random_value(&seed, &velour_params[id])
			                             : s.value[scene - 1][id];
	}
	return s;
}

/* With no `block`, in place and in random pieces. */
static struct audio play(struct rig *rig, const struct session *s, size_t block)
{
	struct audio out = copy_of(s->in);
	uint64_t seed = 3;

	for (size_t scene = 0, at = 0; scene < N_SCENES; scene++) {
		velour_set(rig->engine, s->value[scene]);
		while (at < s->scene_end[scene]) {
			rig->block = block ? block : 1 + below(&seed, 1 + below(&seed, 200));

			size_t left = s->scene_end[scene] - at,
			       n = left < rig->block ? left : rig->block;
			struct audio side = frames_of(s->side, at, n);

			rig_play_into(rig, frames_of(block ? s->in : out, at, n), &side,
			              frames_of(out, at, n));
			at += n;
		}
	}
	return out;
}

static struct rig *new_rig(const struct session *s)
{
	return rig_new(s->in.rate, "enabled=1");
}

static void for_each_session(bool (*holds)(struct session *))
{
	const char *wanted = getenv("VELOUR_TEST_SESSIONS");
	uint64_t count = wanted ? strtoull(wanted, NULL, 10) : USUAL_SESSIONS;

	for (uint64_t seed = 0; seed < count; seed++) {
		struct session s = random_session(seed);

		if (!holds(&s))
			fail_msg("session %d at %u Hz", (int)seed, s.in.rate);
		rig_teardown(NULL);
	}
}

static bool stays_under_the_ceiling(struct session *s)
{
	float ceiling =
		velour_param_clamp(VELOUR_LIMITER_CEILING, s->value[0][VELOUR_LIMITER_CEILING]);

	for (size_t scene = 0; scene < N_SCENES; scene++) {
		s->value[scene][VELOUR_ENABLED] = 1;
		s->value[scene][VELOUR_LIMITER_CEILING] = ceiling;
		if (velour_param_clamp(VELOUR_INPUT_GAIN, s->value[scene][VELOUR_INPUT_GAIN]) == 0)
			s->value[scene][VELOUR_INPUT_GAIN] = 1;
	}

	struct rig *rig = new_rig(s);

	/* The chain hides a stage's NaN from the output, and counts it instead. */
	return to_db(peak(play(rig, s, 256))) <= ceiling + 1e-5 &&
	       velour_count_faults(rig->engine) == 0;
}

TEST(output_is_finite_and_under_the_ceiling)
{
	for_each_session(stays_under_the_ceiling);
}

static bool ignores_blocks(struct session *s)
{
	return same_bits(play(new_rig(s), s, 8192), play(new_rig(s), s, 0));
}

TEST(the_bits_do_not_depend_on_blocks_or_buffers)
{
	for_each_session(ignores_blocks);
}

TEST(every_block_size_gives_the_same_bits)
{
	struct audio in = busy_signal(48000, 0.2), expected = rendered(in, ALL_EFFECTS);

	for (const size_t *block = (size_t[]){ 1, 2, 7, 63, 64, 65, 441, 8192, 0 }; *block;
	     block++) {
		struct rig *rig = rig_new(48000, ALL_EFFECTS);

		rig->block = *block;
		assert_true(same_bits(rig_aligned(rig, in), expected));
	}
}

static bool resets_to_new(struct session *s)
{
	struct rig *used = new_rig(s);
	struct audio expected = play(used, s, 256);

	/* Only the trigger's count outlives a reset, so it goes back to where it began. */
	velour_set(used->engine, s->value[0]);
	rig_play(used, frames_of(s->side, 0, 100));
	velour_reset(used->engine);
	return s->scene_end[0] == 0 || same_bits(play(used, s, 256), expected);
}

TEST(a_reset_engine_is_as_new)
{
	for_each_session(resets_to_new);
}

static bool ignores_the_instruction_set(struct session *s)
{
	struct rig *baseline = new_rig(s);

	if (!velour_use_baseline(baseline->engine))
		skip();
	return same_bits(play(baseline, s, 100), play(new_rig(s), s, 100));
}

TEST(every_instruction_set_gives_the_same_bits)
{
	for_each_session(ignores_the_instruction_set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ONCE(output_is_finite_and_under_the_ceiling),
		ONCE(the_bits_do_not_depend_on_blocks_or_buffers),
		ONCE(every_block_size_gives_the_same_bits),
		ONCE(a_reset_engine_is_as_new),
		ONCE(every_instruction_set_gives_the_same_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
