/* SPDX-License-Identifier: MIT */
/* The core, built with one more line in its table: all that a new stage gets without asking. */
#include <stdlib.h>
#include <string.h>

#include "dsp/engine_internal.h"
#include "ladspa/labels.h"
#include "spa-plugin/runner.h"
#include "tests/unit/dsp/rig.h"
#include "tests/unit/table/probe.h"

#define SCALE VELOUR_ASSET_PROBE_SCALE

TEST(a_stages_latency_is_added_and_its_late_sound_is_not_cut_off)
{
	struct rig *rig = rig_new(RATE, "probe.enabled=1");
	size_t latency = PROBE_DELAY_FRAMES + RATE / 500;

	assert_int_equal(velour_latency(rig->engine), latency);
	assert_int_equal(velour_latency_at(RATE, rig->value), latency);
	assert_int_equal(first_over(rig_play(rig, impulse(RATE, 1, 0.5)), 0.4), latency);
	assert_true(velour_idle(rig->engine));
}

TEST(leaving_bypass_waits_for_a_long_delay_to_fill)
{
	struct rig *rig = rig_new(RATE, "probe.enabled=1 enabled=0");
	struct audio hum = sine(RATE, 1, 100, 0.25);

	rig_play(rig, hum);
	rig_set(rig, "enabled=1");
	assert_at_most(to_db(peak(after(high_passed(rig_play(rig, hum), 2000, 8), 0.02))), -80);
}

static float changes_after(struct rig *rig, uint32_t rate, const char *settings)
{
	struct velour_meters meters;

	rig_set(rig, "%s", settings);
	rig_play(rig, noise(rate, 0.2, 0.1));
	velour_read_meters(rig->engine, &meters);
	return meters.value[VELOUR_METER_PROBE_CHANGES];
}

TEST(a_stage_is_told_only_of_its_own_changes)
{
	struct rig *rig = rig_new(RATE, ALL_EFFECTS "action.enabled=1");

	assert_true(changes_after(rig, RATE, "") == 1);
	assert_true(changes_after(rig, RATE, "chorus.rate=1 limiter.ceiling=-2 action.trigger=1") ==
	            0);
	assert_true(changes_after(rig, RATE, "probe.gain=0.5") == 1);
}

TEST(a_stage_that_gives_nan_is_silenced_and_reset)
{
	struct rig *rig = rig_new(RATE, "limiter.always=1 limiter.lookahead=0");
	struct audio in = sine(RATE, 0.2, 1000, 0.1);

	assert_true(same_bits(rig_play(rig, in), in));
	rig_set(rig, "probe.break=1");

	struct audio out = rig_play(rig, in);

	assert_true(peak(frames_of(out, 0, 64)) == 0);
	assert_true(same_bits(after(out, 0.01), after(in, 0.01)));
	assert_int_equal(velour_count_faults(rig->engine), 1);
	/* Every other test fails on a fault. */
	assert_int_equal(rig_teardown(NULL), -1);
}

static struct velour_asset *load_scale(void *data, enum velour_asset_id id, uint32_t rate,
                                       const struct velour_layout *layout)
{
	struct velour_clip clip = { data, 1, 1 };

	return velour_asset_new(id, rate, layout, id == SCALE && *clip.samples != 1 ? &clip : NULL);
}

/* Plays in blocks, with the main thread's work between them. */
static struct audio run(struct runner *runner, struct audio in)
{
	struct audio out = copy_of(in);

	for (size_t at = 0; at < in.frames; at += 480) {
		struct velour_io io = { .in = { in.ch[0] + at, in.ch[1] + at },
			                .out = { out.ch[0] + at, out.ch[1] + at } };

		runner_process(runner, &io, 480, in.rate);
		assert_int_equal(runner_poll(runner), 0);
	}
	return out;
}

TEST(assets_swap_in_with_no_click_and_outlast_a_change_of_rate)
{
	static float scale = 0.5f;
	static struct runner runner = { .load_asset = load_scale, .loader_data = &scale };
	struct audio hum = sine(RATE, 0.5, 100, 0.25);

	assert_int_equal(runner_init(&runner, &VELOUR_STEREO), 0);
	runner_set(&runner, rig_new(RATE, "limiter.lookahead=0")->value);
	assert_int_equal(runner_start(&runner, RATE), 0);
	assert_near(peak(run(&runner, hum)), 0.125, 1e-4);

	/* Faster than they can fade: the last one wins. */
	struct audio out = copy_of(hum);

	for (size_t i = 0; i < 10; i++) {
		struct audio part = frames_of(hum, i * 960, i < 9 ? 960 : hum.frames - i * 960);

		scale = 3 - 0.1f * (float)i;
		assert_int_equal(runner_reload_asset(&runner, SCALE), 0);
		part = run(&runner, part);
		for (size_t c = 0; c < 2; c++)
			memcpy(out.ch[c] + i * 960, part.ch[c], part.frames * sizeof(float));
	}
	assert_at_most(to_db(peak(after(high_passed(out, 2000, 8), 0.02))), -80);
	assert_near(peak(after(out, 0.45)), 0.25 * scale, 1e-4);
	assert_near(peak(after(run(&runner, sine(2 * RATE, 0.1, 100, 0.25)), 0.02)), 0.25 * scale,
	            1e-4);

	scale = 1;
	assert_int_equal(runner_reload_asset(&runner, SCALE), 0);
	hum = sine(2 * RATE, 0.2, 100, 2);
	run(&runner, hum);
	assert_true(same_bits(run(&runner, hum), hum));
	runner_clear(&runner);
}

TEST(a_row_in_an_early_stage_moves_no_port)
{
	int ids[LADSPA_MAX_CONTROLS];

	for (size_t i = 0; i < N_LABELS; i++) {
		size_t count = ladspa_list_controls(&ladspa_labels[i], ids);

		assert_int_equal(ids[13], VELOUR_LIMITER_CEILING);
		assert_int_equal(ids[count - 4], VELOUR_PROBE_ENABLED);
	}
	assert_int_equal(velour_param_switch(VELOUR_PROBE_GAIN), VELOUR_PROBE_ENABLED);
	assert_true(velour_param_is_unused(VELOUR_PROBE_GAIN, 1) &&
	            velour_param_is_unused(VELOUR_PROBE_GAIN, NAN));
	assert_false(velour_param_is_unused(VELOUR_PROBE_GAIN, 0.5f) ||
	             velour_param_is_unused(VELOUR_BASS_GAIN, 5));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT(a_stages_latency_is_added_and_its_late_sound_is_not_cut_off, 48000),
		AT(leaving_bypass_waits_for_a_long_delay_to_fill, 48000),
		AT(a_stage_is_told_only_of_its_own_changes, 48000),
		AT(a_stage_that_gives_nan_is_silenced_and_reset, 48000),
		AT(assets_swap_in_with_no_click_and_outlast_a_change_of_rate, 48000),
		AT(a_row_in_an_early_stage_moves_no_port, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
