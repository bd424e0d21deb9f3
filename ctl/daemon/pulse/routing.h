/* SPDX-License-Identifier: MIT */
/*
 * Keeps Velour's sink the default, in front of the user's device. It shares that device's volume by
 * nature, but not its mute.
 */
#pragma once

#include "ctl/daemon/pulse/registry.h"

struct pulse_routing {
	struct pulse_registry *registry;
	bool up;
	uint32_t paired_sink, paired_device;
	bool mute;        /* as they last agreed on */
	bool just_loaded; /* the sink's mute is one from an earlier life */
	bool move_failed;
	struct fault failure; /* nothing is routed while there is one */
};

/* Any of these may be NULL. */
struct placement {
	const struct pulse_sink *sink, *device;
	const struct pulse_stream *output;
};

struct placement pulse_find_placement(const struct pulse_registry *registry);
bool pulse_is_default(const struct pulse_registry *registry, const struct pulse_sink *sink);
/* Whether the plugin has enough channels for it. */
bool pulse_device_fits(const struct pulse_sink *device);

void pulse_routing_reconcile(struct pulse_routing *self, const struct desired *desired,
                             struct progress *progress);
/* Drops what it knows of the server, and any failure. */
void pulse_routing_forget(struct pulse_routing *self);
