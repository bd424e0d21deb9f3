/* SPDX-License-Identifier: MIT */
/*
 * apps -> [ sink stream ] -> effects -> [ output stream ] -> device
 *
 * WirePlumber links streams but not bare nodes, so the node stays private, and the streams show its
 * controls and its latency as their own.
 */
#pragma once

#include "spa-plugin/module/effects.h"
#include "spa-plugin/module/helper.h"

struct streams {
	struct effects *effects;
	struct helper *helper;
	struct spa_hook node_listener;
	/* By direction: the sink, then the output. */
	struct pw_stream *stream[2];
	struct spa_hook listener[2];

	void (*on_lost)(void *data);
	void *data;
};

/* Set `effects`, `helper` and `on_lost` first. Call streams_clear() whatever it returns. */
int streams_connect(struct streams *streams, struct pw_core *core, const struct args *args);
void streams_clear(struct streams *streams);
