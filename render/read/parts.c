/* SPDX-License-Identifier: MIT */
#include "render/read/parts.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/array.h"
#include "render/read/trailer.h"

#define IO_BYTES (1 << 15)
#define MIN_PROBE_BYTES ((size_t)1 << 11)
#define MAX_PROBE_BYTES ((size_t)1 << 20)
#define SIZE_HEADER_BYTES 24
/* The index or the tags of these may follow the audio. */
#define SEEKING_FORMATS "mov,caf,asf,ape,wv,tta"
/* These have the same bytes in each file of a kind, and their demuxers ignore a second file. */
#define MARKED_FORMATS "mov,caf,asf"
#define MARK_OFFSET 4
#define MARK_BYTES 8

static const struct {
	const char *format;
	framing_function *frame;
} framings[] = {
	{ "flac", framing_flac },
	{ "mp3", framing_mp3 },
	{ "ogg", framing_ogg },
	{ "wav", framing_wav },
};

bool parts_format_is(const struct parts *parts, const char *names)
{
	return av_match_list(parts->format->name, names, ',');
}

/* FFmpeg's guess at the format of the bytes ahead, or NULL. */
static const AVInputFormat *probe(struct source *source, const char *name)
{
	size_t tag = trailer_id3v2_bytes(source, 0);

	for (size_t wanted = MIN_PROBE_BYTES;; wanted *= 2) {
		size_t size = source_peek(source, tag + wanted);
		bool is_last = size < tag + wanted || wanted == MAX_PROBE_BYTES;
		int least_score = is_last ? 0 : AVPROBE_SCORE_RETRY;
		AVProbeData data = { .filename = name, .buf_size = (int)size };

		if (size == 0 || !(data.buf = av_mallocz(size + AVPROBE_PADDING_SIZE)))
			return NULL;
		memcpy(data.buf, source->next, size);

		const AVInputFormat *format = av_probe_input_format2(&data, 1, &least_score);

		av_free(data.buf);
		if (format || is_last)
			return format;
	}
}

static void start_part(struct parts *parts, const char *name)
{
	parts->format = probe(&parts->source, name);
	parts->frame = NULL;
	for (size_t i = 0; parts->format && i < N_ITEMS(framings); i++)
		if (strcmp(parts->format->name, framings[i].format) == 0)
			parts->frame = framings[i].frame;
	parts->framing = (struct framing){ .source = &parts->source };
	parts->has_ended = false;
}

/* AIFF, AVI and Wave64 begin with their size, and their demuxers don't hold them to it. */
static int64_t promised_bytes(struct source *source)
{
	if (source_peek(source, SIZE_HEADER_BYTES) < SIZE_HEADER_BYTES)
		return 0;
	if (source_has(source, 0, "FORM"))
		return AV_RB32(source->next + 4);
	if (source_has(source, 0, "RIFF"))
		return AV_RL32(source->next + 4);
	if (source_has(source, 0, "riff") && AV_RL64(source->next + 16) < INT64_MAX / 2)
		return (int64_t)AV_RL64(source->next + 16);
	return 0;
}

int parts_open(struct parts *parts, const char *path, struct fault *fault)
{
	struct source *source = &parts->source;

	*parts = (struct parts){ 0 };

	int res = source_open(source, path, fault);

	if (res < 0)
		return res;
	start_part(parts, path);
	if (source->error)
		return fault_cannot(fault, source->error, "read", source->name);
	if (!parts->format)
		return fault_set(fault, -EBADMSG, "cannot read %s as audio: %s", source->name,
		                 source->n_ready ? "its format is unknown" : "it is empty");
	parts->promised_bytes = promised_bytes(source);
	if (source->size == 0 && parts_format_is(parts, SEEKING_FORMATS))
		return source_spool(source, fault);
	return 0;
}

void parts_close(struct parts *parts)
{
	source_close(&parts->source);
}

static int read_raw(void *opaque, uint8_t *bytes, int count)
{
	struct parts *parts = opaque;

	return (int)source_read(&parts->source, bytes, (size_t)count) ?: AVERROR_EOF;
}

static int64_t seek_raw(void *opaque, int64_t position, int whence)
{
	struct parts *parts = opaque;

	if (whence == AVSEEK_SIZE)
		return parts->source.size;
	if (whence != SEEK_SET)
		return -EINVAL;
	return source_seek(&parts->source, position) ?: position;
}

