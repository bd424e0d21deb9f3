/* SPDX-License-Identifier: MIT */
#include "render/write/encoder.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/intreadwrite.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "render/channels.h"

#define IO_BYTES (1 << 16)
#define PCM_PACKET_FRAMES 4096
/* LAME aborts on samples that are far beyond full scale. */
#define MAX_LOSSY_SAMPLE 16.0f

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t written_byte;
#else
typedef uint8_t written_byte;
#endif

static int write_bytes(void *opaque, written_byte *bytes, int count)
{
	const struct encoder *e = opaque;

	for (ssize_t done = 0, written; done < count; done += written)
		if ((written = write(e->fd, bytes + done, (size_t)(count - done))) < 0)
			return -errno;
	return count;
}

static int64_t seek(void *opaque, int64_t position, int whence)
{
	const struct encoder *e = opaque;
	int64_t res = lseek(e->fd, position, whence);

	return res < 0 ? -errno : res;
}

static void choose_layout(AVChannelLayout *layout, const struct filetype *type,
                          const struct input *like)
{
	if (like->channels <= 2 || type->has_ogg_layouts)
		*layout = channels_usual(like->channels);
	else if (like->layout.order == AV_CHANNEL_ORDER_NATIVE)
		*layout = like->layout;
	else
		*layout = (AVChannelLayout){ .nb_channels = (int)like->channels };
}

static enum AVSampleFormat choose_samples(const struct encoder *e, const AVCodec *codec)
{
	if (e->integer_bits)
		return e->integer_bits == 16 ? AV_SAMPLE_FMT_S16 : AV_SAMPLE_FMT_S32;
	return e->is_lossy && codec->id != AV_CODEC_ID_OPUS ? AV_SAMPLE_FMT_FLTP
	                                                    : AV_SAMPLE_FMT_FLT;
}

static int open_codec(struct encoder *e, struct file_format format, const struct input *like,
                      AVDictionary **options)
{
	const AVCodec *codec = avcodec_find_encoder_by_name(format.type->encoders[format.samples]);

	if (!codec)
		return AVERROR_ENCODER_NOT_FOUND;
	e->codec = avcodec_alloc_context3(codec);
	if (!e->codec)
		return -ENOMEM;
	e->codec->sample_rate = filetype_rate(format.type, like->rate);
	e->codec->time_base = av_make_q(1, e->codec->sample_rate);
	e->codec->sample_fmt = choose_samples(e, codec);
	e->codec->bits_per_raw_sample = e->integer_bits;
	e->codec->flags = AV_CODEC_FLAG_BITEXACT;
	/* Left to itself, FFmpeg mixes up five or seven channels, and refuses more than eight. */
	if (codec->id == AV_CODEC_ID_OPUS && like->channels > 2)
		av_dict_set_int(options, "mapping_family",
		                like->channels <= MAX_USUAL_CHANNELS ? 1 : 255, 0);

	choose_layout(&e->codec->ch_layout, format.type, like);
	return avcodec_open2(e->codec, codec, options);
}

static int open_muxer(struct encoder *e, const struct filetype *type)
{
	/* The header is completed at the end, unless this is a pipe or other bytes come first. */
	bool can_seek = lseek(e->fd, 0, SEEK_CUR) == 0 && !(fcntl(e->fd, F_GETFL) & O_APPEND);
	int res = avformat_alloc_output_context2(&e->muxer, NULL, type->muxer, NULL);
	uint8_t *buffer = res < 0 ? NULL : av_malloc(IO_BYTES);

	if (!buffer)
		return res < 0 ? res : -ENOMEM;
	e->muxer->pb = avio_alloc_context(buffer, IO_BYTES, 1, e, NULL, write_bytes,
	                                  can_seek ? seek : NULL);
	if (!e->muxer->pb) {
		av_free(buffer);
		return -ENOMEM;
	}
	/* The same render gives the same bytes; but Ogg files need random serials to be joined. */
	if (strcmp(type->muxer, "ogg") != 0)
		e->muxer->flags |= AVFMT_FLAG_BITEXACT;
	e->muxer->flush_packets = 0;
	return 0;
}

static int write_header(struct encoder *e, const struct filetype *type, const struct tags *tags,
                        AVDictionary **options)
{
	AVStream *audio = avformat_new_stream(e->muxer, NULL);
	bool has_cover = type->has_cover && tags->cover;
	int res;

	if (!audio)
		return -ENOMEM;
	audio->time_base = e->codec->time_base;
	if (!e->muxer->pb->seekable)
		av_dict_set(options, "rf64", NULL, 0);
	if ((res = avcodec_parameters_from_context(audio->codecpar, e->codec)) < 0 ||
	    (res = av_dict_copy(&e->muxer->metadata, tags->text, 0)) < 0 ||
	    (has_cover && (res = tags_add_cover(tags, e->muxer)) < 0) ||
	    (res = avformat_write_header(e->muxer, options)) < 0)
		return res;
	return has_cover ? tags_write_cover(tags, e->muxer) : 0;
}

static int start_converter(struct encoder *e)
{
	e->packet = av_packet_alloc();
	e->frame = av_frame_alloc();
	if (!e->packet || !e->frame)
		return -ENOMEM;
	e->frame->format = e->codec->sample_fmt;
	e->frame->nb_samples = e->codec->frame_size ?: PCM_PACKET_FRAMES;

	int res = av_channel_layout_copy(&e->frame->ch_layout, &e->codec->ch_layout);

	if (res < 0 || (res = av_frame_get_buffer(e->frame, 0)) < 0)
		return res;
	return converter_init(&e->converter, e->codec->sample_rate, &e->codec->ch_layout,
	                      e->codec->sample_fmt);
}

