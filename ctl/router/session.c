/* SPDX-License-Identifier: MIT */
#include "ctl/router/session.h"

#include "ctl/common/util.h"
#include "ctl/graph/topology.h"
#include "ctl/router/actions.h"

/* How long WirePlumber is given to make a new device the default. */
#define ARRIVAL_MSEC 300

static uint64_t serial_of(const struct node *node)
{
	return node ? node->object.serial : 0;
}

/* The pick goes before the default, which follows from it a moment later. */
const struct node *session_expected_sink(const struct node *stream)
{
	const struct graph *graph = stream->object.graph;
	const struct node *sink = stream_chosen_sink(stream);

	if (sink)
		return sink;
	if (stream_own_target(stream) && !node_metadata(stream, STORE_DEFAULT, KEY_TARGET_NODE))
		return NULL;
	sink = graph_default_sink(graph, KEY_CONFIGURED_SINK);
	if (sink && !sink_is_unplugged(sink))
		return sink;
	sink = graph_sink_by_serial(graph, graph->next_default);
	return sink ? sink : graph_default_sink(graph, KEY_DEFAULT_SINK);
}

/*
 * WirePlumber links the apps to a new device of higher priority as it announces the new default,
 * which is too late to act on. It may also prefer an earlier pick, which only it knows of.
 */
static void foresee_default(struct plan *plan, struct graph *graph)
{
	const struct node *best = NULL, *present = NULL;
	struct node *sink;

	graph_for_each_sink(sink, graph) {
		if (sink->arrived_usec == 0)
			sink->arrived_usec = plan->now_usec;
		if (!sink_is_device(sink) || sink_is_unplugged(sink) ||
		    !plan_within(plan, sink->arrived_usec, ARRIVAL_MSEC))
			continue;
		if (!present)
			present = graph_default_sink(graph, KEY_DEFAULT_SINK);
		if (present && sink_priority(sink) > sink_priority(best ? best : present))
			best = sink;
	}
	graph->next_default = serial_of(best);
}

static void retarget(struct node *stream, const struct node *peer)
{
	struct session_target *session = &stream->session;
	struct port *port;

	session->sink = peer->object.serial;
	COPY_TEXT(session->device, node_get(peer, KEY_DEVICE));
	node_channel_map(peer, far_side(stream), &session->ports);
	node_for_each_port(port, stream, side_of(stream))
		port->session_ports = 0;
}

static void record_ports(struct node *stream, const struct link *link)
{
	struct port *near = link->port[side_of(stream)], *far = link->port[far_side(stream)];

	if (near && far && port_index(far) < MAX_PORTS)
		near->session_ports |= UINT64_C(1) << port_index(far);
}

/* A mixer's meter or a screen share records one app. That link is the recorder's, not the app's. */
static bool is_listener(const struct node *stream, const struct node *peer)
{
	const char *target = or_else(node_metadata(stream, STORE_DEFAULT, PW_KEY_TARGET_OBJECT),
	                             stream_own_target(stream));

	return peer->role == NODE_CAPTURE && !target_names(target, peer);
}

static void observe_link(struct plan *plan, struct node *stream, struct link *link)
{
	struct session_target *session = &stream->session;
	const struct node *peer = link->node[far_side(stream)];

	if (link->seen_usec == 0)
		link->seen_usec = plan->now_usec;
	if (!link_by_session(link) || !peer->described || is_listener(stream, peer))
		return;
	if (link->object.serial > session->link) {
		if (session->sink != peer->object.serial || session->ports.count == 0 ||
		    session->ports.count != node_count_ports(peer, far_side(stream)))
			retarget(stream, peer);
		session->link = link->object.serial;
		session->expected = serial_of(session_expected_sink(stream));
		session->detached = false;
		session->awaited_since_usec = 0;
	}
	if (session->sink == peer->object.serial)
		record_ports(stream, link);
}

/* After a restart, the hand links of the last router show which channel goes where. */
static void adopt_hand_links(struct node *stream)
{
	struct session_target *session = &stream->session;
	const struct link *link;

	if (session->link != 0 || session->ports.count > 0)
		return;
	node_for_each_link(link, stream, side_of(stream)) {
		if (!link->by_hand)
			continue;
		if (session->sink == 0)
			retarget(stream, link->node[far_side(stream)]);
		node_channel_map(link->node[far_side(stream)], far_side(stream), &session->ports);
		session->detached = true;
		record_ports(stream, link);
	}
}

void session_observe(struct plan *plan, struct graph *graph)
{
	struct node *stream, *next;
	struct link *link;

	foresee_default(plan, graph);
	graph_for_each_touched(stream, next, graph) {
		if (!is_managed(stream))
			continue;
		/* The next session manager links every stream anew. */
		if (!graph->stores[STORE_DEFAULT]) {
			stream->session = (struct session_target){ 0 };
			continue;
		}
		node_for_each_link(link, stream, side_of(stream))
			observe_link(plan, stream, link);
		adopt_hand_links(stream);
		/* An instance takes its links with it. */
		if (stream->session.device[0] && !graph_sink_by_serial(graph, stream->session.sink))
			stream->session.detached = true;
	}
}
