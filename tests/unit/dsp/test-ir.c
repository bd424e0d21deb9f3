/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "tests/unit/dsp/channels.h"

#define NO_DELAY "limiter.lookahead=0"

/* Noise that decays by 40 dB, with about the energy of a unit impulse. The caller frees it. */
static struct velour_clip decaying(size_t frames, uint32_t channels)
{
	float *samples = malloc(frames * channels * sizeof(float));
	uint64_t seed = frames;

	assert_non_null(samples);
	for (size_t i = 0; i < frames * channels; i++)
		samples[i] = (float)((2 * random_unit(&seed) - 1) * 3 / sqrt((double)frames) *
		                     from_db(-40 * (double)i / (double)(frames * channels)));
	return (struct velour_clip){ samples, frames, channels };
}

static struct velour_clip delayed(size_t lag, float gain)
{
	float *samples = calloc(lag + 1, sizeof(float));

	assert_non_null(samples);
	samples[lag] = gain;
	return (struct velour_clip){ samples, lag + 1, 1 };
}

static void offer(struct rig *rig, enum velour_asset_id id, uint32_t rate,
                  const struct velour_clip *clip)
{
	velour_asset_free(velour_collect_asset(rig->engine, id));
	assert_true(
		velour_offer_asset(rig->engine, velour_asset_new(id, rate, &VELOUR_STEREO, clip)));
}

static double direct(const struct velour_clip *clip, struct audio in, size_t channel, size_t frame)
{
	double sum = 0;

	for (size_t tap = 0; tap < clip->frames && tap <= frame; tap++) {
		const float *taps = clip->samples + tap * clip->channels;

		if (clip->channels == 4)
			sum += (double)taps[channel] * in.ch[0][frame - tap] +
			       (double)taps[2 + channel] * in.ch[1][frame - tap];
		else
			sum += (double)taps[channel % clip->channels] * in.ch[channel][frame - tap];
	}
	return sum;
}

static void assert_convolves(uint32_t rate, size_t taps, uint32_t channels)
{
	static const size_t blocks[] = { 256, 1, 64, 1000 };
	struct velour_clip clip = decaying(taps, channels);
	struct audio in = noise(rate, (double)(taps + 20000) / rate, 0.02), first = { 0 };
	double error = 0, power = 0;

	for (size_t i = 0; i < COUNT(blocks); i++) {
		struct rig *rig = rig_new(rate, NO_DELAY);

		rig->block = blocks[i];
		offer(rig, i % 2 ? VELOUR_ASSET_IR : VELOUR_ASSET_CORRECTION_IR, rate, &clip);

		struct audio out = rig_play(rig, in);

		first = i == 0 ? out : first;
		assert_true(same_bits(out, first));
	}
	for (size_t frame = 0; frame < in.frames; frame += 1 + in.frames / 500) {
		for (size_t c = 0; c < 2; c++) {
			double expected = direct(&clip, in, c, frame);

			error += pow(first.ch[c][frame] - expected, 2);
			power += expected * expected;
		}
	}
	assert_at_most(to_db(sqrt(error / power)), -120);
	free((void *)clip.samples);
}

TEST(it_equals_a_direct_convolution_with_no_delay_at_any_block_size)
{
	static const size_t lengths[] = { 1, 64, 65, 960, 961, 4096, 8128, 8129, 20000 };

	for (size_t i = 0; i < COUNT(lengths); i++)
		assert_convolves(RATE, lengths[i], 1U << i % 3);
	assert_convolves(RATE, 131072, 4);
}

TEST(an_echo_after_a_long_gap_is_heard_and_then_it_sleeps)
{
	struct rig *rig = rig_new(RATE, NO_DELAY);
	struct velour_clip clip = delayed(RATE, 0.5f);

	offer(rig, VELOUR_ASSET_IR, RATE, &clip);
	for (int again = 0; again < 2; again++) {
		struct audio out = rig_play(rig, impulse(RATE, 1.6, 0.5));

		assert_int_equal(first_over(out, 1e-6), RATE);
		assert_near(peak(out), 0.25, 1e-6);
		assert_true(velour_idle(rig->engine));
	}
	free((void *)clip.samples);
}

/* The delays are whole periods of the hum, so only a gap can lower its level. */
TEST(no_change_of_response_clicks_or_leaves_a_gap)
{
	struct velour_clip clips[] = { delayed(RATE / 5, 1), delayed(0, 0.8f),
		                       delayed(RATE / 10, 0.9f) };
	struct audio hum = sine(RATE, 6, 100, 0.25), out = copy_of(hum);
	struct rig *rig = rig_new(RATE, NO_DELAY);

	for (size_t i = 0; i < 6; i++) {
		if (i > 0 && i < 5)
			offer(rig, VELOUR_ASSET_IR, RATE, i < 4 ? &clips[i - 1] : NULL);
		rig_play_into(rig, frames_of(hum, i * RATE, RATE), NULL,
		              frames_of(out, i * RATE, RATE));
	}
	assert_at_most(to_db(peak(after(high_passed(out, 2000, 8), 0.1))), -80);
	for (size_t at = 0; at < out.frames; at += RATE / 100)
		assert_between(peak(frames_of(out, at, RATE / 100)), 0.199, 0.251);
	assert_near(peak(between(out, 2.9, 3)), 0.2, 1e-4);
	assert_true(same_bits(after(out, 5), after(hum, 5)));
	for (size_t i = 0; i < COUNT(clips); i++)
		free((void *)clips[i].samples);
}

TEST(every_channel_gets_the_same_level_and_delay)
{
	static const char *const names[] = { "FL", "FR", "FC", "LFE", "RL", "RR" };
	static float audio[COUNT(names)][2048];
	struct velour_clip clip = delayed(1500, 0.5f);
	struct velour_layout layout;
	struct velour_io io = { 0 };

	velour_layout_parse(&layout, names, COUNT(names));

	struct velour *engine = velour_new(RATE, &layout);

	velour_set(engine, rig_new(RATE, NO_DELAY)->value);
	velour_offer_asset(engine, velour_asset_new(VELOUR_ASSET_IR, RATE, &layout, &clip));
	for (size_t c = 0; c < COUNT(names); c++) {
		io.in[c] = io.out[c] = audio[c];
		audio[c][c] = 0.5f;
	}
	velour_process(engine, &io, COUNT(audio[0]));
	for (size_t c = 0; c < COUNT(names); c++)
		for (size_t other = 0; other < COUNT(names); other++)
			assert_near(audio[c][1500 + other], c == other ? 0.25 : 0, 1e-6);
	velour_free(engine);
	free((void *)clip.samples);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT(it_equals_a_direct_convolution_with_no_delay_at_any_block_size, 48000),
		AT(an_echo_after_a_long_gap_is_heard_and_then_it_sleeps, 48000),
		AT(no_change_of_response_clicks_or_leaves_a_gap, 48000),
		AT(every_channel_gets_the_same_level_and_delay, 48000),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