static int read_framed(void *opaque, uint8_t *bytes, int count)
{
	struct parts *parts = opaque;

	while (!parts->has_ended) {
		if (parts->n_due == 0)
			parts->n_due = parts->frame(&parts->framing);
		parts->has_ended = parts->n_due == 0;
		if (parts->has_ended)
			break;

		int got = read_raw(parts, bytes, (int)FFMIN(count, parts->n_due));

		parts->n_due = got > 0 ? parts->n_due - got : 0;
		if (got > 0)
			return got;
	}
	return AVERROR_EOF;
}

/* The MP3 demuxer trims the encoder's padding if the size is 0, but not if it is an error. */
static int64_t seek_framed(void *opaque, int64_t position, int whence)
{
	(void)opaque, (void)position;
	return whence == AVSEEK_SIZE ? 0 : -ESPIPE;
}

AVIOContext *parts_new_io(struct parts *parts, bool raw)
{
	bool is_framed = parts->frame && !raw;
	bool can_seek = !is_framed && parts->source.size > 0;
	uint8_t *buffer = av_malloc(IO_BYTES);
	AVIOContext *io =
		buffer ? avio_alloc_context(buffer, IO_BYTES, 0, parts,
	                                    is_framed ? read_framed : read_raw, NULL, NULL)
		       : NULL;

	if (!io) {
		av_free(buffer);
		return NULL;
	}
	io->seek = is_framed ? seek_framed : can_seek ? seek_raw : NULL;
	io->seekable = can_seek ? AVIO_SEEKABLE_NORMAL : 0;
	return io;
}

static int unread_rest(const struct source *source, struct fault *fault)
{
	return fault_set(fault, -ENOTSUP,
	                 "%s goes on after its audio ends; of joined files, only MP3, Ogg, WAV, "
	                 "FLAC and AAC can be read",
	                 source->name);
}

static bool has_second_mark(struct parts *parts)
{
	struct source *source = &parts->source;
	uint8_t mark[MARK_BYTES];

	return parts_format_is(parts, MARKED_FORMATS) && parts->last_packet > MARK_OFFSET &&
	       source_seek(source, MARK_OFFSET) == 0 &&
	       source_read(source, mark, sizeof(mark)) == sizeof(mark) &&
	       source_seek(source, parts->last_packet) == 0 &&
	       source_find(source, mark, sizeof(mark));
}

static int check_size(struct parts *parts, struct fault *fault)
{
	struct source *source = &parts->source;
	int64_t promised = parts->promised_bytes;

	if (promised == 0)
		return has_second_mark(parts) ? unread_rest(source, fault) : 0;
	if (source->size == 0)
		source_skip(source, INT64_MAX);

	int64_t size = source->size ?: source->position;

	if (framing_is_short(size, promised))
		return source_damaged(source, CUT_SHORT, fault);
	/* The size of an AVI file is only that of its first gigabyte. */
	if (size > promised + MAX_TRAILER_BYTES && !parts_format_is(parts, "avi"))
		return unread_rest(source, fault);
	return 0;
}

static void skip_padding(struct source *source)
{
	do
		trailer_skip(source);
	while (source_peek(source, 1) == 1 && source->next[0] == 0 && source_skip(source, 1));
}

/* Without a stated end, what looks like padding or junk between two parts may be a hole in one. */
static int find_next_part(struct parts *parts, struct fault *fault)
{
	struct source *source = &parts->source;
	bool was_whole = parts->framing.is_whole;
	int64_t end = source->position;

	skip_padding(source);

	bool is_little = source_peek(source, MAX_TRAILER_BYTES) < MAX_TRAILER_BYTES;

	start_part(parts, "");
	if (parts->frame == framing_mp3 && !framing_find_mp3(source))
		parts->frame = NULL;
	if (parts->frame && (was_whole || source->position == end))
		return 1;
	if (!parts->frame && is_little && !framing_find_mp3(source))
		return 0;
	return was_whole ? unread_rest(source, fault)
	                 : source_damaged(source, AUDIO_MISSING, fault);
}

int parts_next(struct parts *parts, struct fault *fault)
{
	struct source *source = &parts->source;

	if (parts->framing.damage)
		return source_damaged(source, parts->framing.damage, fault);
	if (parts->frame && !parts->has_ended)
		return source_damaged(source, AUDIO_MISSING, fault);

	int res = parts->frame ? find_next_part(parts, fault) : check_size(parts, fault);

	return source->error ? fault_cannot(fault, source->error, "read", source->name) : res;
}
