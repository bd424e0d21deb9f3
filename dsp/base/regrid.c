/* SPDX-License-Identifier: MIT */
#include "dsp/base/regrid.h"

#include <math.h>

static float height(struct triangle t, float x)
{
	return larger(
		x < t.top ? (x - t.left) / (t.top - t.left) : (t.right - x) / (t.right - t.top), 0);
}

static float area(struct triangle t)
{
	float sum = 0;

	for (long x = lroundf(t.left); x <= lroundf(t.right); x++)
		sum += height(t, (float)x);
	return sum;
}

/* The run for four outputs from `output` on, and their widened triangles. */
static struct regrid_run plan_run(uint32_t n_inputs, uint32_t output, triangle_fn *triangle_of,
                                  const void *context, struct triangle t[4])
{
	struct regrid_run run = { .n_quads = 1 };

	for (uint32_t i = 0; i < 4; i++) {
		t[i] = triangle_of(context, output + i);
		t[i].left = smaller(t[i].left, t[i].top - 1);
		t[i].right = larger(t[i].right, t[i].top + 1);

		uint32_t end = (uint32_t)smaller(ceilf(t[i].right), (float)n_inputs);

		run.first[i] = (uint32_t)smaller(larger(floorf(t[i].left) + 1, 0), (float)end);
		if (end - run.first[i] > 4 * run.n_quads)
			run.n_quads = (end - run.first[i] + 3) / 4;
	}
	for (size_t i = 0; i < 4; i++)
		if (run.first[i] > n_inputs - 4 * run.n_quads)
			run.first[i] = n_inputs - 4 * run.n_quads;
	return run;
}

void regrid_init(struct regrid *regrid, uint32_t n_inputs, uint32_t n_outputs,
                 triangle_fn *triangle_of, const void *context, struct pool *pool)
{
	regrid->n_outputs = n_outputs;
	regrid->runs = pool_take(pool, n_outputs / 4, sizeof(*regrid->runs));
	/* Each run's weights fill whole units of the pool, so they follow one another. */
	regrid->weights = pool_floats(pool, 0);

	for (uint32_t output = 0; output < n_outputs; output += 4) {
		struct triangle t[4];
		struct regrid_run run = plan_run(n_inputs, output, triangle_of, context, t);
		float *weights = pool_floats(pool, 16 * (size_t)run.n_quads);

		if (!weights)
			continue;
		regrid->runs[output / 4] = run;
		for (size_t i = 0; i < 4; i++) {
			float total = area(t[i]);

			for (size_t k = 0; k < 4 * (size_t)run.n_quads; k++)
				weights[k / 4 * 16 + i * 4 + k % 4] =
					height(t[i], (float)(run.first[i] + k)) / total;
		}
	}
}

INLINE quad load_quad(const float *from)
{
	return *(const loose_quad *)from;
}

/* The sums of lanes 0 and 2, and of 1 and 3, of `a` and `b` in turn. */
INLINE quad fold_pair(quad a, quad b)
{
	return __builtin_shufflevector(a, b, 0, 4, 1, 5) +
	       __builtin_shufflevector(a, b, 2, 6, 3, 7);
}

void regrid_apply(const struct regrid *regrid, const float *in, float *out)
{
	const float *weights = regrid->weights;

	for (size_t r = 0; r < regrid->n_outputs / 4; r++) {
		const struct regrid_run *run = &regrid->runs[r];
		quad sum[4];

		UNROLL
		for (size_t i = 0; i < 4; i++)
			sum[i] = load_quad(in + run->first[i]) * load_quad(weights + 4 * i);
		weights += 16;
		for (size_t k = 4; k < 4 * (size_t)run->n_quads; k += 4, weights += 16)
			UNROLL
		for (size_t i = 0; i < 4; i++)
			sum[i] += load_quad(in + run->first[i] + k) * load_quad(weights + 4 * i);

		quad a = fold_pair(sum[0], sum[1]), b = fold_pair(sum[2], sum[3]);

		*(loose_quad *)(out + 4 * r) = __builtin_shufflevector(a, b, 0, 1, 4, 5) +
		                               __builtin_shufflevector(a, b, 2, 3, 6, 7);
	}
}
