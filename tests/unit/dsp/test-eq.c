/* SPDX-License-Identifier: MIT */
/* The two equalisers, against the cookbook's formulas as they are printed, in long double. */
#include <complex.h>

#include "dsp/engine_internal.h"
#include "dsp/equaliser.h"
#include "tests/unit/dsp/channels.h"

#define N_TYPES (BIQUAD_OCTAVE_BELL + 1)

struct taps {
	long double b[3], a[3];
};

static struct taps cookbook(struct biquad_spec spec, double rate)
{
	long double w = 2 * M_PIl * spec.hz / rate, c = cosl(w), s = sinl(w), k = tanl(w / 2);
	long double g = powl(10, spec.db / 40.L);
	long double al = spec.type == BIQUAD_OCTAVE_BELL ? s * sinhl(M_LN2l / 2 * spec.q * w / s)
	                                                 : s / (2 * spec.q);
	long double r = 2 * sqrtl(g) * al, p = g + 1, m = g - 1;
	const struct taps all[N_TYPES] = {
		{ { 1, 0, 0 }, { 1, 0, 0 } },
		{ { 1 + al * g, -2 * c, 1 - al * g }, { 1 + al / g, -2 * c, 1 - al / g } },
		{ { g * (p - m * c + r), 2 * g * (m - p * c), g * (p - m * c - r) },
		  { p + m * c + r, -2 * (m + p * c), p + m * c - r } },
		{ { g * (p + m * c + r), -2 * g * (m + p * c), g * (p + m * c - r) },
		  { p - m * c + r, 2 * (m - p * c), p - m * c - r } },
		{ { (1 - c) / 2, 1 - c, (1 - c) / 2 }, { 1 + al, -2 * c, 1 - al } },
		{ { (1 + c) / 2, -1 - c, (1 + c) / 2 }, { 1 + al, -2 * c, 1 - al } },
		{ { al, 0, -al }, { 1 + al, -2 * c, 1 - al } },
		{ { 1, -2 * c, 1 }, { 1 + al, -2 * c, 1 - al } },
		{ { 1 - al, -2 * c, 1 + al }, { 1 + al, -2 * c, 1 - al } },
		{ { k, k, 0 }, { k + 1, k - 1, 0 } },
		{ { 1, -1, 0 }, { k + 1, k - 1, 0 } },
	};

	return all[spec.type == BIQUAD_OCTAVE_BELL ? BIQUAD_BELL : spec.type];
}

static struct audio filtered(struct audio in, const struct equaliser *eq)
{
	struct audio out = copy_of(in);

	for (size_t c = 0; c < 2; c++) {
		enum eq_channel channel = c ? EQ_RIGHT : EQ_LEFT;
		long double state[EQ_BANDS][2] = { 0 };
		long double gain = powl(10, (eq->gain_db[0] + eq->gain_db[1 + c]) / 20.L);
		struct taps taps[EQ_BANDS];

		for (size_t b = 0; b < eq->n_bands; b++)
			taps[b] = cookbook(eq_band_is_on(&eq->band[b], channel)
			                           ? eq->band[b].spec
			                           : (struct biquad_spec){ .hz = 1, .q = 1 },
			                   in.rate);
		for (size_t i = 0; i < in.frames; i++) {
			long double x = in.ch[c][i] * gain;

			for (size_t b = 0; b < eq->n_bands; b++) {
				const struct taps *t = &taps[b];
				long double y = (t->b[0] * x + state[b][0]) / t->a[0];

				state[b][0] = t->b[1] * x - t->a[1] * y + state[b][1];
				state[b][1] = t->b[2] * x - t->a[2] * y;
				x = y;
			}
			out.ch[c][i] = (float)x;
		}
	}
	return out;
}

static void put(struct rig *rig, enum eq_layer layer, const struct equaliser *eq)
{
	equaliser_write(eq, layer, rig->value);
	velour_set(rig->engine, rig->value);
}

static struct rig *rig_with(uint32_t rate, enum eq_layer layer, const struct equaliser *eq)
{
	struct rig *rig = rig_new(rate, "enabled=1");

