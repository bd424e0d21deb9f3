/* SPDX-License-Identifier: MIT */
#include "ctl/router/quirks.h"

#include "ctl/common/util.h"
#include "ctl/graph/topology.h"
#include "ctl/router/actions.h"
#include "ctl/router/session.h"

#define KEY_PROMPT "velour.rescan"
#define RETRY_MSEC 400
#define MAX_RETRIES 3
#define KEEP_MSEC 200
/* A stream runs this soon after a link of it has become active. */
#define START_MSEC 150
/* The links between two nodes become active within this time of each other. */
#define CHANNELS_MSEC 400
/* A link is ready within this time, unless it has no reason to run. */
#define LINK_AGE_MSEC 100
/* WirePlumber replaces a failed link this soon, if it gets a core. */
#define NEXT_TRY_MSEC 20
/* WirePlumber relinks a stream this soon after a change of its target or of the default. */
#define RELINK_MSEC 100
#define POLL_MSEC 1

/* Any change to the metadata of filters will do, and the key is gone again at once. */
void quirk_prompt(struct plan *plan, const struct graph *graph)
{
	static const char reason[] = "the session manager is to look again";

	if (!graph->stores[STORE_FILTERS] || plan->prompted)
		return;
	plan->prompted = true;
	plan_metadata(plan, STORE_FILTERS, NULL, KEY_PROMPT, NULL, "now", reason);
	plan_metadata(plan, STORE_FILTERS, NULL, KEY_PROMPT, NULL, NULL, reason);
}

bool quirk_ends_pinned_streams(const struct graph *graph)
{
	const struct object *manager = graph_session_manager(graph);
	const char *version =
		manager ? pw_properties_get(manager->props, PW_KEY_APP_VERSION) : NULL;

	return version && strverscmp(version, "0.5.18") >= 0;
}

/* Nothing announces the end of its work, so this plans again in a moment. */
static bool awaits_session(struct plan *plan, const struct node *stream)
{
	return stream->object.graph->session_is_busy &&
	       plan_within(plan, plan->now_usec, POLL_MSEC);
}

static bool is_ready(struct plan *plan, const struct link *link)
{
	return link->state >= PW_LINK_STATE_PAUSED ||
	       !plan_within(plan, link->seen_usec, LINK_AGE_MSEC);
}

void quirk_note_accepted(struct plan *plan, struct node *stream)
{
	struct link *link;

	node_for_each_link(link, stream, side_of(stream))
		if (link_by_session(link) && !link->accepted)
			link->accepted = is_ready(plan, link) && !awaits_session(plan, stream);
}

static bool may_boost(const struct node *instance)
{
	if (!instance->controls)
		return true;

	const float *values = instance->controls->sound.values;

	return values[VELOUR_ENABLED] != 0 &&
	       (values[VELOUR_INPUT_GAIN] + values[VELOUR_OUTPUT_GAIN] > 0 ||
	        values[VELOUR_LEVEL_ENABLED] != 0 || values[VELOUR_COMPRESS_ENABLED] != 0);
}

static bool is_harmless(const struct node *stream, const struct link *link)
{
	const struct node *peer = link->node[far_side(stream)];

	return sink_is_instance(peer) && (stream->role == NODE_CAPTURE || !may_boost(peer));
}

bool quirk_may_cut(struct plan *plan, struct node *stream, const struct link *link)
{
	if (!link_by_session(link) || link->accepted)
		return true;
	if (!is_ready(plan, link) || node_flag(stream, PW_KEY_NODE_DONT_RECONNECT) ||
	    is_harmless(stream, link))
		return false;
	if (!stream->object.graph->stores[STORE_FILTERS])
		stream->session.cut_early_usec = plan->now_usec;
	return true;
}

bool quirk_awaits_retry(struct plan *plan, const struct node *stream)
{
	uint64_t since_usec = stream->session.cut_early_usec;

	if (since_usec == 0 || !plan_within(plan, since_usec, LINK_AGE_MSEC))
		return false;

	bool awaits = plan_within(plan, since_usec, NEXT_TRY_MSEC) || awaits_session(plan, stream);

	plan->waiting |= awaits;
	return awaits;
}

void quirk_follow_default(struct plan *plan, const struct node *stream)
{
	const struct graph *graph = stream->object.graph;

	if (!stream->session.device[0] || !graph->stores[STORE_FILTERS] || stream->group ||
	    !stream_own_target(stream) || node_flag(stream, PW_KEY_NODE_DONT_RECONNECT) ||
	    node_metadata(stream, STORE_DEFAULT, KEY_TARGET_NODE) ||
	    node_metadata(stream, STORE_DEFAULT, PW_KEY_TARGET_OBJECT))
		return;

	const struct node *device = graph_default_sink(graph, KEY_DEFAULT_SINK);

	if (device && same(device->name, stream->session.device) &&
	    target_names(stream_own_target(stream), device))
		plan_metadata(plan, STORE_DEFAULT, stream, KEY_TARGET_NODE, "Spa:Id", "-1",
		              "it names the default device, so it follows the default");
}

static bool is_due_on(const struct node *stream, const struct node *sink)
{
	const struct node *expected = session_expected_sink(stream);

	return expected ? expected == sink : target_names(stream_own_target(stream), sink);
}

static bool is_on_unexpected_instance(const struct node *stream)
{
	const struct graph *graph = stream->object.graph;
	const struct node *sink = graph_sink_by_serial(graph, stream->session.sink);

	if (!sink || !sink_is_instance(sink) || stream->group || stream->session.link == 0 ||
	    node_flag(stream, PW_KEY_NODE_DONT_RECONNECT) || is_due_on(stream, sink))
		return false;

	const struct node *device = graph_sink_named(graph, stream->session.device);

	return device && !(graph->stores[STORE_FILTERS] && is_due_on(stream, device));
}

