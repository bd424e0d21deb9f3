/* SPDX-License-Identifier: MIT */
/* What the output takes over from the input beside its audio. */
#pragma once

#include <libavformat/avformat.h>

struct tags {
	AVDictionary *text;
	/* Both are NULL without a cover. */
	AVPacket *cover;
	AVCodecParameters *cover_codec;
};

/* These return 0 or one of FFmpeg's errors. `tags` starts zeroed. */
int tags_read(struct tags *tags, const AVFormatContext *from, const AVStream *audio);
void tags_free(struct tags *tags);

/* Adds the cover as a stream before the header is written, and writes it after. */
int tags_add_cover(const struct tags *tags, AVFormatContext *to);
int tags_write_cover(const struct tags *tags, AVFormatContext *to);
