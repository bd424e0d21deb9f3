/* SPDX-License-Identifier: MIT */
#include "render/read/input.h"

#include <errno.h>
#include <string.h>

static int check(const struct input *input, int res, struct fault *fault)
{
	if (res >= 0)
		return 0;
	return fault_set(fault, -EIO, "cannot read %s: %s", input->name, av_err2str(res));
}

static int read_tags(struct input *input, const struct demuxer *demuxer, struct fault *fault)
{
	const AVStream *audio = demuxer->audio;

	if (audio->duration > 0 &&
	    demuxer->context->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE)
		input->stated_frames = av_rescale_q(audio->duration, audio->time_base,
		                                    av_make_q(1, audio->codecpar->sample_rate));
	return check(input, tags_read(&input->tags, demuxer->context, audio), fault);
}

/* MP3 and WAV files may have their tags at the end, which a framed demuxer never sees. */
static int read_trailing_tags(struct input *input, struct fault *fault)
{
	struct parts *parts = &input->parts;
	struct demuxer demuxer;
	int res = 0;

	if (parts->source.size == 0 || !parts_format_is(parts, "mp3,wav"))
		return 0;
	/* If the file is at fault, decoding it will say how. */
	if (demuxer_open(&demuxer, parts, true, fault) == 0)
		res = read_tags(input, &demuxer, fault);
	demuxer_close(&demuxer);
	if (res < 0)
		return res;
	return check(input, source_seek(&parts->source, 0), fault);
}

/* Returns 1 with some audio in `input->frame`, 0 after the last part, or a negative errno. */
static int decode(struct input *input, struct fault *fault)
{
	int res;

	while ((res = decoder_read(&input->decoder, &input->parts, input->frame, fault)) == 0) {
		res = parts_next(&input->parts, fault);
		if (res <= 0)
			return res;
		decoder_close(&input->decoder);
		res = decoder_open(&input->decoder, &input->parts, fault);
		if (res < 0)
			return res;
	}
	return res;
}

static int queue(struct input *input, bool has_frame, struct fault *fault)
{
	struct converter *converter = &input->converter;

	input->all_decoded = !has_frame;
	return check(input,
	             has_frame ? converter_put(converter, input->frame)
	                       : converter_flush(converter),
	             fault);
}

/* Only decoded audio tells the rate and channels for sure: the header of HE-AAC gives half. */
static int start_converter(struct input *input, int rate, struct fault *fault)
{
	int res = decode(input, fault);

	if (res < 0)
		return res;

	bool has_frame = res > 0;
	const AVCodecContext *codec = input->decoder.codec;

	input->rate = rate ?: codec->sample_rate;
	input->channels = (size_t)codec->ch_layout.nb_channels;
	if (input->channels < 1 || input->channels > MAX_CHANNELS)
		return fault_set(fault, -ENOTSUP, "%s has %zu channels, and the limit is %d",
		                 input->name, input->channels, MAX_CHANNELS);
	res = av_channel_layout_copy(&input->layout, &codec->ch_layout);
	if (res >= 0)
		res = converter_init(&input->converter, input->rate, &input->layout,
		                     AV_SAMPLE_FMT_FLT);
	return res < 0 ? check(input, res, fault) : queue(input, has_frame, fault);
}

int input_open(struct input *input, const char *path, int rate, struct fault *fault)
{
	*input = (struct input){ .frame = av_frame_alloc() };
	if (!input->frame)
		return fault_cannot(fault, -ENOMEM, "read", path);
	demuxer_take_log();

	int res = parts_open(&input->parts, path, fault);

	input->name = input->parts.source.name;
	if (res < 0 || (res = read_trailing_tags(input, fault)) < 0 ||
	    (res = decoder_open(&input->decoder, &input->parts, fault)) < 0 ||
	    (res = read_tags(input, &input->decoder.demuxer, fault)) < 0)
		return res;
	return start_converter(input, rate, fault);
}

void input_close(struct input *input)
{
	converter_free(&input->converter);
	decoder_close(&input->decoder);
	parts_close(&input->parts);
	tags_free(&input->tags);
	av_channel_layout_uninit(&input->layout);
	av_frame_free(&input->frame);
}

int input_read(struct input *input, float *samples, size_t frames, struct fault *fault)
{
	AVAudioFifo *decoded = input->converter.queue;

	while (!input->all_decoded && av_audio_fifo_size(decoded) < (int)frames) {
		int res = decode(input, fault);

		if (res < 0 || (res = queue(input, res > 0, fault)) < 0)
			return res;
	}

	size_t got = (size_t)av_audio_fifo_read(decoded, (void *[]){ samples }, (int)frames);

	input->frames_read += (int64_t)got;
	input->ended = got < frames;
	memset(samples + got * input->channels, 0,
	       (frames - got) * input->channels * sizeof(float));
	return (int)got;
}

int input_percent(const struct input *input)
{
	const struct source *source = &input->parts.source;

	if (source->size == 0)
		return -1;
	return input->ended ? 100 : (int)FFMIN(100 * source->position / source->size, 99);
}
