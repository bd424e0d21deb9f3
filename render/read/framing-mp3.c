/* SPDX-License-Identifier: MIT */
/* An MP3 file is a row of frames. The first may be an index, which says how many follow. */
#include <libavutil/intreadwrite.h>

#include "render/read/framing.h"
#include "render/read/trailer.h"

#define HEADER_BYTES 4
#define MAX_JUNK_BYTES (1 << 20)
#define VBRI_OFFSET 36
#define XING_HAS_COUNT 1

/* By layer, then by the header's field (ISO/IEC 11172-3 and 13818-3). */
static const uint16_t mpeg1_kbits[3][16] = {
	{ 0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448 },
	{ 0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384 },
	{ 0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320 },
};
static const uint16_t mpeg2_kbits[2][16] = {
	{ 0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256 },
	{ 0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160 },
};
static const unsigned mpeg1_rates[4] = { 44100, 48000, 32000 };

enum version {
	MPEG_2_5,
	RESERVED,
	MPEG_2,
	MPEG_1
};

static enum version version_of(uint32_t header)
{
	return header >> 19 & 3;
}

/* The length of the frame that is `offset` bytes ahead, or 0. */
static size_t frame_bytes(struct source *source, size_t offset)
{
	if (source_peek(source, offset + HEADER_BYTES) < offset + HEADER_BYTES)
		return 0;

	uint32_t header = AV_RB32(source->next + offset);
	enum version version = version_of(header);
	unsigned layer = 4 - (header >> 17 & 3), index = header >> 12 & 15;
	unsigned rate = mpeg1_rates[header >> 10 & 3], padding = header >> 9 & 1;

	if (header >> 21 != 0x7ff || version == RESERVED || layer == 4 || rate == 0)
		return 0;
	rate /= version == MPEG_1 ? 1 : version == MPEG_2 ? 2 : 4;

	unsigned kbits =
		version == MPEG_1 ? mpeg1_kbits[layer - 1][index] : mpeg2_kbits[layer > 1][index];

	if (kbits == 0)
		return 0;
	if (layer == 1)
		return (12000 * kbits / rate + padding) * 4;
	return (layer == 3 && version != MPEG_1 ? 72000 : 144000) * kbits / rate + padding;
}

/* How many frames the next one, which is `size` long and ready, promises; -1 if it is no index. */
static int64_t promised_frames(struct source *source, size_t size)
{
	uint32_t header = AV_RB32(source->next);
	bool is_mono = (header >> 6 & 3) == 3;
	size_t side_bytes = version_of(header) == MPEG_1 ? (is_mono ? 17 : 32) : (is_mono ? 9 : 17);
	size_t xing = HEADER_BYTES + side_bytes;

	if (size >= xing + 12 &&
	    (source_has(source, xing, "Xing") || source_has(source, xing, "Info")))
		return source->next[xing + 7] & XING_HAS_COUNT ? AV_RB32(source->next + xing + 8)
		                                               : 0;
	if (size >= VBRI_OFFSET + 18 && source_has(source, VBRI_OFFSET, "VBRI"))
		return AV_RB32(source->next + VBRI_OFFSET + 14);
	return -1;
}

bool framing_find_mp3(struct source *source)
{
	for (int i = 0; i < MAX_JUNK_BYTES; i++) {
		trailer_skip(source);

		size_t size = frame_bytes(source, 0);

		if (size > 0 && frame_bytes(source, size) > 0)
			return true;
		if (source_skip(source, 1) == 0)
			break;
	}
	return false;
}

static int64_t end(struct framing *f, const char *damage)
{
	/* `n_frames` includes the index, as the count of some encoders does. */
	if (f->mp3.n_frames < f->mp3.n_promised)
		f->damage = damage;
	f->is_whole = f->mp3.n_promised > 0;
	return 0;
}

int64_t framing_mp3(struct framing *f)
{
	struct source *source = f->source;

	if (f->mp3.n_frames == 0 && source->position == 0 && trailer_id3v2_bytes(source, 0) > 0)
		return (int64_t)trailer_id3v2_bytes(source, 0);
	if (f->mp3.n_frames == 0 && !framing_find_mp3(source)) {
		f->damage = "it has no MP3 frames";
		return 0;
	}
	trailer_skip(source);

	size_t size = frame_bytes(source, 0);

	if (size == 0)
		return end(f, source->n_ready < HEADER_BYTES ? CUT_SHORT : AUDIO_MISSING);
	if (source_peek(source, size) < size) {
		/* A recording of a stream stops anywhere. */
		source_skip(source, (int64_t)size);
		return end(f, CUT_SHORT);
	}

	int64_t promised = promised_frames(source, size);

	if (promised >= 0 && f->mp3.n_frames > 0)
		return end(f, AUDIO_MISSING);
	if (promised >= 0)
		f->mp3.n_promised = promised;
	f->mp3.n_frames++;
	return (int64_t)size;
}
