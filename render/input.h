/* SPDX-License-Identifier: MIT */
/* An audio file to read, which fails if it turns out to be damaged. */
#pragma once

#include <sndfile.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/fault.h"

struct input {
	const char *path;
	int fd;
	off_t size;    /* in bytes; 0 for a pipe */
	SNDFILE *file; /* NULL when it is not open */
	SF_INFO info;
	sf_count_t frames_read;
	bool ended;
};

int input_open(struct input *input, const char *path, struct fault *fault);
void input_close(struct input *input);

/* Fills `samples` with interleaved frames, and with silence past the end. Returns the real ones. */
int input_read(struct input *input, float *samples, size_t frames, struct fault *fault);

/* What the file says of its length, or 0 if it doesn't. */
sf_count_t input_length(const struct input *input);
