/* SPDX-License-Identifier: MIT */
/* From a file to an engine's asset, at the engine's rate. */
#include <errno.h>
#include <math.h>
#include <samplerate.h>
#include <stdlib.h>

#include "ir/ir.h"

#define MAX_RESAMPLED_FRAMES (4 * IR_MAX_FRAMES)
/* The resampler rings for fewer frames than this, at the lower of the two rates. */
#define RINGING_FRAMES 64
/* The share of the energy that may be cut from the ringing before the start. */
#define NEGLIGIBLE_ENERGY 1e-6

/*
 * A response that starts at its peak rings before its start once it is resampled, and cutting that
 * off would bend its frequency response. So it is kept, at the price of under a millisecond.
 */
static void drop_ringing(struct ir *ir, size_t most_frames)
{
	double allowed = NEGLIGIBLE_ENERGY * ir_energy(ir);
	size_t at = 0;

	for (; at < most_frames * ir->channels; at++) {
		allowed -= (double)ir->samples[at] * ir->samples[at];
		if (allowed < 0)
			break;
	}
	ir->frames -= at / ir->channels;
	memmove(ir->samples, ir->samples + at / ir->channels * ir->channels,
	        ir->frames * ir->channels * sizeof(float));
}

static size_t common_divisor(size_t a, size_t b)
{
	while (b > 0) {
		size_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* A whole number of frames at both rates, so that the start keeps its place. */
static size_t padding_for(uint32_t from, uint32_t to)
{
	size_t period = from / common_divisor(from, to);
	size_t least = RINGING_FRAMES * (from > to ? (from + to - 1) / to : 1);

	return (least + period - 1) / period * period;
}

static int resample(struct ir *ir, uint32_t rate, const char *path, struct fault *fault)
{
	double ratio = (double)rate / ir->rate;

	if (!src_is_valid_ratio(ratio) || ratio * (double)ir->frames > MAX_RESAMPLED_FRAMES)
		return fault_set(
			fault, -EFBIG,
			"%s is at %u Hz, and too long or too far off to be played at %u Hz", path,
			ir->rate, rate);

	size_t padding = padding_for(ir->rate, rate), frames = ir->frames + 2 * padding;
	size_t new_frames = (size_t)ceil(ratio * (double)frames);
	float *in = calloc(frames * ir->channels, sizeof(float));
	float *out = calloc(new_frames * ir->channels, sizeof(float));
	SRC_DATA job = { .data_in = in,
		         .data_out = out,
		         .input_frames = (long)frames,
		         .output_frames = (long)new_frames,
		         .src_ratio = ratio };

	for (size_t i = 0; in && i < ir->frames * ir->channels; i++)
		in[padding * ir->channels + i] = (float)(ir->samples[i] / ratio);

	bool done = in && out && src_simple(&job, SRC_SINC_MEDIUM_QUALITY, (int)ir->channels) == 0;

	free(in);
	free(ir->samples);
	*ir = (struct ir){ out, (size_t)job.output_frames_gen, ir->channels, rate };
	if (!done)
		return fault_cannot(fault, -ENOMEM, "resample", path);
	drop_ringing(ir, (size_t)lround(ratio * (double)padding));
	return 0;
}

struct velour_asset *ir_asset_new(enum velour_asset_id id, const char *path, float gain_db,
                                  uint32_t rate, const struct velour_layout *layout,
                                  struct fault *fault)
{
	struct ir ir = { 0 };
	float gain = powf(10, gain_db / 20);

	fault->text[0] = '\0';

	int res = path[0] ? ir_read(&ir, path, fault) : -ENOENT;

	if (res == 0 && ir.rate != rate)
		res = resample(&ir, rate, path, fault);
	for (size_t i = 0; res == 0 && i < ir.frames * ir.channels; i++)
		ir.samples[i] *= gain;

	struct velour_clip clip = { ir.samples, ir.frames, ir.channels };
	struct velour_asset *asset = velour_asset_new(id, rate, layout, res == 0 ? &clip : NULL);

	ir_free(&ir);
	return asset;
}

int ir_load_all(struct velour *engine, uint32_t rate, const struct velour_layout *layout,
                const float values[VELOUR_N_PARAMS], const struct velour_files *files,
                struct fault *fault)
{
	int res = 0;

	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++) {
		struct fault problem;
		struct velour_asset *asset = ir_asset_new(
			id, files->path[id], values[velour_asset_gain(id)], rate, layout, &problem);

		if (!asset)
			return fault_cannot(fault, -ENOMEM, "load", files->path[id]);
		velour_offer_asset(engine, asset);
		if (res == 0 && problem.text[0])
			res = fault_set(fault, -EBADMSG, "%s", problem.text);
	}
	return res;
}