	put(rig, layer, eq);
	return rig;
}

static struct equaliser one_band(enum biquad_type type, float hz, float db, float q)
{
	return (struct equaliser){ .n_bands = 1, .band = { { { type, hz, db, q }, EQ_BOTH } } };
}

/* Bells from 20 Hz to 20 kHz. With `split`, they take turns on the left and the right. */
static struct equaliser bells(size_t count, bool split)
{
	struct equaliser eq = { .gain_db = { -6, split ? -1 : 0, split ? 2 : 0 },
		                .n_bands = count };

	for (size_t b = 0; b < count; b++) {
		float hz = 20 * powf(1000, (float)b / (float)(count > 1 ? count - 1 : 1));

		eq.band[b] =
			(struct eq_band){ { BIQUAD_BELL, hz, b % 3 ? -4 : 5, 2 + (float)(b % 4) },
			                  !split  ? EQ_BOTH
			                  : b % 2 ? EQ_RIGHT
			                          : EQ_LEFT };
	}
	return eq;
}

static double residual_db(struct audio out, struct audio expected)
{
	struct audio error = mixed(out, -1, expected);

	return to_db(fmax(rms(error, 0) / rms(expected, 0), rms(error, 1) / rms(expected, 1)));
}

static double spectrum_db(struct audio response, double hz)
{
	double complex sum = 0, turn = cexp(-2 * M_PI * I * hz / response.rate);

	for (size_t i = response.frames; i-- > 0;)
		sum = sum * turn + response.ch[0][i];
	return to_db(cabs(sum));
}

static void assert_follows_the_cookbook(uint32_t rate, struct equaliser eq, double seconds)
{
	struct audio response =
		rig_aligned(rig_with(rate, EQ_OF_PRESET, &eq), impulse(rate, seconds, 0.1));
	struct taps t = cookbook(eq.band[0].spec, rate);

	for (int step = 0; step <= 20; step++) {
		double hz = 20 * pow(1000, step / 20.0), drawn;
		long double complex z = cexpl(-2 * M_PIl * I * hz / rate);
		double expected = to_db((double)cabsl((t.b[0] + z * (t.b[1] + z * t.b[2])) /
		                                      (t.a[0] + z * (t.a[1] + z * t.a[2]))));

		if (expected < -60)
			continue;
		equaliser_response(&eq, EQ_LEFT, rate, &hz, &drawn, 1);
		assert_near(spectrum_db(response, hz) + 20, expected, 0.02);
		assert_near(drawn, expected, 0.001);
	}
}

TEST(every_type_follows_the_cookbook)
{
	for (enum biquad_type type = BIQUAD_BELL; type < N_TYPES; type++) {
		assert_follows_the_cookbook(RATE, one_band(type, 105, 6, 0.7f), 0.5);
		assert_follows_the_cookbook(RATE, one_band(type, 3100, -9, 2.5f), 0.1);
		assert_follows_the_cookbook(RATE, one_band(type, 19000, 4, 0.5f), 0.1);
	}
	assert_follows_the_cookbook(RATE, one_band(BIQUAD_ALL_PASS, (float)RATE / 4, 0, 0.5f), 0.1);
}

TEST(a_narrow_bell_at_20_hz_follows_the_cookbook)
{
	for (int sign = -1; sign <= 1; sign += 2) {
		struct equaliser eq = one_band(BIQUAD_BELL, 20, 12.f * (float)sign, 10);
		struct audio in = sine(RATE, 4, 20, 0.01);
		struct audio out = rig_aligned(rig_with(RATE, EQ_OF_DEVICE, &eq), in);

		assert_near(tone_gain(after(in, 3), after(out, 3), 20), 12 * sign, 0.02);
	}
}

TEST(any_number_of_bands_leaves_no_residual)
{
	static const size_t counts[] = { 1, 2, 3, 5, 8, 10, 11, 13, 25, 32, 64 };
	struct audio in = matrixed(busy_signal(RATE, 0.3), 0.1, 0, 0, 0.1);

	for (size_t i = 0; i < 2 * COUNT(counts); i++) {
		struct equaliser eq = bells(counts[i / 2], i % 2);
		struct rig *rig = rig_with(RATE, i % 4 < 2 ? EQ_OF_PRESET : EQ_OF_DEVICE, &eq);

		assert_at_most(residual_db(rig_aligned(rig, in), filtered(in, &eq)), -120);
	}
}

