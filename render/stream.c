/* SPDX-License-Identifier: MIT */
#include "render/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/engine.h"
#include "ir/ir.h"
#include "render/channels.h"

#define BLOCK_FRAMES 512
/* Far more than the largest room needs; only a guard against a tail that never ends. */
#define MAX_TAIL_SECONDS 60

static int open_inputs(struct stream *s, const struct options *options, struct fault *fault)
{
	int res = input_open(&s->input, options->input, 0, fault);
	int rate = s->input.rate;

	if (res < 0)
		return res;
	if (rate < VELOUR_MIN_RATE || rate > VELOUR_MAX_RATE)
		return fault_set(fault, -ENOTSUP,
		                 "%s is at %d Hz, and Velour works from %d to %d Hz", s->input.name,
		                 rate, VELOUR_MIN_RATE, VELOUR_MAX_RATE);
	return options->sidechain ? input_open(&s->sidechain, options->sidechain, rate, fault) : 0;
}

int stream_open(struct stream *s, const struct options *options, struct fault *fault)
{
	*s = (struct stream){ .wants_tail = options->tail };

	int res = open_inputs(s, options, fault);
	uint32_t rate = (uint32_t)s->input.rate;

	if (res < 0)
		return res;
	s->layout = channels_roles(&s->input.layout);
	s->engine = velour_new(rate, &s->layout);
	if (!s->engine)
		return fault_cannot(fault, -ENOMEM, "process", options->input);
	velour_set(s->engine, options->values);
	res = ir_load_all(s->engine, rate, &s->layout, options->values, &options->files, fault);
	if (res < 0)
		return res;
	s->latency = velour_latency(s->engine);

	s->frames = calloc((s->latency + BLOCK_FRAMES) * s->input.channels, sizeof(float));
	if (options->sidechain)
		s->side_frames = calloc(BLOCK_FRAMES * s->sidechain.channels, sizeof(float));
	if (options->plot)
		res = analysis_init(&s->analysis, rate, BLOCK_FRAMES);
	if (!s->frames || (options->sidechain && !s->side_frames) || res < 0)
		return fault_cannot(fault, -ENOMEM, "process", options->input);
	return 0;
}

void stream_close(struct stream *s)
{
	output_close(&s->output);
	input_close(&s->input);
	input_close(&s->sidechain);
	analysis_free(&s->analysis);
	velour_free(s->engine);
	free(s->frames);
	free(s->side_frames);
}

/*
 * Reads a block into `frames`, and its first `count` channels into `planes`. Mono fills them all.
 */
static int read_planes(struct input *input, float *frames, float (*planes)[BLOCK_FRAMES],
                       size_t count, struct fault *fault)
{
	size_t channels = input->channels;
	int res = input_read(input, frames, BLOCK_FRAMES, fault);

	for (size_t c = 0; c < count; c++)
		for (size_t i = 0; i < BLOCK_FRAMES; i++)
			planes[c][i] = frames[i * channels + (channels > 1 ? c : 0)];
	return res;
}

/* The part of the present block's output that belongs in the file: `*first` up to the result. */
static size_t keep(const struct stream *s, bool ringing, size_t *first)
{
	int64_t start = s->position - (int64_t)s->latency;
	int64_t left = s->input.frames_read - start;

	*first = start >= 0 ? 0 : -start < BLOCK_FRAMES ? (size_t)-start : BLOCK_FRAMES;
	return ringing || left > BLOCK_FRAMES ? BLOCK_FRAMES : left > 0 ? (size_t)left : 0;
}

/* Puts the processed channels in the place of the input's, and passes the frames on. */
static int deliver(struct stream *s, float (*planes)[BLOCK_FRAMES], size_t first, size_t end,
                   struct fault *fault)
{
	size_t channels = s->input.channels;
	float *frames = s->frames + first * channels;

	if (s->analysis.before)
		spectrum_add(s->analysis.before, frames, channels, end - first);
	for (size_t c = 0; c < s->layout.channels; c++)
		for (size_t i = first; i < end; i++)
			s->frames[i * channels + c] = planes[c][i];
	if (s->analysis.after) {
		spectrum_add(s->analysis.after, frames, channels, end - first);
		analysis_add_cut(&s->analysis, s->engine, end - first);
	}
	return s->output.name ? output_write(&s->output, frames, end - first, fault) : 0;
}

static bool is_ringing(const struct stream *s)
{
	int64_t max_frames = (int64_t)MAX_TAIL_SECONDS * s->input.rate;

	return s->wants_tail && !velour_idle(s->engine) &&
	       s->position < s->input.frames_read + max_frames;
}

int stream_step(struct stream *s, struct fault *fault)
{
	size_t channels = s->input.channels;
	float planes[VELOUR_MAX_CHANNELS][BLOCK_FRAMES], side[2][BLOCK_FRAMES];
	struct velour_io io = { 0 };
	int res = read_planes(&s->input, s->frames + s->latency * channels, planes,
	                      s->layout.channels, fault);

	for (size_t c = 0; c < s->layout.channels; c++)
		io.in[c] = io.out[c] = planes[c];
	if (res >= 0 && s->sidechain.name) {
		res = read_planes(&s->sidechain, s->side_frames, side, 2, fault);
		io.side[0] = side[0];
		io.side[1] = side[1];
	}
	if (res < 0)
		return res;
	velour_process(s->engine, &io, BLOCK_FRAMES);

	bool ringing = is_ringing(s);
	size_t first, end = keep(s, ringing, &first);

	if (first < end && (res = deliver(s, planes, first, end, fault)) < 0)
		return res;
	memmove(s->frames, s->frames + BLOCK_FRAMES * channels,
	        s->latency * channels * sizeof(float));
	s->position += BLOCK_FRAMES;
	return !s->input.ended || ringing ||
	       s->position < s->input.frames_read + (int64_t)s->latency;
}
