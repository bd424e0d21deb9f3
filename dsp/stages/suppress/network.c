/* SPDX-License-Identifier: MIT */
/*
 *   features -> mix -> 5 x (x = max(x + convolution along the cells, 0)) -> mix -> verdict
 *
 * train/network.py is the same network. Lanes are cells, so no sum depends on the vector width.
 */
#include "dsp/stages/suppress/network.h"

#define TAPS 3
#define N_OUTPUTS 3
#define USUAL_HEIGHT_DB 12.f
#define DB_PER_UNIT 4.f
#define WEIGHT_SCALE 512.f

#define ROW (WIDEST_DILATION + CELLS + WIDEST_DILATION)
/* A layer is a row of biases, then a row for each input and tap; a row has one for each output. */
#define FIRST_SIZE ((size_t)(1 + N_FEATURES) * NETWORK_WIDTH)
#define HIDDEN_SIZE ((size_t)(1 + NETWORK_WIDTH * TAPS) * NETWORK_WIDTH)
#define LAST_SIZE ((size_t)(1 + NETWORK_WIDTH) * N_OUTPUTS)

static const float WEIGHTS[] = {
#include "dsp/stages/suppress/weights.inc"
};
_Static_assert(sizeof(WEIGHTS) / sizeof(float) ==
                       FIRST_SIZE + N_HIDDEN_LAYERS * HIDDEN_SIZE + LAST_SIZE,
               "The weights are those of another network");

static const size_t DILATION[N_HIDDEN_LAYERS] = { 1, 2, 4, WIDEST_DILATION, 1 };

/* This many outputs of this many vectors of cells are summed at once, in registers. */
#define OUTPUTS_AT_ONCE 4
#define VECS_AT_ONCE 2

struct layer {
	const float *weights;
	size_t n_inputs, n_outputs, taps, dilation;
	size_t in_stride, out_stride; /* from one row to the next */
	bool is_hidden;
};

INLINE void run_block(struct layer layer, size_t first, size_t count, const float *in, float *out)
{
	const float *weights = layer.weights + first;
	vec sum[OUTPUTS_AT_ONCE][VECS_AT_ONCE];

	UNROLL
	for (size_t k = 0; k < count * VECS_AT_ONCE; k++)
		sum[k / VECS_AT_ONCE][k % VECS_AT_ONCE] = splat(weights[k / VECS_AT_ONCE]);
	for (size_t i = 0; i < layer.n_inputs; i++) {
		const float *x = in + i * layer.in_stride - layer.taps / 2 * layer.dilation;

		UNROLL
		for (size_t tap = 0; tap < layer.taps; tap++, x += layer.dilation) {
			weights += layer.n_outputs;
			UNROLL
			for (size_t k = 0; k < count * VECS_AT_ONCE; k++)
				sum[k / VECS_AT_ONCE][k % VECS_AT_ONCE] +=
					load(x + k % VECS_AT_ONCE * LANES) *
					weights[k / VECS_AT_ONCE];
		}
	}
	UNROLL
	for (size_t k = 0; k < count * VECS_AT_ONCE; k++) {
		size_t at =
			(first + k / VECS_AT_ONCE) * layer.out_stride + k % VECS_AT_ONCE * LANES;
		vec y = sum[k / VECS_AT_ONCE][k % VECS_AT_ONCE] * (1 / WEIGHT_SCALE);

		store(out + at, layer.is_hidden ? vmax(y + load(in + at), splat(0)) : y);
	}
}

INLINE void run_slice(struct layer layer, const float *in, float *out)
{
	size_t count = layer.n_outputs < OUTPUTS_AT_ONCE ? layer.n_outputs : OUTPUTS_AT_ONCE;

	for (size_t c = 0; c < SLICE; c += (size_t)VECS_AT_ONCE * LANES)
		for (size_t first = 0; first < layer.n_outputs; first += count)
			run_block(layer, first, count, in + c, out + c);
}

void network_feed(struct network *self, size_t first_cell, float features[N_FEATURES][SLICE])
{
	run_slice((struct layer){ WEIGHTS, N_FEATURES, NETWORK_WIDTH, 1, 0, SLICE, ROW, false },
	          (const float *)features, (float *)self->rows[0] + WIDEST_DILATION + first_cell);
}

void network_work(struct network *self, size_t job)
{
	size_t index = job / N_SLICES, at = WIDEST_DILATION + job % N_SLICES * SLICE;

	run_slice((struct layer){ WEIGHTS + FIRST_SIZE + index * HIDDEN_SIZE, NETWORK_WIDTH,
	                          NETWORK_WIDTH, TAPS, DILATION[index], ROW, ROW, true },
	          (const float *)self->rows[index % 2] + at,
	          (float *)self->rows[1 - index % 2] + at);
}

void network_verdict(const struct network *self, struct verdict *verdict)
{
	const float *weights = WEIGHTS + FIRST_SIZE + N_HIDDEN_LAYERS * HIDDEN_SIZE;
	const float *in = (const float *)self->rows[N_HIDDEN_LAYERS % 2] + WIDEST_DILATION;

	for (size_t c = 0; c < CELLS; c += SLICE)
		run_slice((struct layer){ weights, NETWORK_WIDTH, N_OUTPUTS, 1, 0, ROW, CELLS,
		                          false },
		          in + c, (float *)verdict + c);
	for_each_cell_vec(c)
		store(verdict->height.at + c,
		      USUAL_HEIGHT_DB + DB_PER_UNIT * load(verdict->height.at + c));
}
