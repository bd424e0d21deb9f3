/* SPDX-License-Identifier: MIT */
/* FFmpeg's demuxer, over one part of the input. */
#pragma once

#include "render/read/parts.h"

struct demuxer {
	AVIOContext *io;
	AVFormatContext *context; /* NULL when it is not open */
	AVStream *audio;
	int64_t promised_frames; /* by the header; 0 if it doesn't say exactly */
	struct fault complaint;  /* the first error that was logged after the header, or "" */
};

/* `raw` is as for parts_new_io(). demuxer_close() is due whether this succeeds or not. */
int demuxer_open(struct demuxer *demuxer, struct parts *parts, bool raw, struct fault *fault);
void demuxer_close(struct demuxer *demuxer);

/* Returns 1 with a packet of audio, 0 at the end, or a negative errno if the part is damaged. */
int demuxer_read(struct demuxer *demuxer, struct parts *parts, AVPacket *packet,
                 struct fault *fault);

/* Keeps FFmpeg's log off standard error, and lets each demuxer see its own complaints. */
void demuxer_take_log(void);
