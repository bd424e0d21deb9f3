/* SPDX-License-Identifier: MIT */
/* Decodes one part of the input, and fails if any of it is lost. */
#pragma once

#include <libavcodec/avcodec.h>

#include "render/read/demuxer.h"

struct decoder {
	struct demuxer demuxer;
	AVCodecContext *codec;
	AVPacket *packet;
	int packet_bytes, largest_earlier_bytes; /* of the last packet, and of those before */
	int64_t n_frames;                        /* sample frames so far */
};

/* decoder_close() is due whether this succeeds or not. */
int decoder_open(struct decoder *decoder, struct parts *parts, struct fault *fault);
void decoder_close(struct decoder *decoder);

/* Returns 1 with some audio in `frame`, 0 at the end of the part, or a negative errno. */
int decoder_read(struct decoder *decoder, struct parts *parts, AVFrame *frame, struct fault *fault);
