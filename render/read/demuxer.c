/* SPDX-License-Identifier: MIT */
#include "render/read/demuxer.h"

#include <errno.h>
#include <string.h>

/* These state the exact length of their audio. */
#define COUNTED_FORMATS "flac,wv,ape,tta,au"
#define WAV_PACKET_BYTES 32768

/* The Matroska and MP4 demuxers skip what is broken, and say so only in the log. */
static void on_log(void *object, int level, const char *format, va_list arguments)
{
	if (level > AV_LOG_ERROR || !object || *(const AVClass **)object != avformat_get_class())
		return;

	struct demuxer *demuxer = ((AVFormatContext *)object)->opaque;
	char text[FAULT_MAX_BYTES];

	if (!demuxer || demuxer->complaint.text[0])
		return;
	vsnprintf(text, sizeof(text), format, arguments);
	fault_set(&demuxer->complaint, 0, "%.*s", (int)strcspn(text, "\n"), text);
}

void demuxer_take_log(void)
{
	av_log_set_callback(on_log);
}

static int read_header(struct demuxer *demuxer, struct parts *parts, bool raw)
{
	AVDictionary *options = NULL;

	demuxer->io = parts_new_io(parts, raw);
	if (!demuxer->io || !(demuxer->context = avformat_alloc_context()))
		return -ENOMEM;
	demuxer->context->pb = demuxer->io;
	/* A playlist must not make us open other files, or the network. */
	av_dict_set(&options, "protocol_whitelist", "none", 0);
	if (parts->frame == framing_wav) {
		av_dict_set_int(&options, "ignore_length", !raw, 0);
		av_dict_set_int(&options, "max_size", WAV_PACKET_BYTES, 0);
		av_dict_set_int(&options, "max_probe_packets", 1, 0);
	}

	int res = avformat_open_input(&demuxer->context, "", parts->format, &options);

	av_dict_free(&options);
	return res;
}

static int best_audio(AVFormatContext *context)
{
	return av_find_best_stream(context, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0);
}

/* Reads ahead only if the header leaves something open, such as the size of a cover. */
static int find_audio(struct demuxer *demuxer)
{
	AVFormatContext *context = demuxer->context;
	int res = 0;

	if (context->nb_streams != 1 || best_audio(context) < 0)
		res = avformat_find_stream_info(context, NULL);
	if (res < 0 || (res = best_audio(context)) < 0)
		return res;
	demuxer->audio = context->streams[res];
	for (unsigned i = 0; i < context->nb_streams; i++)
		if (context->streams[i] != demuxer->audio)
			context->streams[i]->discard = AVDISCARD_ALL;
	return 0;
}

/* Before any reading ahead, which replaces a missing length with a guess. */
static int64_t stated_frames(const AVFormatContext *context, const struct parts *parts)
{
	for (unsigned i = 0; i < context->nb_streams; i++) {
		const AVStream *stream = context->streams[i];

		if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
			continue;
		if (parts_format_is(parts, "caf") &&
		    av_get_exact_bits_per_sample(stream->codecpar->codec_id))
			return stream->nb_frames;
		return parts_format_is(parts, COUNTED_FORMATS) ? FFMAX(stream->duration, 0) : 0;
	}
	return 0;
}

int demuxer_open(struct demuxer *demuxer, struct parts *parts, bool raw, struct fault *fault)
{
	const struct source *source = &parts->source;

	*demuxer = (struct demuxer){ 0 };

	int res = read_header(demuxer, parts, raw);

	if (res >= 0) {
		demuxer->context->opaque = demuxer;
		demuxer->promised_frames = stated_frames(demuxer->context, parts);
		res = find_audio(demuxer);
	}
	if (res >= 0)
		return 0;
	if (parts->framing.damage || source->error)
		return source_damaged(source, parts->framing.damage, fault);
	return fault_set(fault, -EBADMSG, "cannot read %s as audio: %s", source->name,
	                 res == AVERROR_STREAM_NOT_FOUND ? "it has no sound" : av_err2str(res));
}

void demuxer_close(struct demuxer *demuxer)
{
	avformat_close_input(&demuxer->context);
	if (demuxer->io)
		av_free(demuxer->io->buffer);
	avio_context_free(&demuxer->io);
}

/* With the length left to the framing, the last packet of a WAV file is short, and rightly so. */
static void accept_wav_packet(AVPacket *packet, const AVCodecParameters *codec)
{
	packet->flags &= ~AV_PKT_FLAG_CORRUPT;
	if (av_get_exact_bits_per_sample(codec->codec_id) >= 8 && codec->block_align > 0)
		av_shrink_packet(packet, packet->size - packet->size % codec->block_align);
}

static int read_audio_packet(struct demuxer *demuxer, bool is_wav, AVPacket *packet)
{
	int res;

	while ((res = av_read_frame(demuxer->context, packet)) >= 0) {
		if (is_wav)
			accept_wav_packet(packet, demuxer->audio->codecpar);
		if (packet->stream_index == demuxer->audio->index && packet->size > 0)
			break;
		av_packet_unref(packet);
	}
	return res;
}

int demuxer_read(struct demuxer *demuxer, struct parts *parts, AVPacket *packet,
                 struct fault *fault)
{
	const struct source *source = &parts->source;
	int res = read_audio_packet(demuxer, parts->frame == framing_wav, packet);
	bool at_end = demuxer->io->eof_reached;

	if (parts->framing.damage)
		return source_damaged(source, parts->framing.damage, fault);
	if (demuxer->complaint.text[0])
		return source_damaged(source, demuxer->complaint.text, fault);
	if (res == AVERROR_EOF)
		return 0;
	if (res < 0)
		return source_damaged(source, at_end ? CUT_SHORT : av_err2str(res), fault);
	if (packet->flags & AV_PKT_FLAG_CORRUPT)
		return source_damaged(source, at_end ? CUT_SHORT : AUDIO_MISSING, fault);
	parts->last_packet = packet->pos;
	return 1;
}
