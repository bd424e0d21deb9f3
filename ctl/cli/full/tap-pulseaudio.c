/* SPDX-License-Identifier: MIT */
/* PulseAudio mixes more channels down to the two that are asked for. */
#include <errno.h>
#include <pulse/error.h>
#include <pulse/simple.h>

#include "ctl/cli/full/tap.h"
#include "ctl/common/names.h"
#include "ctl/common/util.h"

#define FRAME_BYTES (2 * sizeof(float))
#define READS_PER_SECOND 20

struct pulse_tap {
	struct tap tap;
	pa_simple *stream;
	uint32_t frames_per_read;
};

static int tap_read(struct tap *tap, float *frames, uint32_t max)
{
	const struct pulse_tap *self = (struct pulse_tap *)tap;
	uint32_t count = max < self->frames_per_read ? max : self->frames_per_read;

	return pa_simple_read(self->stream, frames, count * FRAME_BYTES, NULL) < 0 ? -ENODEV
	                                                                           : (int)count;
}

static void tap_free(struct tap *tap)
{
	pa_simple_free(((struct pulse_tap *)tap)->stream);
	free(tap);
}

struct tap *tap_pulseaudio(uint32_t rate, struct fault *fault)
{
	uint32_t frames = rate / READS_PER_SECOND;
	pa_sample_spec format = { PA_SAMPLE_FLOAT32NE, rate, 2 };
	pa_buffer_attr buffers = { .maxlength = UINT32_MAX,
		                   .fragsize = frames * (uint32_t)FRAME_BYTES };
	int error = 0;
	pa_simple *stream =
		pa_simple_new(NULL, "velourctl", PA_STREAM_RECORD, PULSE_SINK_NAME ".monitor",
	                      "compare", &format, NULL, &buffers, &error);

	if (!stream) {
		fault_set(fault, 0, "cannot measure the sound: %s", pa_strerror(error));
		return NULL;
	}

	struct pulse_tap *self = must(malloc(sizeof(*self)));

	*self = (struct pulse_tap){ { VELOUR_STEREO, tap_read, tap_free }, stream, frames };
	return &self->tap;
}
