/* SPDX-License-Identifier: MIT */
/*
 * The session manager alone chooses a stream's device. Where the sink that it links the stream to
 * is on the wrong side of Velour, its links are replaced with hand links, channel for channel. It
 * doesn't notice and saves nothing, and when it links that stream anew, the hand links give way.
 */
#include "ctl/router/streams.h"

#include "base/log.h"
#include "ctl/common/util.h"
#include "ctl/graph/topology.h"
#include "ctl/router/actions.h"
#include "ctl/router/parking.h"
#include "ctl/router/quirks.h"
#include "ctl/router/session.h"

/* How long WirePlumber is given to move a stream by itself. */
#define MOVE_MSEC 600
/* The first plan after a change may only bring the record of a stream's ports up to date. */
#define PLANS_TO_SETTLE 2

/* What is to become of a stream. */
struct decision {
	const struct node *base; /* where it would be linked without Velour; NULL if that is gone */
	const struct node *target; /* where it is to be linked; NULL for nowhere */
	const char *reason;
};

static bool names_sink(const struct node *stream, const struct node *sink)
{
	return sink && target_names(stream_own_target(stream), sink);
}

static const struct node *find_base(const struct node *stream, const struct bindings *bindings)
{
	const struct graph *graph = stream->object.graph;
	const struct node *peer = graph_sink_by_serial(graph, stream->session.sink);
	const struct binding *adopted = peer ? binding_of_sink(bindings, peer) : NULL;

	if (stream->session.device[0]) {
		struct node *device = graph_sink_named(graph, stream->session.device);

		return device ? device_entry(device) : NULL;
	}
	/* The way around the user's own Velour must not skip a volume that they have given it. */
	return adopted && !peer->volume_changed && !peer->channels.muted ? adopted->entry : peer;
}

/* A sink that plays to all others has one stream for the device, and one for its instance. */
static bool is_duplicate(const struct node *stream, const struct node *base,
                         const struct bindings *bindings)
{
	const struct node *sibling;

	if (!stream->group || !stream->session.device[0] || !stream_own_target(stream) ||
	    names_sink(stream, graph_sink_named(stream->object.graph, stream->session.device)))
		return false;
	graph_for_each_grouped(sibling, stream->object.graph)
		if (sibling != stream && sibling->role == NODE_PLAYBACK &&
		    same(sibling->group, stream->group) &&
		    (find_base(sibling, bindings) == base || names_sink(sibling, base)))
			return true;
	return false;
}

static struct decision decide_playback(const struct node *stream, const struct node *base,
                                       const struct bindings *bindings)
{
	const struct binding *binding = binding_at_entry(bindings, base);
	const char *bypass = stream_bypass_reason(stream, &bindings->assignments->apps);

	if (is_duplicate(stream, base, bindings))
		return (struct decision){ base, NULL, "its filter plays to that device already" };
	if (stream->stalled)
		return (struct decision){ base, NULL, "its program has stopped" };
	if (!binding)
		return (struct decision){ base, base, "that sink has no Velour" };
	if (binding->sink && same(stream->group, binding->sink->group))
		return (struct decision){ base, base, "it is Velour's own output" };
	if (bypass)
		return (struct decision){ base, base, bypass };
	if (bindings->share && !bindings->assignments->attenuates)
		return (struct decision){ base, base, SHARE_REASON };
	if (binding->relinking && !stream_own_target(stream))
		return (struct decision){ base, NULL, "it is about to be linked anew" };
	if (binding->usable)
		return (struct decision){ base, binding->sink, "it plays to Velour's device" };
	if (binding->holding)
		return (struct decision){ base, NULL, "it would be louder until Velour is ready" };
	return (struct decision){ base, base, "the device has no Velour now" };
}

static struct decision decide(const struct node *stream, const struct bindings *bindings)
{
	const struct node *base = find_base(stream, bindings);
	const struct node *peer = graph_sink_by_serial(stream->object.graph, stream->session.sink);

	if (!base)
		return (struct decision){ .reason = "its sink is gone" };
	if (stream->role == NODE_PLAYBACK)
		return decide_playback(stream, base, bindings);
	if (names_sink(stream, peer))
		return (struct decision){ base, peer, "it records the sink that it names" };
	return (struct decision){ base, base, "a recorder is to get all that is heard" };
}

/* It would be dry on a device, or doubled by another program's filter while its hand links last. */
static bool would_start_loud(const struct node *stream, const struct node *sink, bool attenuates)
{
	return sink->group ? !stream->group && !sink_is_velour(sink) : attenuates;
}

/*
 * Whether it is about to go to another sink, where it would be too loud at first. A stream that
 * runs is heard there as soon as it is linked, while one that has no links has to be started first,
 * and that leaves time to step in.
 */
static bool is_leaving(const struct node *stream, const struct decision *decision, bool attenuates)
{
	const struct node *expected = session_expected_sink(stream);

	return expected && expected != decision->base && stream->session.link != 0 &&
	       expected->object.serial != stream->session.expected &&
	       would_start_loud(stream, expected, attenuates) && !quirk_may_crash(stream, expected);
}

