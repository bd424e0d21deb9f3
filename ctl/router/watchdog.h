/* SPDX-License-Identifier: MIT */
/*
 * Finds what holds up the sound of a device: an instance that has frozen, which it ends, and an app
 * that has stopped, which it marks as `stalled`. An instance waits for its slowest input.
 */
#pragma once

#include "ctl/graph/registry.h"

#define WATCHDOG_PERIOD_MSEC 200

struct watch {
	bool goes_on;  /* something is at work, and has to be looked at again in a period */
	bool has_news; /* an app has stopped, or runs again */
};

/* For when streams are about to be moved, and there is no time to watch them. */
void watchdog_find_stopped(struct graph *graph);
/* Whether some app is stalled, or may yet turn out to be. */
bool watchdog_awaits_app(const struct graph *graph);
struct watch watchdog_check(struct registry *registry, uint64_t now_usec);
