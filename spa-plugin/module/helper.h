/* SPDX-License-Identifier: MIT */
/*
 * A third node beside the two streams, which volume tools don't show. It has two uses.
 *
 * Its Props are the meters. On the sink they would keep WirePlumber from saving apps' volumes.
 *
 * Its one output, which is silent, is linked to the sink while there is sound. That keeps the
 * graph running after the last app has left, until the tail has rung out.
 */
#pragma once

#include "spa-plugin/interface.h"
#include "spa-plugin/module/args.h"

struct helper {
	struct pw_core *core;
	struct pw_loop *loop;
	struct pw_filter *filter;
	struct spa_hook filter_listener;

	struct pw_proxy *link;
	const char *sink_channel;

	struct probe *probe;
	struct spa_source *timer;
	uint64_t periods_left; /* of the watcher's lease */
	struct reading reading;
};

/* Call helper_clear() whatever it returns, and while `core` still lives. */
int helper_init(struct helper *helper, struct pw_core *core, struct probe *probe,
                const struct args *args);
void helper_clear(struct helper *helper);

/* Keeps the sink running, or lets it stop. */
void helper_hold(struct helper *helper, uint32_t sink_id, bool hold);