/* Whether the session manager is about to move the stream: to another sink, or past a smart filter.
 */
static bool will_be_moved(const struct node *stream, const struct decision *decision,
                          const struct bindings *bindings)
{
	const struct graph *graph = stream->object.graph;
	const struct binding *binding = binding_at_entry(bindings, decision->base);
	const struct node *peer = graph_sink_by_serial(graph, stream->session.sink);

	if (!decision->base || stream->stalled || node_flag(stream, PW_KEY_NODE_DONT_RECONNECT))
		return false;
	if (stream->role == NODE_PLAYBACK && stream->session.detached &&
	    is_leaving(stream, decision, bindings->assignments->attenuates))
		return true;
	if (binding && binding->smart)
		return peer != binding->sink &&
		       !(stream->session.device[0] && names_sink(stream, peer));
	if (!stream->session.device[0])
		return false;
	return !peer || (graph->stores[STORE_FILTERS] && !names_sink(stream, peer));
}

/* The ports of the target that one of the stream's ports belongs to, as a bit for each. */
static uint64_t wanted_ports(const struct port *port, const struct channel_map *target)
{
	const struct channel_map *seen = &port->node->session.ports;
	struct channel_map own;
	uint64_t given = port->session_ports, wanted = 0;

	/* With no record of its links, a stream's channels go by their own names. */
	if (seen->count == 0) {
		node_channel_map(port->node, port->direction, &own);
		seen = &own;
		given = port_index(port) < MAX_PORTS ? UINT64_C(1) << port_index(port) : 0;
	}
	for (uint32_t i = 0; i < seen->count; i++) {
		int index = given >> i & 1 ? channel_map_match(seen, i, target) : -1;

		wanted |= index < 0 ? 0 : UINT64_C(1) << index;
	}
	return wanted;
}

/* Whether a link is the router's to remove: its own, or one to the device or a Velour before it. */
static bool is_ours_to_cut(const struct node *stream, const struct link *link,
                           const struct decision *decision, const struct bindings *bindings)
{
	const struct node *peer = link->node[far_side(stream)];
	const struct binding *binding = binding_at_entry(bindings, decision->base);

	/* A link that waits for a stopped app holds up all others. */
	if (link->by_hand)
		return !(stream->stalled && node_is_parking(peer) &&
		         link->state >= PW_LINK_STATE_PAUSED);
	if (!decision->base || !link->port[0] || !link->port[1])
		return false;
	if (!binding)
		return peer == decision->base && peer != decision->target;
	return peer == binding->entry || peer == binding->sink ||
	       (sink_is_instance(peer) && same(node_get(peer, KEY_DEVICE), binding->device->name));
}

static bool is_wanted(const struct node *stream, const struct link *link, const struct node *target)
{
	const struct port *near = link->port[side_of(stream)], *far = link->port[far_side(stream)];
	struct channel_map positions;

	if (link->node[far_side(stream)] != target)
		return false;
	if (!link->by_hand)
		return true;
	if (!stream->session.detached)
		return false;
	node_channel_map(target, far_side(stream), &positions);
	return near && far && wanted_ports(near, &positions) >> port_index(far) & 1;
}

/* Removes the links that lead elsewhere. False if some have to stay for a moment. */
static bool cut_links(struct plan *plan, struct node *stream, const struct decision *decision,
                      const struct bindings *bindings)
{
	const struct link *link;
	bool all = true;

	node_for_each_link(link, stream, side_of(stream)) {
		if (!is_ours_to_cut(stream, link, decision, bindings) ||
		    is_wanted(stream, link, decision->target))
			continue;
		if (!quirk_may_cut(plan, stream, link)) {
			all = false;
			continue;
		}
		plan_unlink(plan, link, decision->reason);
		if (link_by_session(link) &&
		    link->node[far_side(stream)]->object.serial == stream->session.sink)
			stream->session.detached = true;
	}
	plan->waiting |= !all;
	return all;
}

static void make_links(struct plan *plan, const struct node *stream,
                       const struct decision *decision)
{
	struct channel_map positions;
	const struct port *port;

	node_channel_map(decision->target, far_side(stream), &positions);
	node_for_each_port(port, stream, side_of(stream)) {
		uint64_t wanted = wanted_ports(port, &positions);

		for (uint32_t i = 0; i < positions.count; i++) {
			const struct port *far = wanted >> i & 1 ? node_port_at(decision->target,
			                                                        far_side(stream), i)
			                                         : NULL;

			if (far && !ports_link(port, far))
				plan_link(plan, port, far, true, decision->reason);
		}
	}
}

/*
 * A hand link would be in the way of the link that the session manager is about to make. Its own
 * link stays, unless that plays the sound louder than Velour would.
 */
