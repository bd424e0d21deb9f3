/* SPDX-License-Identifier: MIT */
/* The ID3, APE and Lyrics3 tags that stand around the audio, and so between joined files. */
#pragma once

#include "render/read/source.h"

#define ID3V1_BYTES ((size_t)128)

/* The length of the ID3v2 tag that is `offset` bytes ahead, or 0. */
size_t trailer_id3v2_bytes(struct source *source, size_t offset);

/* The length of the tag of any kind that is `offset` bytes ahead, or 0. */
size_t trailer_bytes(struct source *source, size_t offset);

void trailer_skip(struct source *source);
