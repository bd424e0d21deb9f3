/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/rate.h"

#include <spa/utils/string.h>

#include "ctl/common/paths.h"
#include "ctl/common/util.h"

/*
 * PipeWire 1.4 doesn't renew every device's format when the graph changes its rate. The graph takes
 * the rate that its first stream asks for, if that is allowed.
 */
static uint32_t requested_rate(const struct node *sink)
{
	const struct graph *graph = sink->object.graph;
	const char *allowed =
		or_else(graph_metadata(graph, STORE_SETTINGS, "clock.allowed-rates"), "");
	const struct link *link;
	uint32_t rate;

	node_for_each_link(link, sink, SPA_DIRECTION_INPUT) {
		const struct node *stream = link->node[SPA_DIRECTION_OUTPUT];
		const char *wish = node_get(stream, PW_KEY_NODE_RATE);

		if (stream->state == PW_NODE_STATE_RUNNING && wish && strncmp(wish, "1/", 2) == 0 &&
		    spa_atou32(wish + 2, &rate, 10))
			return strstr(allowed, path_of(" %u", rate).text) ? rate : 0;
	}
	return 0;
}

uint32_t find_rate(const struct node *sink, const struct node *device)
{
	const struct graph *graph = sink->object.graph;
	uint32_t forced = 0, usual = 0;

	spa_atou32(graph_metadata(graph, STORE_SETTINGS, "clock.force-rate"), &forced, 10);
	spa_atou32(graph_metadata(graph, STORE_SETTINGS, "clock.rate"), &usual, 10);
	if (forced)
		return forced;
	if (sink->state != PW_NODE_STATE_RUNNING)
		return usual;
	if (sink->controls->rate)
		return sink->controls->rate;
	if (device->rate == usual && requested_rate(sink))
		return requested_rate(sink);
	return device->rate ? device->rate : usual;
}
