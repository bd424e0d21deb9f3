/* SPDX-License-Identifier: MIT */
/*
 * A third node beside the two streams, which volume tools don't show. It has two uses.
 *
 * Its Props are the meters. On the sink they would keep WirePlumber from saving apps' volumes.
 *
 * Its one output, which is silent, is linked to the sink while there is sound. That keeps the
 * graph running after the last app has left, until the tail has rung out. Each channel, up to
 * MAX_HELD_CHANNELS, gets a link: a port that has one is ready sooner than the others, so a new app
 * could start on it alone.
 */
#pragma once

#include "spa-plugin/module/args.h"
#include "spa-plugin/runner.h"

/* PipeWire 0.3.65 first tries a port's number as a global id. Ids this low are its modules. */
#define MAX_HELD_CHANNELS 16u

struct meter_node {
	struct pw_core *core;
	struct pw_loop *loop;
	struct pw_filter *filter;
	struct spa_hook filter_listener;

	struct pw_proxy *links[MAX_HELD_CHANNELS];
	uint32_t held_channels;

	struct runner *runner;
	struct spa_source *timer;
	uint64_t periods_left; /* of the watcher's lease */
	struct reading reading;
};

/* Call meter_node_clear() whatever it returns, and while `core` still lives. */
int meter_node_init(struct meter_node *self, struct pw_core *core, struct runner *runner,
                    const struct args *args);
void meter_node_clear(struct meter_node *self);

/* Keeps the sink running, or lets it stop. */
void meter_node_hold(struct meter_node *self, uint32_t sink_id, bool hold);
