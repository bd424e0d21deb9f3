/* SPDX-License-Identifier: MIT */
#include "render/write/output.h"

#include <errno.h>
#include <string.h>

/* Enough to make waking the thread cheap, and few enough to stay in the cache. */
#define BATCH_SAMPLES 32768
#define MAX_QUEUED_BATCHES 4

static int check(const struct output *output, int res, struct fault *fault)
{
	if (res >= 0)
		return 0;
	return fault_set(fault, -EIO, "cannot write %s: %s", output->name, av_err2str(res));
}

static int too_large(const struct output *output, struct fault *fault)
{
	return fault_set(fault, -EFBIG, "%s would pass AIFF's limit of 4 GB; use .wav",
	                 output->name);
}

static void free_batch(void *message)
{
	av_frame_free(message);
}

static void *encode_batches(void *opaque)
{
	struct output *output = opaque;
	AVFrame *batch;
	int res;

	while ((res = av_thread_message_queue_recv(output->queue, &batch, 0)) >= 0) {
		res = encoder_write(&output->encoder, batch);
		av_frame_free(&batch);
		if (res < 0)
			break;
	}
	output->result = res == AVERROR_EOF ? encoder_finish(&output->encoder) : res;
	av_thread_message_queue_set_err_send(output->queue, output->result);
	return NULL;
}

static int start_thread(struct output *output)
{
	int res = av_thread_message_queue_alloc(&output->queue, MAX_QUEUED_BATCHES,
	                                        sizeof(AVFrame *));

	if (res < 0)
		return res;
	av_thread_message_queue_set_free_func(output->queue, free_batch);
	res = -pthread_create(&output->thread, NULL, encode_batches, output);
	output->is_running = res == 0;
	return res;
}

/* The thread gets `reason` once the queue is empty. */
static void stop_thread(struct output *output, int reason)
{
	if (!output->is_running)
		return;
	av_thread_message_queue_set_err_recv(output->queue, reason);
	pthread_join(output->thread, NULL);
	output->is_running = false;
}

int output_open(struct output *output, int fd, const char *name, struct file_format format,
                const struct input *like, struct fault *fault)
{
	static const int64_t sample_bytes[N_SAMPLE_FORMATS] = { 3, 2, 4 };
	const struct filetype *type = format.type;
	int64_t frame_bytes = sample_bytes[format.samples] * (int64_t)like->channels;

	*output = (struct output){
		.name = name,
		.like = like,
		.frames_left = type->max_bytes ? type->max_bytes / frame_bytes : INT64_MAX,
	};
	if (like->channels > (size_t)type->max_channels)
		return fault_set(fault, -ENOTSUP, "a %s file cannot have %zu channels; use .wav",
		                 type->suffix, like->channels);
	if (like->stated_frames > output->frames_left)
		return too_large(output, fault);

	int res = encoder_open(&output->encoder, fd, format, like);

	return check(output, res < 0 ? res : start_thread(output), fault);
}

void output_close(struct output *output)
{
	stop_thread(output, AVERROR_EXIT);
	av_thread_message_queue_free(&output->queue);
	av_frame_free(&output->batch);
	encoder_close(&output->encoder);
}

static int start_batch(struct output *output)
{
	AVFrame *batch = output->batch = av_frame_alloc();

	if (!batch)
		return -ENOMEM;
	batch->format = AV_SAMPLE_FMT_FLT;
	batch->sample_rate = output->like->rate;
	batch->ch_layout.nb_channels = (int)output->like->channels;
	batch->nb_samples = BATCH_SAMPLES / batch->ch_layout.nb_channels;

	int res = av_frame_get_buffer(batch, 0);

	batch->nb_samples = 0;
	return res;
}

static int send_batch(struct output *output)
{
	int res = av_thread_message_queue_send(output->queue, &output->batch, 0);

	if (res >= 0)
		output->batch = NULL;
	return res;
}

int output_write(struct output *output, const float *interleaved, size_t frames,
                 struct fault *fault)
{
	size_t channels = output->like->channels;

	output->frames_left -= (int64_t)frames;
	if (output->frames_left < 0)
		return too_large(output, fault);
	while (frames > 0) {
		int res = output->batch ? 0 : start_batch(output);

		if (res < 0)
			return check(output, res, fault);

		AVFrame *batch = output->batch;
		size_t had = (size_t)batch->nb_samples, room = BATCH_SAMPLES / channels - had;
		size_t taken = FFMIN(frames, room);

		memcpy((float *)batch->data[0] + had * channels, interleaved,
		       taken * channels * sizeof(float));
		batch->nb_samples += (int)taken;
		interleaved += taken * channels;
		frames -= taken;
		if (taken == room && (res = send_batch(output)) < 0)
			return check(output, res, fault);
	}
	return 0;
}

int output_finish(struct output *output, struct fault *fault)
{
	int res = output->batch ? send_batch(output) : 0;

	stop_thread(output, res < 0 ? res : AVERROR_EOF);
	return check(output, output->result, fault);
}
