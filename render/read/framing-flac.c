/* SPDX-License-Identifier: MIT */
/* A FLAC frame doesn't state its size, so the file ends where another begins, or a tag. */
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/array.h"
#include "render/read/framing.h"
#include "render/read/trailer.h"

#define BLOCK_HEADER_BYTES 4
#define IS_LAST_BLOCK 0x80
#define WINDOW_BYTES ((size_t)1 << 15)
#define MARK(text)                                                                                 \
	{                                                                                          \
		text, sizeof(text) - 1                                                             \
	}

/* "fLaC" and the header of STREAMINFO, as one block of several or the only one; then tags. */
static const struct {
	const char *bytes;
	size_t count;
} marks[] = {
	MARK("fLaC\0\0\0\x22"), MARK("fLaC\x80\0\0\x22"), MARK("APETAGEX"),
	MARK("ID3\3\0\0\0"),    MARK("ID3\4\0\0\0"),
};

int64_t framing_flac(struct framing *f)
{
	struct source *source = f->source;
	size_t tag = f->flac.has_begun ? 0 : trailer_id3v2_bytes(source, 0);

	if (tag > 0)
		return (int64_t)tag;
	if (f->is_whole)
		return 0;

	/* Metadata may hold anything, even whole tags, but its blocks state their sizes. */
	if (!f->flac.has_begun) {
		f->flac.has_begun = true;
		return (int64_t)strlen("fLaC");
	}
	if (!f->flac.has_metadata &&
	    source_peek(source, BLOCK_HEADER_BYTES) == BLOCK_HEADER_BYTES) {
		f->flac.has_metadata = source->next[0] & IS_LAST_BLOCK;
		return BLOCK_HEADER_BYTES + AV_RB24(source->next + 1);
	}

	size_t end = source_peek(source, WINDOW_BYTES + 2 * ID3V1_BYTES);

	for (size_t i = 0; i < N_ITEMS(marks) && end > 0; i++) {
		const uint8_t *mark = memmem(source->next, end, marks[i].bytes, marks[i].count);

		end = mark ? (size_t)(mark - source->next) : end;
	}
	if (end == WINDOW_BYTES + 2 * ID3V1_BYTES)
		return WINDOW_BYTES;
	/* The decoder holds the audio to the length in STREAMINFO. */
	f->is_whole = true;
	if (end >= ID3V1_BYTES && source_has(source, end - ID3V1_BYTES, "TAG"))
		end -= ID3V1_BYTES;
	return (int64_t)end;
}
