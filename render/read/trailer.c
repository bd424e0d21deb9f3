/* SPDX-License-Identifier: MIT */
#include "render/read/trailer.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

#define ID3V2_HEADER_BYTES 10
#define ID3V2_HAS_FOOTER 0x10
#define APE_HEADER_BYTES 32
#define APE_IS_HEADER (1u << 29)
#define MAX_LYRICS_BYTES 1000000

size_t trailer_id3v2_bytes(struct source *source, size_t offset)
{
	size_t end = offset + ID3V2_HEADER_BYTES, size = 0;

	if (!source_has(source, offset, "ID3") || source_peek(source, end) < end)
		return 0;

	const uint8_t *header = source->next + offset;

	if (header[3] < 2 || header[3] > 4 || AV_RB32(header + 6) & 0x80808080)
		return 0;
	for (size_t i = 6; i < ID3V2_HEADER_BYTES; i++)
		size = size << 7 | header[i];
	return size + (header[5] & ID3V2_HAS_FOOTER ? 2 : 1) * (size_t)ID3V2_HEADER_BYTES;
}

static size_t ape_bytes(struct source *source, size_t offset)
{
	if (source_peek(source, offset + APE_HEADER_BYTES) < offset + APE_HEADER_BYTES)
		return 0;

	const uint8_t *header = source->next + offset;

	return APE_HEADER_BYTES + (AV_RL32(header + 20) & APE_IS_HEADER ? AV_RL32(header + 12) : 0);
}

static size_t lyrics_bytes(struct source *source, size_t offset)
{
	for (size_t at = 0;
	     at < MAX_LYRICS_BYTES && source_peek(source, offset + at) == offset + at; at++)
		if (source_has(source, offset + at, "LYRICS200") ||
		    source_has(source, offset + at, "LYRICSEND"))
			return at + strlen("LYRICSEND");
	return 0;
}

size_t trailer_bytes(struct source *source, size_t offset)
{
	if (source_has(source, offset, "TAG"))
		return ID3V1_BYTES;
	if (source_has(source, offset, "APETAGEX"))
		return ape_bytes(source, offset);
	if (source_has(source, offset, "LYRICSBEGIN"))
		return lyrics_bytes(source, offset);
	return trailer_id3v2_bytes(source, offset);
}

void trailer_skip(struct source *source)
{
	while (source_skip(source, (int64_t)trailer_bytes(source, 0)) > 0)
		continue;
}
