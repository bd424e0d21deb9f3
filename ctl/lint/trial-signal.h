/* SPDX-License-Identifier: MIT */
/* The two ends of a trial: a node that plays noise, and one that meters what comes out. */
#pragma once

#include <stdatomic.h>

#include "ctl/lint/trial-server.h"

struct signal_node {
	struct pw_filter *filter;
	struct spa_hook listener;
	void *ports[TRIAL_MAX_CHANNELS];
};

struct trial_signal {
	const struct trial_plan *plan;
	struct trial_result *result;
	struct signal_node noise, meter;
	uint32_t seed;
	_Atomic uint64_t frames; /* measured so far */
	atomic_bool measuring;   /* set by the caller when all runs, cleared at the end */
	struct pw_loop *loop;
	struct spa_source *ended; /* an event, signalled once the result is filled in */
};

/* Takes the numbers of channels from the result. */
int trial_signal_connect(struct trial_signal *self, struct pw_core *core);
