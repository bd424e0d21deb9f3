/* SPDX-License-Identifier: MIT */
/* Finds the sound server, and finds it again after it restarts. */
#pragma once

#include "ctl/daemon/host.h"
#include "ctl/daemon/timer.h"

struct servers {
	const struct host_context *context;
	struct host *pipewire;
	struct host *pulse; /* NULL in a build without it */
	struct host *active;
	bool was_known; /* the active one had finished connecting */
	bool pulse_tried;
	unsigned retries;
	struct timer timer;
	sd_event_source *runtime_watch, *pulse_watch;
};

int servers_init(struct servers *servers, const struct host_context *context);
void servers_free(struct servers *servers);

/* Tries those that aren't connected, and gives any that has failed another chance. */
void servers_connect(struct servers *servers);

/* The one that plays the desktop's sound, or NULL. It may still be connecting. */
struct host *servers_pick(struct servers *servers);
