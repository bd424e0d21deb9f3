/* SPDX-License-Identifier: MIT */
/* An audio file to write. A thread of its own encodes it, while the caller processes. */
#pragma once

#include <libavutil/threadmessage.h>
#include <pthread.h>

#include "render/write/encoder.h"

struct output {
	const char *name; /* for messages; NULL when it is not open */
	const struct input *like;
	int64_t frames_left; /* until the type's limit of size */
	AVFrame *batch;      /* the frames that are being gathered for the thread, or NULL */

	AVThreadMessageQueue *queue;
	pthread_t thread;
	bool is_running;
	/* While it runs, these belong to the thread. */
	struct encoder encoder;
	int result;
};

/*
 * The file gets the channels and tags of `like`, and its rate if the type has it. output_close()
 * is due whether this succeeds or not, and leaves `fd` open.
 */
int output_open(struct output *output, int fd, const char *name, struct file_format format,
                const struct input *like, struct fault *fault);
void output_close(struct output *output);

int output_write(struct output *output, const float *interleaved, size_t frames,
                 struct fault *fault);

/* Waits until all of the file is written. */
int output_finish(struct output *output, struct fault *fault);
