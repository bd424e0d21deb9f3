/* SPDX-License-Identifier: MIT */
#include "render/read/decoder.h"

#include <errno.h>

#include "base/array.h"

/* FFmpeg 5.1 takes the samples of a big-endian WAV file for little-endian, which is loud noise. */
static enum AVCodecID true_codec(enum AVCodecID id, const struct parts *parts)
{
	static const enum AVCodecID swapped[][2] = {
		{ AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S16BE },
		{ AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S24BE },
		{ AV_CODEC_ID_PCM_S32LE, AV_CODEC_ID_PCM_S32BE },
		{ AV_CODEC_ID_PCM_F32LE, AV_CODEC_ID_PCM_F32BE },
		{ AV_CODEC_ID_PCM_F64LE, AV_CODEC_ID_PCM_F64BE },
	};

	if (parts->frame != framing_wav || !parts->framing.wav.is_big_endian)
		return id;
	for (size_t i = 0; i < N_ITEMS(swapped); i++)
		if (swapped[i][0] == id)
			return swapped[i][1];
	return id;
}

static int open_codec(struct decoder *decoder, const AVStream *audio, enum AVCodecID id)
{
	const AVCodec *codec = avcodec_find_decoder(id);

	if (!codec)
		return AVERROR_DECODER_NOT_FOUND;
	decoder->packet = av_packet_alloc();
	decoder->codec = avcodec_alloc_context3(codec);
	if (!decoder->packet || !decoder->codec)
		return -ENOMEM;

	int res = avcodec_parameters_to_context(decoder->codec, audio->codecpar);

	decoder->codec->codec_id = id;
	decoder->codec->pkt_timebase = audio->time_base;
	/* Some MP3 encoders write wrong checksums over sound audio. */
	decoder->codec->err_recognition =
		id == AV_CODEC_ID_MP3 ? 0 : AV_EF_CRCCHECK | AV_EF_EXPLODE;
	if (res < 0)
		return res;
	return avcodec_open2(decoder->codec, codec, NULL);
}

int decoder_open(struct decoder *decoder, struct parts *parts, struct fault *fault)
{
	*decoder = (struct decoder){ 0 };

	int res = demuxer_open(&decoder->demuxer, parts, false, fault);

	if (res < 0)
		return res;

	const AVStream *audio = decoder->demuxer.audio;

	res = open_codec(decoder, audio, true_codec(audio->codecpar->codec_id, parts));
	if (res < 0)
		return fault_set(fault, -ENOTSUP, "cannot decode the %s audio of %s: %s",
		                 avcodec_get_name(audio->codecpar->codec_id), parts->source.name,
		                 av_err2str(res));
	return 0;
}

void decoder_close(struct decoder *decoder)
{
	demuxer_close(&decoder->demuxer);
	avcodec_free_context(&decoder->codec);
	av_packet_free(&decoder->packet);
}

/* A recording of a broadcast begins in the middle of a frame. */
static bool is_tuning_in(const struct decoder *decoder, const struct parts *parts)
{
	return decoder->n_frames == 0 && parts->format->flags & AVFMT_TS_DISCONT && !parts->frame;
}

/* The last packet of a FLAC file takes in any padding, on which the decoder then fails. */
static bool is_at_trailer(const struct decoder *decoder)
{
	return decoder->n_frames > 0 && decoder->n_frames == decoder->demuxer.promised_frames &&
	       decoder->packet_bytes <= decoder->largest_earlier_bytes + MAX_TRAILER_BYTES;
}

/* The last page of an Ogg Vorbis file has its length. FFmpeg misapplies it to short files. */
static bool ends_at_granule(const struct decoder *decoder, const struct parts *parts)
{
	return decoder->codec->codec_id == AV_CODEC_ID_VORBIS && parts->frame == framing_ogg &&
	       parts->framing.is_whole && parts->framing.ogg.n_streams == 1;
}

static void trim_to_granule(const struct decoder *decoder, const struct parts *parts,
                            AVFrame *frame)
{
	int64_t granule = parts->framing.ogg.granule;

	if (granule >= decoder->n_frames && granule < decoder->n_frames + frame->nb_samples)
		frame->nb_samples = (int)(granule - decoder->n_frames);
}

/* Sends the packet that was just read, or the end. */
static int send_packet(struct decoder *decoder, const struct parts *parts, bool at_end)
{
	AVPacket *packet = decoder->packet;

	if (at_end)
		return avcodec_send_packet(decoder->codec, NULL);
	decoder->largest_earlier_bytes =
		FFMAX(decoder->largest_earlier_bytes, decoder->packet_bytes);
	decoder->packet_bytes = packet->size;
	if (ends_at_granule(decoder, parts))
		av_packet_shrink_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, 0);

	int res = avcodec_send_packet(decoder->codec, packet);

	av_packet_unref(packet);
	return res;
}

int decoder_read(struct decoder *decoder, struct parts *parts, AVFrame *frame, struct fault *fault)
{
	const struct source *source = &parts->source;
	int res;

	while ((res = avcodec_receive_frame(decoder->codec, frame)) < 0 && res != AVERROR_EOF) {
		if (res == -EAGAIN) {
			res = demuxer_read(&decoder->demuxer, parts, decoder->packet, fault);
			if (res < 0)
				return res;
			res = send_packet(decoder, parts, res == 0);
		}
		if (res < 0 && !is_tuning_in(decoder, parts) && !is_at_trailer(decoder))
			break;
	}
	if (res == AVERROR_EOF && decoder->n_frames < decoder->demuxer.promised_frames)
		return source_damaged(source, AUDIO_MISSING, fault);
	if (res == AVERROR_EOF)
		return 0;
	if (res < 0 || frame->decode_error_flags)
		return source_damaged(source, "part of its audio cannot be decoded", fault);
	if (ends_at_granule(decoder, parts))
		trim_to_granule(decoder, parts, frame);
	decoder->n_frames += frame->nb_samples;
	return 1;
}
