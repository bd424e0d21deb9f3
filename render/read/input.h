/* SPDX-License-Identifier: MIT */
/*
 * An audio file to read, which fails if it turns out to be damaged.
 *
 *   source (bytes) -> parts (joined files) -> demuxer -> decoder -> converter (one rate and layout)
 */
#pragma once

#include "render/converter.h"
#include "render/read/decoder.h"
#include "render/tags.h"

struct input {
	const char *name; /* for messages; NULL when it is not open */
	int rate;
	size_t channels;
	AVChannelLayout layout;
	struct tags tags;
	int64_t stated_frames; /* the length by the header, which may be too little; 0 if unknown */
	int64_t frames_read;
	bool ended;

	struct parts parts;
	struct decoder decoder;
	struct converter converter;
	AVFrame *frame;
	bool all_decoded;
};

/*
 * The audio is resampled to `rate`, unless that is 0. The path "-" is standard input.
 * input_close() is due whether this succeeds or not.
 */
int input_open(struct input *input, const char *path, int rate, struct fault *fault);
void input_close(struct input *input);

/* Fills `samples` with interleaved frames, and with silence past the end. Returns the real ones. */
int input_read(struct input *input, float *samples, size_t frames, struct fault *fault);

/* How much of the file has been read, or -1 for a pipe. */
int input_percent(const struct input *input);
