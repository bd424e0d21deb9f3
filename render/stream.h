/* SPDX-License-Identifier: MIT */
/* Runs the engine over a file, a block at a time, and takes its delay out. */
#pragma once

#include "dsp/layout.h"
#include "render/analysis.h"
#include "render/options.h"
#include "render/read/input.h"
#include "render/write/output.h"

struct stream {
	struct input input;
	/* Each of these three is used only if it is open. */
	struct input sidechain;
	struct output output;
	struct analysis analysis;

	struct velour_layout layout;
	struct velour *engine;
	bool wants_tail;
	size_t latency;
	/* The input's last `latency` frames, which wait for their processed form, then a block. */
	float *frames;
	float *side_frames;
	int64_t position; /* frames that the engine has had */
};

/* Opens all but the output. stream_close() is due whether this succeeds or not. */
int stream_open(struct stream *stream, const struct options *options, struct fault *fault);
void stream_close(struct stream *stream);

/* Does one block. Returns 1 if there are more, 0 at the end, or a negative errno. */
int stream_step(struct stream *stream, struct fault *fault);
