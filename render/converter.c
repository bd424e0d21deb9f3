/* SPDX-License-Identifier: MIT */
#include "render/converter.h"

#include <errno.h>
#include <libavutil/opt.h>
#include <stdbool.h>

/* With the default of 32 taps, the top of the audible range droops and aliases. */
#define FILTER_TAPS 128

static int describe(AVFrame *frame, int rate, const AVChannelLayout *layout, int format)
{
	frame->sample_rate = rate;
	frame->format = format;
	return av_channel_layout_copy(&frame->ch_layout, layout);
}

int converter_init(struct converter *c, int rate, const AVChannelLayout *layout,
                   enum AVSampleFormat format)
{
	*c = (struct converter){
		.queue = av_audio_fifo_alloc(format, layout->nb_channels, 1),
		.from = av_frame_alloc(),
		.to = av_frame_alloc(),
	};
	return c->queue && c->from && c->to ? describe(c->to, rate, layout, format) : -ENOMEM;
}

void converter_free(struct converter *c)
{
	if (c->queue)
		av_audio_fifo_free(c->queue);
	swr_free(&c->resampler);
	av_frame_free(&c->from);
	av_frame_free(&c->to);
	av_freep(&c->planes[0]);
}

static int convert(struct converter *c, uint8_t **planes, int frames)
{
	int res = swr_get_out_samples(c->resampler, frames);

	if (res > c->plane_frames) {
		av_freep(&c->planes[0]);
		c->plane_frames = res;
		res = av_samples_alloc(c->planes, NULL, c->to->ch_layout.nb_channels, res,
		                       c->to->format, 0);
	}
	if (res <= 0)
		return res;
	res = swr_convert(c->resampler, c->planes, c->plane_frames, (const uint8_t **)planes,
	                  frames);
	if (res > 0)
		res = av_audio_fifo_write(c->queue, (void **)c->planes, res);
	return FFMIN(res, 0);
}

int converter_flush(struct converter *c)
{
	int res = c->resampler ? convert(c, NULL, 0) : 0;

	swr_free(&c->resampler);
	return res;
}

static int start_resampler(struct converter *c)
{
	AVChannelLayout *from = &c->from->ch_layout, *to = &c->to->ch_layout;
	AVChannelLayout unnamed = { .nb_channels = to->nb_channels };

	/* As many channels go straight through, whatever their names. */
	if (from->nb_channels == to->nb_channels)
		from = to = &unnamed;

	int res = swr_alloc_set_opts2(&c->resampler, to, c->to->format, c->to->sample_rate, from,
	                              c->from->format, c->from->sample_rate, 0, NULL);

	if (res < 0)
		return res;
	av_opt_set_int(c->resampler, "filter_size", FILTER_TAPS, 0);
	/* So that a downmix is no louder than its channels. */
	av_opt_set_double(c->resampler, "rematrix_maxval", 1, 0);
	return swr_init(c->resampler);
}

static bool fits(const struct converter *c, const AVFrame *frame)
{
	return c->resampler && frame->sample_rate == c->from->sample_rate &&
	       frame->format == c->from->format &&
	       av_channel_layout_compare(&frame->ch_layout, &c->from->ch_layout) == 0;
}

int converter_put(struct converter *c, const AVFrame *frame)
{
	int res;

	if (!fits(c, frame) &&
	    ((res = converter_flush(c)) < 0 ||
	     (res = describe(c->from, frame->sample_rate, &frame->ch_layout, frame->format)) < 0 ||
	     (res = start_resampler(c)) < 0))
		return res;
	return convert(c, frame->extended_data, frame->nb_samples);
}
