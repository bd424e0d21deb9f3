/* SPDX-License-Identifier: MIT */
/*
 * Hands whole sets of values from one thread to another, with no lock and no waiting.
 *
 * A triple buffer: the writer and the reader each own a slot, and trade it for the spare one.
 */
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "dsp/params.h"

#define HANDOVER_FRESH 4u /* beside the spare slot's index: the reader has yet to see it */

struct handover {
	float slot[3][VELOUR_N_PARAMS];
	unsigned writing, reading;
	atomic_uint spare;
};

static inline void handover_init(struct handover *h)
{
	h->reading = 0;
	h->writing = 1;
	atomic_init(&h->spare, 2);
	velour_param_defaults(h->slot[h->reading]);
}

static inline void handover_write(struct handover *h, const float values[VELOUR_N_PARAMS])
{
	memcpy(h->slot[h->writing], values, sizeof(h->slot[0]));
	h->writing = atomic_exchange(&h->spare, h->writing | HANDOVER_FRESH) & ~HANDOVER_FRESH;
}

/* The newest set. It stays valid until the next call. */
static inline const float *handover_read(struct handover *h)
{
	if (atomic_load(&h->spare) & HANDOVER_FRESH)
		h->reading = atomic_exchange(&h->spare, h->reading) & ~HANDOVER_FRESH;
	return h->slot[h->reading];
}
