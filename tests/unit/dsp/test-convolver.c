/* SPDX-License-Identifier: MIT */
/* The suppressor's convolver, which rests while nothing is cut. */
#include "dsp/stages/suppress/convolver.h"
#include "tests/unit/dsp/rig.h"

#define MOST_TAPS 2048
/* The convolver runs, rests and runs again, each for this many frames. */
#define SPAN 4096

struct parts {
	struct fir fir;
	struct convolver convolver;
	struct delay delay[2];
};

static void parts_init(struct parts *parts, uint32_t block, struct pool *pool)
{
	convolver_init(&parts->convolver, block, MOST_TAPS, pool);
	fir_init(&parts->fir, &parts->convolver, pool);
	for (size_t c = 0; c < 2; c++)
		delay_init(&parts->delay[c], MOST_TAPS, pool);
}

static double direct(const float *taps, uint32_t n_taps, const float *in, size_t frame)
{
	double sum = 0;

	for (size_t tap = 0; tap < n_taps && tap <= frame; tap++)
		sum += (double)taps[tap] * in[frame - tap];
	return sum;
}

static void assert_resumes(uint32_t block, uint32_t n_taps)
{
	struct audio in = noise(48000, 0.3, 0.1);
	ALIGNED float taps[MOST_TAPS];
	struct parts parts = { 0 };
	struct pool pool = { 0 };
	uint64_t seed = block;
	struct stereo tick, out;

	parts_init(&parts, block, &pool);
	assert_non_null(pool_allocate(&pool));
	parts_init(&parts, block, &pool);
	for (size_t i = 0; i < n_taps; i++)
		taps[i] = (float)(random_unit(&seed) - 0.5);

	for (uint32_t frame = 0; frame < 3 * SPAN; frame += TICK) {
		bool rests = frame / SPAN == 1;

		if (frame == SPAN) {
			convolver_stop(&parts.convolver);
		} else if (frame % SPAN == 0) {
			fir_load(&parts.fir, &parts.convolver, taps, n_taps);
			convolver_recall(&parts.convolver, &parts.delay[0], &parts.delay[1], frame,
			                 n_taps);
		} else if (!rests) {
			convolver_advance(&parts.convolver);
		}
		for (size_t c = 0; c < 2; c++) {
			memcpy(tick.ch[c], in.ch[c] + frame, sizeof(tick.ch[c]));
			delay_write(&parts.delay[c], frame, tick.ch[c]);
		}
		if (rests)
			continue;
		fir_advance(&parts.fir, &parts.convolver);
		convolver_feed(&parts.convolver, tick.ch[0], tick.ch[1]);
		fir_render(&parts.fir, &parts.convolver, &out);
		for (size_t c = 0; c < 2; c++)
			for (size_t i = 0; i < TICK; i++)
				assert_near(out.ch[c][i], direct(taps, n_taps, in.ch[c], frame + i),
				            1e-4);
	}
	free(pool.memory);
}

TEST(after_a_rest_it_gives_the_whole_convolution_from_the_first_sample)
{
	for (uint32_t block = TICK; block <= 4 * TICK; block *= 2)
		for (uint32_t n_taps = 512; n_taps <= MOST_TAPS; n_taps *= 4)
			assert_resumes(block, n_taps);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ONCE(after_a_rest_it_gives_the_whole_convolution_from_the_first_sample),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
