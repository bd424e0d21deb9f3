/* SPDX-License-Identifier: MIT */
/* Bypass, latency, silence, hostile input and meters. */
#include <float.h>

#include "tests/unit/dsp/rig.h"

static struct audio with_odd_samples(struct audio a)
{
	static const float odd[] = { -0.f, 1e30f, NAN, -INFINITY, 3.5f, FLT_TRUE_MIN };

	a = copy_of(a);
	for (size_t i = 0; i < a.frames; i += 7)
		a.ch[i % 2][i] = odd[i % COUNT(odd)];
	return a;
}

static const char *const nothing_to_do[] = {
	ALL_EFFECTS "enabled=0 input.gain=6",
	"suppress.enabled=0 bass.enabled=0 room.enabled=0 chorus.enabled=0",
	ALL_EFFECTS "suppress.mix=0 bass.gain=0 room.mix=0 chorus.amount=0",
	ALL_EFFECTS "suppress.enabled=0 action.enabled=1",
};

TEST(with_nothing_to_do_the_output_is_the_input_bit_for_bit)
{
	struct audio in = with_odd_samples(noise(RATE, 0.1, 0.5));

	for (size_t i = 0; i < COUNT(nothing_to_do); i++) {
		struct rig *rig = rig_new(RATE, ALL_EFFECTS);

		assert_true(same_bits(rig_play(rig_new(RATE, "%s", nothing_to_do[i]), in), in));

		rig_play(rig, busy_signal(RATE, 0.2));
		rig_set(rig, "%s", nothing_to_do[i]);
		rig_play(rig, busy_signal(RATE, 0.12));
		assert_true(same_bits(rig_play(rig, in), in));
		assert_int_equal(velour_latency(rig->engine), 0);
	}
}

TEST(the_reported_latency_is_the_measured_delay)
{
	static const char *const effects[] = { "input.gain=-1",      "bass.enabled=1",
		                               "room.enabled=1",     "chorus.enabled=1",
		                               "suppress.enabled=1", (ALL_EFFECTS) };
	struct audio in = impulse(RATE, 0.05, 0.1);

	for (size_t i = 0; i < COUNT(effects); i++)
		for (int lookahead = 0; lookahead < 2; lookahead++) {
			struct rig *rig =
				rig_new(RATE, "%s limiter.lookahead=%d", effects[i], lookahead);
			struct audio out = rig_play(rig, in);
			size_t delay = first_over(out, 0);

			assert_int_equal(loudest_frame(out), delay);
			assert_int_equal(velour_latency(rig->engine), delay);
			assert_int_equal(velour_latency_at(RATE, rig->value), delay);
			assert_between((double)delay / RATE, lookahead * 0.0015, lookahead * 0.002);
		}
}

TEST(the_first_block_starts_at_the_target_values)
{
	struct audio in = noise(RATE, 0.01, 0.1);

	assert_at_most(peak(mixed(rendered(in, "input.gain=-20"), -0.1, in)), 1e-8);
}

TEST(hostile_samples_stay_under_the_ceiling_and_are_soon_forgotten)
{
	struct audio clean = mixed(noise(RATE, 2.5, 0.03), 1, sine(RATE, 2.5, 60, 0.1));
	struct audio expected = rendered(clean, ALL_EFFECTS "room.enabled=0");

	for (const float *bad = (float[]){ NAN, INFINITY, -INFINITY, 1e30f, 0 }; *bad != 0; bad++) {
		struct audio in = copy_of(clean);

		for (size_t i = RATE; i < RATE + RATE / 100; i++)
			in.ch[0][i] = in.ch[1][i] = *bad;

		struct audio out = rendered(in, ALL_EFFECTS "room.enabled=0");
		struct audio error = between(mixed(out, -1, expected), 1.51, 1.61);

		assert_at_most(to_db(peak(out)), -0.9999);
		assert_at_most(to_db(peak(rendered(in, ALL_EFFECTS))), -0.9999);
		assert_at_most(to_db(rms(error, 0) / rms(expected, 0)), -26);
	}
}

TEST(bad_controls_are_clamped_or_take_their_defaults)
{
	struct audio in = busy_signal(RATE, 0.1);

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *info = &velour_params[id];
		const float pairs[][2] = { { NAN, info->def },
			                   { -INFINITY, info->min },
			                   { 1e9f, info->max } };

		for (size_t i = 0; i < COUNT(pairs) && !row_repeats(id); i++) {
			struct rig *bad = rig_new(RATE, ALL_EFFECTS),
				   *good = rig_new(RATE, ALL_EFFECTS);

			rig_set_value(bad, id, pairs[i][0]);
			rig_set_value(good, id, pairs[i][1]);
			assert_true(same_bits(rig_play(bad, in), rig_play(good, in)));
		}
	}
}

