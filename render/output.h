/* SPDX-License-Identifier: MIT */
/* An audio file to write, which appears under its name only when it is whole. */
#pragma once

#include <sndfile.h>
#include <stddef.h>

#include "base/file.h"
#include "render/input.h"

#define OUTPUT_SUFFIXES ".wav, .flac, .aiff, .caf, .ogg, .opus or .mp3"

struct output {
	const char *path;
	struct draft draft;
	SNDFILE *file; /* NULL when it is not open */
	SF_INFO info;
	size_t n_clipped;
};

/* Whether a file of this name can have this sample format, which may be NULL for the default. */
int output_check(const char *path, const char *format, struct fault *fault);

/* The file gets the rate, channels and tags of `like`. */
int output_open(struct output *output, const char *path, const char *format,
                const struct input *like, struct fault *fault);

/* Leaves `samples`, which are interleaved, in the file's own order and scale. */
int output_write(struct output *output, float *samples, size_t frames, struct fault *fault);

int output_commit(struct output *output, struct fault *fault);

/* Removes the file, unless it was committed. */
void output_close(struct output *output);