TEST(the_bits_depend_on_neither_blocks_nor_the_instruction_set)
{
	struct audio in = busy_signal(48000, 0.2);

	for (size_t count = 1; count < EQ_BANDS; count += 3) {
		struct equaliser first = bells(count, count % 2), second = bells(count + 1, false);
		struct rig *a = rig_with(48000, EQ_OF_PRESET, &first);
		struct rig *b = rig_with(48000, EQ_OF_PRESET, &first);

		velour_use_baseline(b->engine);
		b->block = 37;
		assert_true(same_bits(rig_play(a, in), rig_play(b, in)));
		put(a, EQ_OF_PRESET, &second);
		put(b, EQ_OF_PRESET, &second);
		assert_true(same_bits(rig_play(a, in), rig_play(b, in)));
	}
}

TEST(the_layers_add_up_and_each_has_its_switches)
{
	struct audio in = sine(48000, 0.3, 15000, 0.01);
	const char *all = "eq.preamp=-1 treble.gain=4 correction.preamp=-8 correction.left.gain=2";

	assert_near(tone_gain(in, rendered(in, "%s", all), 15000), -3, 0.1);
	assert_near(tone_gain(in, rendered(in, "%s eq.enabled=0", all), 15000), -2, 0.1);
	assert_true(same_bits(rendered(in, "%s enabled=0", all), in));
	in = sine(48000, 0.3, 200, 0.01);
	assert_near(tone_gain(in, rendered(in, "treble.gain=12"), 200), 0, 0.1);
}

TEST(bands_that_do_nothing_leave_true_bypass)
{
	struct rig *rig =
		rig_new(48000, "eq.band1.type=1 eq.band2.gain=6 correction.band64.type=3");
	struct audio in = noise(48000, 0.5, 0.5);

	assert_true(same_bits(rig_play(rig, in), in));
	rig_set(rig, "correction.band64.gain=-3");
	assert_false(same_bits(rig_play(rig, in), in));
	rig_set(rig, "correction.band64.type=0");
	rig_play(rig, in);
	assert_true(same_bits(rig_play(rig, in), in));
}

TEST(left_and_right_mean_the_front_pair_and_both_means_all)
{
	struct channels in = channels_new("FC FR FL LFE RL RR", 48000, 0.2);
	struct rig *rig = rig_new(48000, "correction.band1.type=1 correction.band1.gain=-3 "
	                                 "correction.band2.type=1 correction.band2.gain=-6 "
	                                 "correction.band2.channel=1 correction.right.gain=-1");
	static const double expected[] = { -3, -4, -9, -3, -3, -3 };

	for (size_t c = 0; c < in.count; c++)
		channels_set(&in, c, sine(48000, 0.2, 1000, 0.1), 0);

	struct channels out = channels_play(&in, rig->value);

	for (size_t c = 0; c < in.count; c++)
		assert_near(tone_gain(after(in.ch[c], 0.1), after(out.ch[c], 0.1), 1000),
		            expected[c], 0.01);
}

TEST(a_band_that_the_rate_cannot_hold_leaves_the_rest_alone)
{
	static const enum biquad_type types[] = { BIQUAD_BELL, BIQUAD_HIGH_SHELF, BIQUAD_LOW_PASS,
		                                  BIQUAD_OCTAVE_BELL };
	struct audio in = sine(16000, 0.3, 4000, 0.1);

	for (size_t i = 0; i < COUNT(types); i++) {
		struct equaliser eq = one_band(types[i], 10000, 9, 1);

		assert_near(
			tone_gain(in, rig_aligned(rig_with(16000, EQ_OF_DEVICE, &eq), in), 4000), 0,
			0.02);
	}
}

