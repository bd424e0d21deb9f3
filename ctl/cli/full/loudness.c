/* SPDX-License-Identifier: MIT */
#include "ctl/cli/full/loudness.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "ir/ir.h"

/* BS.1770 leaves LFE out, and gives the surround pairs more weight. */
static int weight_of(const struct velour_layout *layout, uint32_t channel)
{
	uint32_t lane = layout->lane[channel];

	if (lane >= layout->main_channels)
		return EBUR128_UNUSED;
	return lane >= 2 && lane < 2 * layout->pairs ? EBUR128_LEFT_SURROUND : EBUR128_LEFT;
}

bool loudness_init(struct loudness *loudness, uint32_t rate, const struct velour_layout *layout,
                   const struct sound *sound)
{
	size_t samples = (size_t)LOUDNESS_BLOCK * layout->channels;
	struct fault ignored;

	*loudness = (struct loudness){
		.engine = velour_new(rate, layout),
		.meter = ebur128_init(layout->channels, rate, EBUR128_MODE_S),
		.channels = layout->channels,
		.planes = calloc(samples, sizeof(float)),
		.frames = calloc(samples, sizeof(float)),
	};
	if (!loudness->engine || !loudness->meter || !loudness->planes || !loudness->frames)
		return false;
	for (uint32_t c = 0; c < layout->channels; c++)
		ebur128_set_channel(loudness->meter, c, weight_of(layout, c));
	velour_set(loudness->engine, sound->values);
	return ir_load_all(loudness->engine, rate, layout, sound->values, &sound->files,
	                   &ignored) != -ENOMEM;
}

void loudness_free(struct loudness *loudness)
{
	velour_free(loudness->engine);
	if (loudness->meter)
		ebur128_destroy(&loudness->meter);
	free(loudness->planes);
	free(loudness->frames);
}

void loudness_add(struct loudness *loudness, const float *frames, uint32_t count)
{
	size_t channels = loudness->channels;
	struct velour_io io = { 0 };

	for (size_t c = 0; c < channels; c++) {
		io.in[c] = io.out[c] = loudness->planes + c * LOUDNESS_BLOCK;
		for (size_t i = 0; i < count; i++)
			io.out[c][i] = frames[i * channels + c];
	}
	velour_process(loudness->engine, &io, count);
	for (size_t c = 0; c < channels; c++)
		for (size_t i = 0; i < count; i++)
			loudness->frames[i * channels + c] = io.out[c][i];
	ebur128_add_frames_float(loudness->meter, loudness->frames, count);
}

double loudness_read(const struct loudness *loudness)
{
	double lufs = -INFINITY;

	ebur128_loudness_shortterm(loudness->meter, &lufs);
	return lufs;
}
