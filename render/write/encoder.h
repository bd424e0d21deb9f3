/* SPDX-License-Identifier: MIT */
/* Turns interleaved floats into the bytes of a file: rounding, resampling, encoding and muxing. */
#pragma once

#include <libavcodec/avcodec.h>

#include "render/read/input.h"
#include "render/write/filetype.h"

struct encoder {
	int fd;
	int integer_bits; /* 0 if the encoder takes floats */
	bool is_lossy;
	size_t n_clipped;

	struct converter converter;
	AVCodecContext *codec;
	AVFormatContext *muxer;
	AVFrame *frame;
	AVPacket *packet;
	int64_t n_frames;  /* sample frames that the codec has had */
	int64_t n_encoded; /* and that its MP3 packets hold, with delay and padding */
};

/*
 * These return 0 or one of FFmpeg's errors. The file gets the channels and tags of `like`, and its
 * rate if it can. encoder_close() is due whether encoder_open() succeeds or not.
 */
int encoder_open(struct encoder *encoder, int fd, struct file_format format,
                 const struct input *like);
void encoder_close(struct encoder *encoder);

/* Overwrites the samples of `floats`. */
int encoder_write(struct encoder *encoder, AVFrame *floats);
int encoder_finish(struct encoder *encoder);
