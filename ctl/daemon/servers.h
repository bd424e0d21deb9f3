/* SPDX-License-Identifier: MIT */
/* Finds the sound server, and finds it again after it restarts. */
#pragma once

#include "ctl/common/timer.h"
#include "ctl/daemon/host.h"

struct servers {
	const struct context *context;
	struct host *pipewire;
	struct host *pulse; /* NULL in a build without it */
	struct host *active;
	bool pulse_runs; /* the real PulseAudio is on the session bus */
	unsigned retries;
	struct timer timer;
	sd_event_source *runtime_watch;
	sd_bus_slot *pulse_watch;
};

int servers_init(struct servers *servers, const struct context *context);
void servers_free(struct servers *servers);

/* For a command of the user's: connects, even if that makes systemd start the server. */
void servers_connect(struct servers *servers);

/* The one that plays the desktop's sound, or NULL. It may still be connecting. */
struct host *servers_pick(struct servers *servers);
