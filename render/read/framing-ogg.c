/* SPDX-License-Identifier: MIT */
/* An Ogg file is a row of numbered pages, of which the first and last are marked (RFC 3533). */
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>

#include "render/read/framing.h"
#include "render/read/trailer.h"

enum {
	FLAGS = 5,
	GRANULE = 6,
	SERIAL = 14,
	SEQUENCE = 18,
	CHECKSUM = 22,
	N_SEGMENTS = 26
};

#define HEADER_BYTES 27
#define IS_FIRST 2
#define IS_LAST 4

/* Makes the next page ready and returns its length, or 0 if it is not all there. */
static size_t page_bytes(struct source *source)
{
	if (source_peek(source, HEADER_BYTES) < HEADER_BYTES)
		return 0;

	size_t header = HEADER_BYTES + (size_t)source->next[N_SEGMENTS], size = header;

	if (source_peek(source, header) < header)
		return 0;
	for (size_t i = HEADER_BYTES; i < header; i++)
		size += source->next[i];
	return source_peek(source, size) == size ? size : 0;
}

static bool is_intact(const uint8_t *page, size_t size)
{
	static const uint8_t blank[4];
	const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE);
	uint32_t sum = av_crc(table, av_crc(table, 0, page, CHECKSUM), blank, sizeof(blank));

	return av_crc(table, sum, page + N_SEGMENTS, size - N_SEGMENTS) == AV_RB32(page + CHECKSUM);
}

/* A recording of a radio station has the headers, and then joins at any page. */
static bool follows_a_gap(const struct framing *f, const uint8_t *page)
{
	return f->ogg.has_audio && AV_RL32(page + SERIAL) == f->ogg.serial &&
	       AV_RL32(page + SEQUENCE) != f->ogg.sequence + 1;
}

static int64_t end(struct framing *f, const char *damage)
{
	f->damage = damage;
	return 0;
}

int64_t framing_ogg(struct framing *f)
{
	struct source *source = f->source;

	trailer_skip(source);
	if (!source_has(source, 0, "OggS"))
		return end(f, f->is_whole ? NULL : source->n_ready < 4 ? CUT_SHORT : AUDIO_MISSING);

	size_t size = page_bytes(source);
	const uint8_t *page = source->next;

	if (size == 0)
		return end(f, CUT_SHORT);
	if (page[FLAGS] & IS_FIRST && f->ogg.has_data)
		return end(f, f->is_whole ? NULL : AUDIO_MISSING);
	if (!is_intact(page, size) || follows_a_gap(f, page))
		return end(f, AUDIO_MISSING);
	f->is_whole = page[FLAGS] & IS_LAST;
	f->ogg.has_data |= !(page[FLAGS] & IS_FIRST);
	f->ogg.n_streams += !f->ogg.has_data;
	f->ogg.granule = (int64_t)AV_RL64(page + GRANULE);
	f->ogg.has_audio |= f->ogg.granule > 0;
	f->ogg.serial = AV_RL32(page + SERIAL);
	f->ogg.sequence = AV_RL32(page + SEQUENCE);
	return (int64_t)size;
}
