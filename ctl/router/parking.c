/* SPDX-License-Identifier: MIT */
#include "ctl/router/parking.h"

#include "ctl/common/util.h"
#include "ctl/router/actions.h"
#include "ctl/router/session.h"

/* If it takes longer than this, the stream's links are simply cut. */
#define PARK_MSEC 500

bool node_is_parking(const struct node *node)
{
	return same(node->name, PARKING_NAME);
}

static const struct link *parking_link(const struct node *stream)
{
	const struct link *link;

	node_for_each_link(link, stream, SPA_DIRECTION_OUTPUT)
		if (node_is_parking(link->node[SPA_DIRECTION_INPUT]))
			return link;
	return NULL;
}

bool parking_is_pending(struct plan *plan, struct node *stream)
{
	const struct link *link = stream->stalled ? parking_link(stream) : NULL;

	return plan_just_begun(plan,
	                       stream->stalled && stream->state == PW_NODE_STATE_RUNNING &&
	                               !(link && link->state >= PW_LINK_STATE_PAUSED),
	                       &stream->parking_since_usec, PARK_MSEC);
}

static void park(struct plan *plan, const struct node *stream)
{
	const struct port *port = node_port_at(stream, SPA_DIRECTION_OUTPUT, 0);
	const struct node *node;

	plan->needs_parking = true;
	graph_for_each_node(node, stream->object.graph)
		if (port && node_is_parking(node) &&
		    node_count_ports(node, SPA_DIRECTION_INPUT) > 0)
			plan_link(plan, port, node_port_at(node, SPA_DIRECTION_INPUT, 0), true,
			          "its program has stopped");
}

bool plan_parking(struct plan *plan, struct graph *graph)
{
	struct node *stream, *next;
	bool any = false;

	graph_for_each_touched(stream, next, graph) {
		if (!is_managed(stream) || !parking_is_pending(plan, stream))
			continue;
		if (!parking_link(stream))
			park(plan, stream);
		any = plan->waiting = true;
	}
	return any;
}