void quirk_find_unannounced_move(struct plan *plan, struct node *stream)
{
	struct session_target *session = &stream->session;
	bool is_unexplained =
		session->reread_for != session->sink && is_on_unexpected_instance(stream);

	plan->waiting |= is_unexplained;
	if (plan_just_begun(plan, is_unexplained, &session->unexplained_since_usec, RELINK_MSEC) ||
	    !is_unexplained)
		return;
	session->reread_for = session->sink;
	plan_reread(plan, stream, "no move to that instance was announced");
}

static bool is_unlinked(const struct node *stream)
{
	return spa_list_is_empty(&stream->links[SPA_DIRECTION_OUTPUT]) &&
	       spa_list_is_empty(&stream->links[SPA_DIRECTION_INPUT]);
}

bool quirk_may_crash(const struct node *stream, const struct node *destination)
{
	const struct node *sink;

	if (!graph_server_is_before(stream->object.graph, "1.4.0"))
		return false;
	if (destination)
		return !stream_fits(stream, destination);
	graph_for_each_sink(sink, stream->object.graph)
		if (!sink_is_instance(sink) && !stream_fits(stream, sink))
			return true;
	return false;
}

bool quirk_keeps_links(struct plan *plan, struct node *stream, bool sink_is_gone)
{
	return plan_just_begun(plan,
	                       sink_is_gone && stream->session.detached && !is_unlinked(stream) &&
	                               quirk_may_crash(stream, NULL),
	                       &stream->session.lost_since_usec, KEEP_MSEC);
}

/* Of pipewire-pulse's streams, only these ask for no rate. */
bool quirk_must_not_pause(const struct node *stream)
{
	return stream->role == NODE_PLAYBACK && !stream->group &&
	       same(node_get(stream, PW_KEY_CLIENT_API), "pipewire-pulse") &&
	       !node_get(stream, PW_KEY_NODE_RATE) &&
	       graph_server_is_before(stream->object.graph, "0.3.71");
}

static bool has_failed(const struct node *stream)
{
	return stream->state == PW_NODE_STATE_ERROR && stream->session.was_detached;
}

bool quirk_is_stuck(struct plan *plan, struct node *stream)
{
	const struct link *link;
	bool is_due = false;

	if (stream->state == PW_NODE_STATE_SUSPENDED && stream->session.was_detached)
		node_for_each_link(link, stream, SPA_DIRECTION_OUTPUT)
			is_due |= link->state == PW_LINK_STATE_ACTIVE;

	bool may_start = plan_just_begun(plan, is_due, &stream->session.due_since_usec, START_MSEC);

	return has_failed(stream) || (is_due && !may_start);
}

void quirk_reset_failed(struct plan *plan, const struct node *stream)
{
	if (has_failed(stream) && is_unlinked(stream))
		plan_suspend(plan, stream, "that clears its error");
}

static bool is_left_out(const struct link *link)
{
	const struct link *other;

	if (!link->by_hand || link->state == PW_LINK_STATE_ACTIVE ||
	    !link->port[SPA_DIRECTION_OUTPUT] || !link->port[SPA_DIRECTION_INPUT])
		return false;
	node_for_each_link(other, link->node[SPA_DIRECTION_OUTPUT], SPA_DIRECTION_OUTPUT)
		if (other->node[SPA_DIRECTION_INPUT] == link->node[SPA_DIRECTION_INPUT] &&
		    other->state == PW_LINK_STATE_ACTIVE)
			return true;
	return false;
}

void quirk_renew_inactive_links(struct plan *plan, struct node *node)
{
	static const char reason[] = "the other channels have started without it";
	const struct link *link;
	bool any = false;

	node_for_each_link(link, node, SPA_DIRECTION_OUTPUT)
		any |= is_left_out(link);
	if (plan_just_begun(plan, any, &node->left_out_since_usec, CHANNELS_MSEC))
		return;
	node->left_out_since_usec = 0;
	node_for_each_link(link, node, SPA_DIRECTION_OUTPUT) {
		if (!is_left_out(link))
			continue;
		plan_unlink(plan, link, reason);
		plan_link(plan, link->port[SPA_DIRECTION_OUTPUT], link->port[SPA_DIRECTION_INPUT],
		          true, reason);
	}
}

void quirk_suspend_stalled(struct plan *plan, const struct node *node)
{
	if (node->stalled && node->state == PW_NODE_STATE_RUNNING &&
	    !graph_server_is_before(node->object.graph, "1.4.0"))
		plan_suspend(plan, node, "its program has stopped");
}

void quirk_retry_unlinked(struct plan *plan, struct node *stream)
{
	if (!spa_list_is_empty(&stream->links[SPA_DIRECTION_OUTPUT]) ||
	    !stream->object.graph->stores[STORE_FILTERS] || stream->stalled) {
		stream->unlinked_since_usec = 0;
		stream->prompts = 0;
		return;
	}
	if (stream->unlinked_since_usec == 0)
		stream->unlinked_since_usec = plan->now_usec;
	while (stream->prompts < MAX_RETRIES &&
	       !plan_within(plan, stream->unlinked_since_usec,
	                    (uint64_t)RETRY_MSEC << stream->prompts)) {
		stream->prompts++;
		quirk_prompt(plan, stream->object.graph);
	}
}
