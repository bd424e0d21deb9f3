/* SPDX-License-Identifier: MIT */
#pragma once

#include "dsp/base/lookahead.h"
#include "dsp/stage.h"
#include "dsp/true_peak.h"

struct limiter {
	struct true_peak detector;
	struct lookahead gain;
	struct delay audio[2];
};

/* With the look-ahead on, the stage delays by `reach + span` frames. */
void limiter_init(struct limiter *limiter, float rate, uint32_t reach, uint32_t span,
                  struct pool *pool) PER_ISA(limiter_init);
void limiter_stop(struct limiter *limiter) PER_ISA(limiter_stop);
void limiter_advance(struct limiter *limiter) PER_ISA(limiter_advance);
void limiter_render(struct limiter *limiter, const struct controls *controls, struct stereo *audio)
	PER_ISA(limiter_render);