TEST(every_band_at_an_extreme_stays_under_the_ceiling)
{
	struct audio in = busy_signal(48000, 0.1);

	for (unsigned corner = 0; corner < 8 * N_TYPES; corner++) {
		struct equaliser eq = { .gain_db = { 36, 36, 36 }, .n_bands = EQ_BANDS };

		for (size_t b = 0; b < EQ_BANDS; b++)
			eq.band[b].spec = (struct biquad_spec){ corner / 8, corner & 1 ? 5 : 23000,
				                                corner & 2 ? -60 : 36,
				                                corner & 4 ? 0.01f : 100 };

		struct rig *rig = rig_with(48000, EQ_OF_PRESET, &eq);

		put(rig, EQ_OF_DEVICE, &eq);
		assert_at_most(to_db(peak(rig_play(rig, in))), -0.9999);
	}
}

/* Any type, frequency and Q. A sharp corner near the sine would drive the limiter. */
static struct equaliser random_bands(uint64_t *seed)
{
	struct equaliser eq = { .gain_db = { -3 * (float)random_unit(seed) }, .n_bands = 2 };

	for (size_t b = 0; b < eq.n_bands; b++) {
		float hz = (float)(20 * pow(1000, random_unit(seed)));

		eq.band[b] = (struct eq_band){
			{ (enum biquad_type)(random_unit(seed) * N_TYPES), hz,
			  (float)(16 * random_unit(seed) - 12),
			  (float)(0.1 * pow(hz < 500 ? 10 : 1000, random_unit(seed))) },
			(enum eq_channel)(random_unit(seed) * 3),
		};
		if (eq.band[b].spec.type == BIQUAD_OCTAVE_BELL)
			eq.band[b].spec.q = 1;
	}
	return eq;
}

TEST(no_change_clicks_and_the_last_one_holds)
{
	struct audio in = sine(RATE, 30, 100, from_db(-12)), out = copy_of(in);
	struct rig *rig = rig_new(RATE, "limiter.always=1");
	struct equaliser eq = { 0 };
	uint64_t seed = 12;
	size_t at = 0;

	while (at < (size_t)28 * RATE) {
		size_t frames =
			RATE / 2 * (at == 0) + (size_t)(pow(random_unit(&seed), 2) * RATE / 3);

		rig_play_into(rig, frames_of(in, at, frames), NULL, frames_of(out, at, frames));
		at += frames;
		eq = random_bands(&seed);
		put(rig, EQ_OF_PRESET, &eq);
	}
	rig_play_into(rig, frames_of(in, at, in.frames - at), NULL,
	              frames_of(out, at, in.frames - at));
	assert_at_most(to_db(peak(after(high_passed(out, 2000, 8), 0.3))), -80);
	assert_near(tone_gain(after(filtered(in, &eq), 29.5), after(out, 29.5), 100), 0, 0.001);
}

TEST(a_boost_and_its_preamp_arrive_together)
{
	struct audio in = sine(48000, 0.5, 1000, 0.1);
	struct rig *rig = rig_new(48000, "limiter.always=1");

	rig_play(rig, in);
	rig_set(rig, "correction.band1.type=1 correction.band1.gain=12");
	rig_play(rig, between(in, 0, 0.02));
	rig_set(rig, "correction.preamp=-12");
	assert_near(to_db(peak(rig_play(rig, in))), -20, 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(every_type_follows_the_cookbook),
		AT_USUAL_RATES(a_narrow_bell_at_20_hz_follows_the_cookbook),
		AT(a_narrow_bell_at_20_hz_follows_the_cookbook, 384000),
		AT_USUAL_RATES(any_number_of_bands_leaves_no_residual),
		ONCE(the_bits_depend_on_neither_blocks_nor_the_instruction_set),
		ONCE(the_layers_add_up_and_each_has_its_switches),
		ONCE(bands_that_do_nothing_leave_true_bypass),
		ONCE(left_and_right_mean_the_front_pair_and_both_means_all),
		ONCE(a_band_that_the_rate_cannot_hold_leaves_the_rest_alone),
		ONCE(every_band_at_an_extreme_stays_under_the_ceiling),
		AT_USUAL_RATES(no_change_clicks_and_the_last_one_holds),
		ONCE(a_boost_and_its_preamp_arrive_together),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
