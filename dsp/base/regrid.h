/* SPDX-License-Identifier: MIT */
/* Moves a spectrum to another frequency grid: each output is a triangular mean of inputs. */
#pragma once

#include "dsp/base/pool.h"
#include "dsp/base/vec.h"

/* In input indices. A side narrower than 1 is widened to it, which gives linear interpolation. */
struct triangle {
	float left, top, right;
};

typedef struct triangle triangle_fn(const void *context, uint32_t output);

struct regrid {
	uint32_t n_outputs;
	/* Four outputs are summed together, each over the same number of quads. */
	struct regrid_run {
		uint32_t first[4], n_quads;
	} * runs;
	float *weights;
};

/* `n_outputs` is a multiple of 4. What lies beyond the inputs counts as 0. */
void regrid_init(struct regrid *regrid, uint32_t n_inputs, uint32_t n_outputs,
                 triangle_fn *triangle_of, const void *context, struct pool *pool)
	PER_ISA(regrid_init);
void regrid_apply(const struct regrid *regrid, const float *in, float *out) PER_ISA(regrid_apply);