TEST(an_unsupported_rate_passes_audio_through)
{
	struct audio in = with_odd_samples(noise(48000, 0.05, 0.5));

	for (const uint32_t *rate = (uint32_t[]){ 0, 1, 7999, 384001, UINT32_MAX, 2 }; *rate != 2;
	     rate++) {
		struct rig *rig = rig_new(*rate, ALL_EFFECTS);

		assert_true(same_bits(rig_play(rig, in), in));
		assert_int_equal(velour_latency(rig->engine), 0);
	}
}

TEST(silence_gives_exact_zeros_once_the_whole_tail_has_sounded)
{
	struct rig *rig = rig_new(RATE, ALL_EFFECTS);

	assert_true(same_bits(rig_play(rig, silence(RATE, 0.1)), silence(RATE, 0.1)));
	assert_true(velour_idle(rig->engine));
	rig_play(rig, busy_signal(RATE, 0.5));

	struct audio tail = rig_play(rig, silence(RATE, 1.5));

	assert_false(velour_idle(rig->engine));
	assert_between(to_db(peak(after(tail, 1.4))), -140, -60);
	rig_play(rig, silence(RATE, 2));
	assert_true(velour_idle(rig->engine));
	assert_true(same_bits(rig_play(rig, silence(RATE, 0.1)), silence(RATE, 0.1)));
}

TEST(denormals_are_flushed_and_the_callers_mode_is_restored)
{
	struct audio in = silence(RATE, 0.1);
	volatile float tiny = FLT_MIN;

	for (size_t i = 0; i < in.frames; i++)
		in.ch[0][i] = in.ch[1][i] = i % 2 ? 2 * FLT_MIN : FLT_MIN / 4;

	struct audio out = rendered(in, ALL_EFFECTS "input.gain=-12");

	assert_true(same_bits(out, silence(RATE, 0.1)));
	assert_true(tiny / 2 > 0);
}

TEST(the_limiter_can_stay_on_with_every_effect_off)
{
	struct audio hot = sine(RATE, 0.3, 1000, 2), quiet = noise(RATE, 0.1, 0.05);

	assert_near(to_db(peak(rendered(hot, "limiter.always=1"))), -1, 0.1);
	assert_true(same_bits(rendered(quiet, "limiter.always=1"), quiet));
	assert_true(same_bits(rendered(hot, "limiter.always=1 enabled=0"), hot));
}

TEST(meters_match_the_signal)
{
	struct rig *limiting = rig_new(RATE, "input.gain=6"),
		   *boosting = rig_new(RATE, "bass.enabled=1 bass.gain=20");
	struct rig *cutting = rig_new(RATE, "suppress.enabled=1 suppress.depth=12");
	double hz = velour_cell_hz(120);
	struct audio loud = sine(RATE, 1, hz, 0.8), hum = sine(RATE, 1, 20, 0.1);
	struct velour_meters meters;
	double gain = tone_gain(loud, after(rig_play(limiting, loud), 0.5), hz);

	velour_read_meters(limiting->engine, &meters);
	assert_near(meters.value[VELOUR_METER_LIMITER], 6 - gain, 0.3);

	gain = tone_gain(loud, after(rig_play(cutting, loud), 0.5), hz);
	velour_read_meters(cutting->engine, &meters);
	assert_near(meters.value[VELOUR_METER_SUPPRESS_SECOND + 120], -gain, 1);
	assert_at_most(meters.value[VELOUR_METER_SUPPRESS_SECOND + 100], 0.01);

	rig_play(boosting, hum);
	velour_read_meters(boosting->engine, &meters);
	gain = tone_gain(hum, rig_play(boosting, hum), 20);
	velour_read_meters(boosting->engine, &meters);
	assert_near(meters.value[VELOUR_METER_BASS], to_db(9 / (from_db(gain) - 1)), 0.2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(with_nothing_to_do_the_output_is_the_input_bit_for_bit),
		AT_USUAL_RATES(the_reported_latency_is_the_measured_delay),
		AT(the_reported_latency_is_the_measured_delay, 8000),
		AT(the_reported_latency_is_the_measured_delay, 11025),
		AT(the_reported_latency_is_the_measured_delay, 384000),
		AT(the_first_block_starts_at_the_target_values, 48000),
		AT_USUAL_RATES(hostile_samples_stay_under_the_ceiling_and_are_soon_forgotten),
		AT(bad_controls_are_clamped_or_take_their_defaults, 16000),
		ONCE(an_unsupported_rate_passes_audio_through),
		AT_USUAL_RATES(silence_gives_exact_zeros_once_the_whole_tail_has_sounded),
		AT(denormals_are_flushed_and_the_callers_mode_is_restored, 48000),
		AT(the_limiter_can_stay_on_with_every_effect_off, 48000),
		AT(meters_match_the_signal, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
