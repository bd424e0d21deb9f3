/* SPDX-License-Identifier: MIT */
/* A queue of audio that takes any rate, layout and sample format, and gives out one. */
#pragma once

#include <libavutil/audio_fifo.h>
#include <libavutil/frame.h>
#include <libswresample/swresample.h>

/* As many as libswresample takes. */
#define MAX_CHANNELS 64

struct converter {
	AVAudioFifo *queue; /* read it with av_audio_fifo_read() */
	SwrContext *resampler;
	AVFrame *from, *to; /* only their rate, layout and format count */
	uint8_t *planes[MAX_CHANNELS];
	int plane_frames;
};

/*
 * These return 0 or one of FFmpeg's errors. converter_free() is due whether converter_init()
 * succeeds or not.
 */
int converter_init(struct converter *converter, int rate, const AVChannelLayout *layout,
                   enum AVSampleFormat format);
void converter_free(struct converter *converter);

int converter_put(struct converter *converter, const AVFrame *frame);

/* Queues what the resampler holds back, for the end of the audio. */
int converter_flush(struct converter *converter);