static void await_move(struct plan *plan, struct node *stream, const struct decision *decision,
                       const struct bindings *bindings)
{
	const struct link *link;
	size_t earlier = plan->count;

	plan->waiting = true;
	if (bindings->assignments->attenuates && decision->target != decision->base) {
		cut_links(plan, stream,
		          &(struct decision){ decision->base, NULL, decision->reason }, bindings);
	} else {
		node_for_each_link(link, stream, side_of(stream))
			if (link->by_hand)
				plan_unlink(plan, link, "the session manager is about to move it");
	}
	if (plan->count > earlier)
		quirk_prompt(plan, stream->object.graph);
}

/* Links the stream to its target beside the links that it has. Returns whether those can go. */
static bool link_ahead(struct plan *plan, struct node *stream, const struct decision *decision)
{
	const struct link *link;
	size_t earlier = plan->count;
	bool ready = true;

	if (!decision->target)
		return false;
	stream->session.detached |= decision->target->object.serial != stream->session.sink;
	if (stream->session.detached)
		make_links(plan, stream, decision);
	node_for_each_link(link, stream, SPA_DIRECTION_OUTPUT)
		ready &= link->node[SPA_DIRECTION_INPUT] != decision->target ||
		         link->state >= PW_LINK_STATE_PAUSED;
	return ready && plan->count == earlier;
}

/* WirePlumber would save the instance's name for the app, and that is new at each start. */
static void plan_choice(struct plan *plan, const struct node *stream)
{
	static const char reason[] = "moving an app to an instance means moving it to its device";
	const struct node *sink = stream_chosen_sink(stream);
	const struct node *device =
		sink ? graph_sink_named(stream->object.graph, node_get(sink, KEY_DEVICE)) : NULL;

	if (!device)
		return;
	if (node_metadata(stream, STORE_DEFAULT, KEY_TARGET_NODE))
		plan_metadata(plan, STORE_DEFAULT, stream, KEY_TARGET_NODE, "Spa:Id",
		              node_get(device, PW_KEY_OBJECT_ID), reason);
	plan_metadata(plan, STORE_DEFAULT, stream, PW_KEY_TARGET_OBJECT, "Spa:Id",
	              node_get(device, PW_KEY_OBJECT_SERIAL), reason);
}

static void log_decision(struct node *stream, const struct decision *decision)
{
	struct session_target *session = &stream->session;
	uint64_t target = decision->target ? decision->target->object.serial : 0;

	if (session->sink == 0 ||
	    (same(session->logged_reason, decision->reason) && session->logged_target == target))
		return;
	session->logged_reason = decision->reason;
	session->logged_target = target;
	log_debug("%s belongs on %s: %s", stream->name,
	          decision->target ? decision->target->name : "no sink", decision->reason);
}

static void plan_stream(struct plan *plan, struct node *stream, const struct bindings *bindings)
{
	struct session_target *session = &stream->session;
	struct decision decision = decide(stream, bindings);

	quirk_note_accepted(plan, stream);
	if (quirk_keeps_links(plan, stream, !decision.base))
		return;
	if (quirk_is_stuck(plan, stream))
		decision = (struct decision){ decision.base, NULL,
			                      "it is stuck, and needs new links" };
	log_decision(stream, &decision);
	if (quirk_must_not_pause(stream)) {
		if (link_ahead(plan, stream, &decision))
			cut_links(plan, stream, &decision, bindings);
	} else if (plan_just_begun(plan, will_be_moved(stream, &decision, bindings),
	                           &session->awaited_since_usec, MOVE_MSEC)) {
		await_move(plan, stream, &decision, bindings);
	} else if (cut_links(plan, stream, &decision, bindings) && session->detached &&
	           decision.target && !quirk_awaits_retry(plan, stream)) {
		make_links(plan, stream, &decision);
	}
	quirk_reset_failed(plan, stream);

	uint64_t record = session->detached ? session->sink : 0;

	plan->retargeted |= record != session->recorded;
	session->recorded = record;
	session->was_detached |= session->detached;
}

/* An app that has settled is passed over, so that a change costs the same among any number. */
void plan_streams(struct plan *plan, struct graph *graph, const struct bindings *bindings)
{
	struct node *stream, *next;

	graph_for_each_touched(stream, next, graph) {
		size_t work = plan->count + plan->timers;

		if (!is_managed(stream))
			quirk_suspend_stalled(plan, stream);
		else if (!parking_is_pending(plan, stream))
			plan_stream(plan, stream, bindings);
		if (is_managed(stream) && stream->role == NODE_PLAYBACK) {
			plan_choice(plan, stream);
			quirk_find_unannounced_move(plan, stream);
			quirk_renew_inactive_links(plan, stream);
			quirk_follow_default(plan, stream);
			quirk_retry_unlinked(plan, stream);
		}
		if (plan->count + plan->timers > work)
			stream->idle_plans = 0;
		else if (!stream->group && ++stream->idle_plans == PLANS_TO_SETTLE)
			node_settle(stream);
	}
}
