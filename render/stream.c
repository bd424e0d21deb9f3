/* SPDX-License-Identifier: MIT */
#include "render/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/engine.h"

#define BLOCK_FRAMES 512
/* Far more than the largest room needs; only a guard against a tail that never ends. */
#define MAX_TAIL_SECONDS 60

static int open_inputs(struct stream *s, const struct options *options, struct fault *fault)
{
	int res = input_open(&s->input, options->input, fault);
	int rate = s->input.info.samplerate;

	if (res < 0)
		return res;
	if (rate < VELOUR_MIN_RATE || rate > VELOUR_MAX_RATE)
		return fault_set(fault, -ENOTSUP,
		                 "%s is at %d Hz, and Velour works from %d to %d Hz",
		                 options->input, rate, VELOUR_MIN_RATE, VELOUR_MAX_RATE);
	if (!options->sidechain)
		return 0;
	res = input_open(&s->sidechain, options->sidechain, fault);
	if (res == 0 && s->sidechain.info.samplerate != rate)
		return fault_set(
			fault, -ENOTSUP, "%s is at %d Hz but %s at %d Hz; resample one of them",
			options->sidechain, s->sidechain.info.samplerate, options->input, rate);
	return res;
}

/* WAV's order for each number of channels. Those past the engine's limit pass unchanged. */
static struct velour_layout usual_layout(size_t channels)
{
	static const char *const usual[][8] = {
		[3] = { "FL", "FR", "FC" },
		[4] = { "FL", "FR", "RL", "RR" },
		[5] = { "FL", "FR", "FC", "RL", "RR" },
		[6] = { "FL", "FR", "FC", "LFE", "RL", "RR" },
		[7] = { "FL", "FR", "FC", "LFE", "RC", "SL", "SR" },
		[8] = { "FL", "FR", "FC", "LFE", "RL", "RR", "SL", "SR" },
	};
	enum velour_position positions[VELOUR_MAX_CHANNELS] = { VELOUR_POSITION_UNKNOWN };
	struct velour_layout layout = VELOUR_STEREO;

	for (size_t c = 0; channels > 2 && channels <= 8 && c < channels; c++)
		positions[c] = velour_position_of(usual[channels][c]);
	velour_layout_init(&layout, positions,
	                   channels < VELOUR_MAX_CHANNELS ? (uint32_t)channels
	                                                  : VELOUR_MAX_CHANNELS);
	return layout;
}

int stream_open(struct stream *s, const struct options *options, struct fault *fault)
{
	*s = (struct stream){ .wants_tail = options->tail };

	int res = open_inputs(s, options, fault);
	uint32_t rate = (uint32_t)s->input.info.samplerate;

	if (res < 0)
		return res;
	s->layout = usual_layout((size_t)s->input.info.channels);
	s->engine = velour_new(rate, &s->layout);
	if (!s->engine)
		return fault_cannot(fault, -ENOMEM, "process", options->input);
	velour_set(s->engine, options->values);
	s->latency = velour_latency(s->engine);

	s->frames =
		calloc((s->latency + BLOCK_FRAMES) * (size_t)s->input.info.channels, sizeof(float));
	if (options->sidechain)
		s->side_frames =
			calloc(BLOCK_FRAMES * (size_t)s->sidechain.info.channels, sizeof(float));
	if (options->plot)
		res = survey_init(&s->survey, rate, BLOCK_FRAMES);
	if (!s->frames || (options->sidechain && !s->side_frames) || res < 0)
		return fault_cannot(fault, -ENOMEM, "process", options->input);
	if (!options->output)
		return 0;
	return output_open(&s->output, options->output, options->format, &s->input, fault);
}

void stream_close(struct stream *s)
{
	output_close(&s->output);
	input_close(&s->input);
	input_close(&s->sidechain);
	survey_free(&s->survey);
	if (s->engine)
		velour_free(s->engine);
	free(s->frames);
	free(s->side_frames);
}

/* Reads a block into `frames`, and its first `count` channels into `planes`. Mono fills them all.
 */
static int read_planes(struct input *input, float *frames, float (*planes)[BLOCK_FRAMES],
                       size_t count, struct fault *fault)
{
	size_t channels = (size_t)input->info.channels;
	int res = input_read(input, frames, BLOCK_FRAMES, fault);

	for (size_t c = 0; c < count; c++)
		for (size_t i = 0; i < BLOCK_FRAMES; i++)
			planes[c][i] = frames[i * channels + (channels > 1 ? c : 0)];
	return res;
}

/* The part of the present block's output that belongs in the file: `*first` up to the result. */
static size_t keep(const struct stream *s, bool ringing, size_t *first)
{
	sf_count_t start = s->position - (sf_count_t)s->latency;
	sf_count_t left = s->input.frames_read - start;

	*first = start >= 0 ? 0 : -start < BLOCK_FRAMES ? (size_t)-start : BLOCK_FRAMES;
	return ringing || left > BLOCK_FRAMES ? BLOCK_FRAMES : left > 0 ? (size_t)left : 0;
}

/* Puts the processed channels in the place of the input's, and passes the frames on. */
static int deliver(struct stream *s, float (*planes)[BLOCK_FRAMES], size_t first, size_t end,
                   struct fault *fault)
{
	size_t channels = (size_t)s->input.info.channels;
	float *frames = s->frames + first * channels;

	if (s->survey.before)
		spectrum_add(s->survey.before, frames, channels, end - first);
	for (size_t c = 0; c < s->layout.channels; c++)
		for (size_t i = first; i < end; i++)
			s->frames[i * channels + c] = planes[c][i];
	if (s->survey.after) {
		spectrum_add(s->survey.after, frames, channels, end - first);
		survey_add_cut(&s->survey, s->engine, end - first);
	}
	return s->output.file ? output_write(&s->output, frames, end - first, fault) : 0;
}

static bool is_ringing(const struct stream *s)
{
	sf_count_t max_frames = (sf_count_t)MAX_TAIL_SECONDS * s->input.info.samplerate;

	return s->wants_tail && !velour_idle(s->engine) &&
	       s->position < s->input.frames_read + max_frames;
}

int stream_step(struct stream *s, struct fault *fault)
{
	size_t channels = (size_t)s->input.info.channels;
	float planes[VELOUR_MAX_CHANNELS][BLOCK_FRAMES], side[2][BLOCK_FRAMES];
	struct velour_io io = { 0 };
	int res = read_planes(&s->input, s->frames + s->latency * channels, planes,
	                      s->layout.channels, fault);

	for (size_t c = 0; c < s->layout.channels; c++)
		io.in[c] = io.out[c] = planes[c];
	if (res >= 0 && s->sidechain.file) {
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
	       s->position < s->input.frames_read + (sf_count_t)s->latency;
}
