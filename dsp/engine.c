/* SPDX-License-Identifier: MIT */
/* Input gain and the master switch. */
#include "dsp/engine.h"

#include <math.h>
#include <stdlib.h>

struct velour {
	uint32_t channels;
	float gain;
};

struct velour *velour_new(uint32_t rate, uint32_t channels)
{
	struct velour *v = calloc(1, sizeof(*v));

	(void)rate;
	if (v)
		*v = (struct velour){ .channels = channels, .gain = 1 };
	return v;
}

void velour_free(struct velour *v)
{
	free(v);
}

void velour_set(struct velour *v, const float values[VELOUR_N_PARAMS])
{
	float db = velour_param_clamp(VELOUR_INPUT_GAIN, values[VELOUR_INPUT_GAIN]);

	v->gain = velour_param_clamp(VELOUR_ENABLED, values[VELOUR_ENABLED]) > 0 ? powf(10, db / 20)
	                                                                         : 1;
}

void velour_reset(struct velour *v)
{
	(void)v;
}

void velour_process(struct velour *v, const struct velour_io *io, size_t frames)
{
	for (uint32_t c = 0; c < v->channels; c++)
		for (size_t i = 0; i < frames; i++)
			io->out[c][i] = io->in[c][i] * (c < 2 ? v->gain : 1);
}

uint32_t velour_latency(const struct velour *v)
{
	(void)v;
	return 0;
}
