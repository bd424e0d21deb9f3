/* SPDX-License-Identifier: MIT */
/*
 * A WAV file is a row of chunks. The stated size of its "data" chunk is only a lower bound: a
 * recorder that crashed leaves 0 or an old size, a program that writes to a pipe a placeholder,
 * and past 4 GiB the number wraps. So the audio goes on until something else is known to follow.
 */
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "render/read/framing.h"
#include "render/read/trailer.h"

#define RIFF_HEADER_BYTES 12
#define CHUNK_HEADER_BYTES 8
#define DS64_BYTES 24
#define MAX_BYTES (INT64_MAX / 4)
/* Some programs count a header's own bytes, or a pad byte, in its size. */
#define SIZE_SLACK_BYTES 16
/* A placeholder is within this of 2 or 4 GiB. */
#define PLACEHOLDER_MARGIN_BYTES (1LL << 24)

/* Whether a size in a header is one that programs put there when they write to a pipe. */
static bool is_placeholder(int64_t size)
{
	return size > PLACEHOLDER_MARGIN_BYTES && size <= UINT32_MAX + PLACEHOLDER_MARGIN_BYTES &&
	       (size + PLACEHOLDER_MARGIN_BYTES) % (1LL << 31) <= 2 * PLACEHOLDER_MARGIN_BYTES;
}

bool framing_is_short(int64_t size, int64_t promised)
{
	return promised > size + SIZE_SLACK_BYTES && !is_placeholder(promised);
}

/* The size in the chunk header that is `offset` bytes ahead, or -1 at the end. */
static int64_t chunk_size(struct framing *f, size_t offset)
{
	if (source_peek(f->source, offset + CHUNK_HEADER_BYTES) < offset + CHUNK_HEADER_BYTES)
		return -1;

	const uint8_t *size = f->source->next + offset + 4;

	return f->wav.is_big_endian ? AV_RB32(size) : AV_RL32(size);
}

static bool is_riff_header(struct source *source, size_t offset)
{
	return source_has(source, offset + CHUNK_HEADER_BYTES, "WAVE");
}

/* The length of a chunk that is `offset` bytes ahead, or 0 if those bytes may as well be audio. */
static int64_t trailing_chunk_bytes(struct framing *f, size_t offset)
{
	struct source *source = f->source;
	int64_t size = chunk_size(f, offset);
	int64_t room = f->wav.riff_end - source->position - (int64_t)offset - CHUNK_HEADER_BYTES;

	if (size < 0 || is_riff_header(source, offset))
		return 0;
	for (size_t i = offset; i < offset + 4; i++)
		if (source->next[i] < ' ' || source->next[i] > '~')
			return 0;
	if (size > room && !source_has(source, offset, "LIST") &&
	    !source_has(source, offset, "id3 "))
		return 0;
	return CHUNK_HEADER_BYTES + size;
}

static bool audio_ends_at(struct framing *f, size_t offset)
{
	return is_riff_header(f->source, offset) || trailing_chunk_bytes(f, offset) > 0 ||
	       trailer_bytes(f->source, offset) > 0;
}

/* A chunk of odd size should have a byte of padding after it, but not all programs write one. */
static size_t padding_after(struct framing *f, int64_t size)
{
	return size % 2 == 1 && source_peek(f->source, 1) == 1 && f->source->next[0] == 0;
}

/* Whether all that follows, up to another file or the end, is too little to be audio. */
static bool only_junk_follows(struct source *source)
{
	size_t ready = source_peek(source, MAX_TRAILER_BYTES);

	return ready < MAX_TRAILER_BYTES || memmem(source->next, ready, "WAVEfmt ", 8);
}

static int64_t ds64_size(const uint8_t *bytes)
{
	return AV_RL64(bytes) <= MAX_BYTES ? (int64_t)AV_RL64(bytes) : 0;
}

static int64_t next_in_header(struct framing *f)
{
	struct source *source = f->source;

	if (f->wav.riff_end == 0) {
		trailer_skip(source);
		f->wav.is_big_endian = source_has(source, 0, "RIFX");
		f->wav.riff_end = source->position + CHUNK_HEADER_BYTES + chunk_size(f, 0);
		return RIFF_HEADER_BYTES;
	}

	int64_t size = chunk_size(f, 0);

	if (size < 0) {
		f->damage = CUT_SHORT;
		return 0;
	}
	if (source_has(source, 0, "ds64") && source_peek(source, DS64_BYTES) == DS64_BYTES) {
		f->wav.riff_end += ds64_size(source->next + 8) - UINT32_MAX;
		f->wav.data_bytes = ds64_size(source->next + 16);
	}
	if (!source_has(source, 0, "data"))
		return CHUNK_HEADER_BYTES + size + size % 2;
	if (f->wav.data_bytes == 0)
		f->wav.data_bytes = size;
	f->wav.data_end = source->position + CHUNK_HEADER_BYTES + f->wav.data_bytes;
	f->wav.stage = WAV_DATA;
	return CHUNK_HEADER_BYTES + f->wav.data_bytes;
}

static int64_t next_after_data(struct framing *f)
{
	struct source *source = f->source;
	int64_t size = f->wav.data_bytes;
	bool is_counted = size > 0 && !is_placeholder(size);

	f->wav.stage = WAV_END;
	if (framing_is_short(size - (f->wav.data_end - source->position), size))
		f->damage = CUT_SHORT;
	if (!audio_ends_at(f, padding_after(f, size)) && !(is_counted && only_junk_follows(source)))
		return MAX_BYTES;
	do {
		source_skip(source, (int64_t)padding_after(f, size));
		size = source_skip(source, trailing_chunk_bytes(f, 0));
	} while (size > 0);
	f->is_whole = true;
	return 0;
}

int64_t framing_wav(struct framing *f)
{
	if (f->wav.stage == WAV_HEADER)
		return next_in_header(f);
	return f->wav.stage == WAV_DATA ? next_after_data(f) : 0;
}
