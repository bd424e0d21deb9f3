/* SPDX-License-Identifier: MIT */
/*
 * apps -> [ sink stream ] -> runner -> [ output stream ] -> device
 *
 * WirePlumber links streams but not bare nodes, which is why the module exists beside the node.
 */
#pragma once

#include <spa/param/latency-utils.h>

#include "spa-plugin/glue.h"
#include "spa-plugin/module/meter-node.h"

struct streams {
	struct runner *runner;
	struct meter_node *meter_node;
	struct pw_loop *loop;
	struct spa_source *timer;
	uint32_t quick_polls_left;
	_Atomic(struct spa_io_position *) position;
	/* In frames, as last shown. Narrow, since SPA versions differ in its signedness. */
	uint16_t latency;
	uint32_t rate; /* as last shown */
	bool trigger_is_synchronous;

	/* By direction: the sink, then the output. */
	struct pw_stream *stream[2];
	struct spa_hook listener[2];
	struct spa_latency_info peer_latency[2]; /* of what each is linked to */

	void (*on_lost)(void *data);
	void *data;
};

/* Set `runner`, `meter_node` and `on_lost` first. Call streams_clear() whatever it returns. */
int streams_connect(struct streams *streams, struct pw_core *core, const struct args *args);
void streams_clear(struct streams *streams);
