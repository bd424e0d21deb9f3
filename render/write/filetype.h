/* SPDX-License-Identifier: MIT */
/* The types of file that can be written, and what each can hold. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/fault.h"

#define OUTPUT_SUFFIXES ".wav, .flac, .aiff, .caf, .ogg, .opus or .mp3"

enum sample_format {
	SAMPLES_24,
	SAMPLES_16,
	SAMPLES_FLOAT,
	N_SAMPLE_FORMATS
};

struct filetype {
	const char *suffix;
	const char *muxer;
	/* FFmpeg's names, or NULL for a format that the type lacks. A lossy type has only one. */
	const char *encoders[N_SAMPLE_FORMATS];
	const char *options; /* of the muxer and the encoder, as KEY=VALUE:... */
	bool is_lossy;
	bool has_cover;
	bool has_ogg_layouts; /* one fixed layout for each number of channels */
	int max_channels;
	int64_t max_bytes; /* of audio; 0 for no limit */
	int max_rate;      /* 0 for no limit */
	const int *rates;  /* rising, and ended by 0; NULL for any */
};

struct file_format {
	const struct filetype *type;
	enum sample_format samples;
};

/* By a file's name, or "-", and the value of --format, which may be NULL. */
int filetype_choose(const char *path, const char *samples, struct file_format *format,
                    struct fault *fault);

/* The rate itself if the type has it, or else the next above it, or else the highest. */
int filetype_rate(const struct filetype *type, int rate);