int encoder_open(struct encoder *e, int fd, struct file_format format, const struct input *like)
{
	static const int bits[N_SAMPLE_FORMATS] = { [SAMPLES_24] = 24, [SAMPLES_16] = 16 };
	const struct filetype *type = format.type;
	AVDictionary *options = NULL;

	*e = (struct encoder){
		.fd = fd,
		.integer_bits = type->is_lossy ? 0 : bits[format.samples],
		.is_lossy = type->is_lossy,
	};

	int res = av_dict_parse_string(&options, type->options, "=", ":", 0);

	if (res >= 0)
		res = open_codec(e, format, like, &options);
	if (res >= 0)
		res = open_muxer(e, type);
	if (res >= 0)
		res = write_header(e, type, &like->tags, &options);
	av_dict_free(&options);
	if (res < 0)
		return res;
	return start_converter(e);
}

void encoder_close(struct encoder *e)
{
	if (e->muxer && e->muxer->pb) {
		av_free(e->muxer->pb->buffer);
		avio_context_free(&e->muxer->pb);
	}
	avformat_free_context(e->muxer);
	avcodec_free_context(&e->codec);
	av_frame_free(&e->frame);
	av_packet_free(&e->packet);
	converter_free(&e->converter);
}

/* The padding may span two MP3 frames, and FFmpeg 5.1 then states only that of the last. */
static void state_mp3_padding(struct encoder *e)
{
	e->n_encoded += e->codec->frame_size;

	int64_t padding = e->n_encoded - e->codec->initial_padding - e->n_frames;
	uint8_t *skip = av_packet_get_side_data(e->packet, AV_PKT_DATA_SKIP_SAMPLES, NULL);

	if (skip && padding > 0)
		AV_WL32(skip + 4, (uint32_t)padding);
}

/* A NULL frame drains the encoder. */
static int encode(struct encoder *e, const AVFrame *frame)
{
	int res = avcodec_send_frame(e->codec, frame);

	while (res >= 0 && (res = avcodec_receive_packet(e->codec, e->packet)) >= 0) {
		if (e->codec->codec_id == AV_CODEC_ID_MP3)
			state_mp3_padding(e);
		av_packet_rescale_ts(e->packet, e->codec->time_base,
		                     e->muxer->streams[0]->time_base);
		res = av_write_frame(e->muxer, e->packet);
		av_packet_unref(e->packet);
	}
	return res == -EAGAIN || res == AVERROR_EOF ? 0 : res;
}

/* Encodes a frame at a time, for as long as `least` sample frames are queued. */
static int encode_queue(struct encoder *e, int least)
{
	AVAudioFifo *queue = e->converter.queue;
	AVFrame *frame = e->frame;
	int res = 0;

	while (res >= 0 && av_audio_fifo_size(queue) >= least &&
	       (res = av_frame_make_writable(frame)) >= 0) {
		frame->nb_samples =
			av_audio_fifo_read(queue, (void **)frame->extended_data, frame->nb_samples);
		frame->pts = e->n_frames;
		e->n_frames += frame->nb_samples;
		res = encode(e, frame);
	}
	return res;
}

static float clamp(float sample, float low, float high)
{
	return isnan(sample) ? 0 : sample < low ? low : sample > high ? high : sample;
}

/* To the top bits of 32. libswresample would cut 24 bits off rather than round them. */
static void quantise(struct encoder *e, uint8_t *samples, size_t count)
{
	float scale = (float)(1 << (e->integer_bits - 1));
	int32_t step = 1 << (32 - e->integer_bits);
	size_t n_clipped = 0;

	for (uint8_t *at = samples; at < samples + count * sizeof(float); at += sizeof(float)) {
		float sample;

		memcpy(&sample, at, sizeof(sample));
		sample *= scale;
		n_clipped += fabsf(sample) > scale + 0.5f;

		int32_t rounded = (int32_t)lrintf(clamp(sample, -scale, scale - 1)) * step;

		memcpy(at, &rounded, sizeof(rounded));
	}
	e->n_clipped += n_clipped;
}

int encoder_write(struct encoder *e, AVFrame *floats)
{
	size_t count = (size_t)floats->nb_samples * (size_t)floats->ch_layout.nb_channels;
	float *samples = (float *)floats->data[0];

	if (e->integer_bits) {
		quantise(e, floats->data[0], count);
		floats->format = AV_SAMPLE_FMT_S32;
	}
	for (size_t i = 0; e->is_lossy && i < count; i++)
		samples[i] = clamp(samples[i], -MAX_LOSSY_SAMPLE, MAX_LOSSY_SAMPLE);

	int res = converter_put(&e->converter, floats);

	if (res < 0)
		return res;
	return encode_queue(e, e->frame->nb_samples);
}

int encoder_finish(struct encoder *e)
{
	int res;

	if ((res = converter_flush(&e->converter)) < 0 || (res = encode_queue(e, 1)) < 0 ||
	    (res = encode(e, NULL)) < 0)
		return res;
	return av_write_trailer(e->muxer);
}
