/* SPDX-License-Identifier: MIT */
/* The `pipewire -c` process in which the effects run. It outlives velourd. */
#pragma once

#include <sys/types.h>

#include "ctl/daemon/host.h"
#include "ctl/daemon/timer.h"

enum filter_phase {
	FILTER_STOPPED,
	FILTER_STARTING, /* its node has yet to appear */
	FILTER_RUNNING,
	FILTER_STOPPING,
};

struct filter {
	const struct host_context *context;
	enum filter_phase phase;
	pid_t pid;                 /* 0 if there is no process */
	bool ended;                /* one has ended since the last start */
	bool restart;              /* the config has changed */
	char instance[NAME_BYTES]; /* its node */
	char layout[NAME_BYTES];
	uint64_t started_usec;
	unsigned failures; /* short lives in a row */
	struct timer timer;
	sd_event_source *lock_watch;
	struct fault problem; /* empty for none */
};

int filter_init(struct filter *filter, const struct host_context *context);
void filter_free(struct filter *filter);

/* Checks an engine's config. If it passes, it is the one to run, and earlier failures are forgiven.
 */
int filter_take_config(struct filter *filter, const char *engine, struct fault *fault);

/* Starts, restarts or stops the process. `view` is NULL if none should run. */
void filter_update(struct filter *filter, const struct view *view);

bool filter_restart_due(const struct filter *filter, const struct view *view);
bool filter_gave_up(const struct filter *filter);
/* Whether the Velour in this view is the process, or what is left of it. */
bool filter_owns(const struct filter *filter, const struct view *view);

/* `velourd --filter`: becomes the process. Returns only on failure. */
int filter_exec(struct fault *fault);
