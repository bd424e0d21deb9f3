/* SPDX-License-Identifier: MIT */
/* What every part of velourd is given, and how it tells the service that something has happened. */
#pragma once

#include <systemd/sd-bus.h>
#include <systemd/sd-event.h>

#include "ctl/common/meter.h"
#include "settings/state.h"

struct context {
	sd_event *loop;
	sd_bus *bus;
	struct state *state;
	void *data; /* for the three functions */
	void (*changed)(void *data);
	void (*state_changed)(void *data); /* the saved state has been edited */
	void (*meters)(void *data, const char *node, const struct meter *meters, size_t count);
};
