/* SPDX-License-Identifier: MIT */
/* audition.gain. It acts last, and in bypass too, so it changes the level and nothing else. */
#pragma once

#include <math.h>

#include "dsp/engine.h"

#define AUDITION_SECONDS 0.008
/* A rise waits for any fade from the louder sound to the quieter one to end. */
#define AUDITION_WAIT_SECONDS 0.12
#define AUDITION_SETTLED 1e-7

struct audition {
	double target, halfway, gain; /* two poles in a row */
	double step;
	uint32_t channels, wait_frames, waiting;
	bool started;
};

static inline void audition_init(struct audition *audition, uint32_t rate, uint32_t channels)
{
	*audition = (struct audition){ .step = 1 / (1 + AUDITION_SECONDS * rate),
		                       .channels = channels,
		                       .wait_frames = (uint32_t)(AUDITION_WAIT_SECONDS * rate) };
}

static inline void audition_set(struct audition *audition, float db)
{
	double target = pow(10, (double)db / 20);

	if (target != audition->target)
		audition->waiting = target > audition->target ? audition->wait_frames : 0;
	audition->target = target;
}

static inline void audition_apply(struct audition *audition, const struct velour_io *io,
                                  size_t frames)
{
	if (!audition->started)
		audition->halfway = audition->gain = audition->target;
	audition->started = true;
	for (size_t i = 0; i < frames && (audition->gain != 1 || audition->target != 1); i++) {
		if (audition->waiting > 0)
			audition->waiting--;
		else
			audition->halfway +=
				audition->step * (audition->target - audition->halfway);
		audition->gain += audition->step * (audition->halfway - audition->gain);
		if (fabs(audition->target - audition->gain) +
		            fabs(audition->target - audition->halfway) <
		    AUDITION_SETTLED)
			audition->halfway = audition->gain = audition->target;
		for (uint32_t c = 0; c < audition->channels; c++)
			io->out[c][i] *= (float)audition->gain;
	}
}
