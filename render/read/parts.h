/* SPDX-License-Identifier: MIT */
/* Splits the input into the files that were joined to make it, most often one, for the demuxer. */
#pragma once

#include <libavformat/avformat.h>

#include "render/read/framing.h"

struct parts {
	struct source source;
	/* These are about the present part. */
	const AVInputFormat *format;
	framing_function *frame; /* NULL if the demuxer gets the bytes as they are */
	struct framing framing;
	int64_t n_due; /* bytes that `frame` has passed, and that the demuxer has yet to read */
	bool has_ended;
	int64_t promised_bytes; /* by the header, or 0 */
	int64_t last_packet;    /* its position; the demuxer keeps this up to date */
};

/* Whether the present part is in one of these formats, which are separated by commas. */
bool parts_format_is(const struct parts *parts, const char *names);

/* Finds the first part. parts_close() is due whether this succeeds or not. */
int parts_open(struct parts *parts, const char *path, struct fault *fault);
void parts_close(struct parts *parts);

/*
 * The present part, for a demuxer to read; NULL without memory. With `raw` it is the whole source,
 * which must then be put back to its start.
 */
AVIOContext *parts_new_io(struct parts *parts, bool raw);

/* For when the demuxer has reached its end. Returns 1 if a part follows, 0 or a negative errno. */
int parts_next(struct parts *parts, struct fault *fault);
