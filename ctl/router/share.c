/* SPDX-License-Identifier: MIT */
#include "ctl/router/share.h"

#include "ctl/common/util.h"
#include "ctl/graph/topology.h"
#include "ctl/router/actions.h"

static bool is_shareable(const struct node *app, const struct node *share)
{
	return app->role == NODE_PLAYBACK && !stream_is_call(app) &&
	       !same(node_or_client_get(app, PW_KEY_APP_PROCESS_BINARY),
	             node_or_client_get(share, PW_KEY_APP_PROCESS_BINARY));
}

/* These links are not marked as ours, and end with the share. */
static void feed_tap(struct plan *plan, const struct node *tap, const struct node *sink,
                     const struct node *share)
{
	struct channel_map from, to;
	const struct link *link;

	node_channel_map(sink, SPA_DIRECTION_INPUT, &from);
	node_channel_map(tap, SPA_DIRECTION_INPUT, &to);
	node_for_each_link(link, sink, SPA_DIRECTION_INPUT) {
		const struct port *source = link->port[SPA_DIRECTION_OUTPUT];

		if (!source || !link->port[SPA_DIRECTION_INPUT] ||
		    !is_shareable(source->node, share))
			continue;

		int index =
			channel_map_match(&from, port_index(link->port[SPA_DIRECTION_INPUT]), &to);
		const struct port *port =
			index < 0 ? NULL : node_port_at(tap, SPA_DIRECTION_INPUT, (uint32_t)index);

		if (port && !ports_link(source, port))
			plan_link(plan, source, port, false, "the share is to get this app");
	}
}

static void take_taps(struct plan *plan, const struct node *sink, const struct node *share)
{
	const struct node *output = filter_member(sink, NODE_PLAYBACK);
	const struct link *link;

	node_for_each_link(link, output, SPA_DIRECTION_OUTPUT) {
		struct node *tap = link->node[SPA_DIRECTION_INPUT];

		if (tap->role == NODE_SINK || node_pid(tap) != node_pid(share) ||
		    link->state < PW_LINK_STATE_PAUSED)
			continue;
		tap->tapped_sink = sink->object.serial;
		plan_unlink(plan, link, "the callers would hear themselves");
	}
}

void plan_share(struct plan *plan, struct graph *graph, const struct bindings *bindings)
{
	const struct node *tap;

	if (!bindings->share || !bindings->assignments->attenuates)
		return;
	for (const struct binding *b = bindings->list; b < bindings->list + bindings->count; b++) {
		if (!b->usable)
			continue;
		take_taps(plan, b->sink, bindings->share);
		graph_for_each_node(tap, graph)
			if (tap->tapped_sink == b->sink->object.serial)
				feed_tap(plan, tap, b->sink, bindings->share);
	}
}
