/* SPDX-License-Identifier: MIT */
#include "ctl/graph/topology.h"

#include <spa/utils/string.h>

#include "base/text.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"
#include "spa-plugin/meters.h"

/* The sink that pipewire-pulse or WirePlumber makes when there is no other. */
#define DUMMY_SINK "auto_null"
/* WirePlumber itself follows no longer chain of filters. */
#define MAX_CHAINED_FILTERS 8
#define MAX_TRACE_DEPTH 64
/* What venmic, which Vesktop and its relatives use, calls its nodes. */
#define SHARE_SOURCE "vencord-screen-share"
#define SHARE_SINK "vencord-sink"
#define KEY_FLATPAK_ID "pipewire.access.portal.app_id"

bool sink_is_instance(const struct node *sink)
{
	return sink->role == NODE_SINK && node_get(sink, KEY_DEVICE);
}

bool sink_is_velour(const struct node *sink)
{
	return sink->controls || sink_is_instance(sink);
}

const char *sink_effects_program(const struct node *sink)
{
	static const struct {
		const char *sink, *program;
	} programs[] = {
		{ "easyeffects_sink", "Easy Effects" },
		{ "jamesdsp_sink", "JamesDSP" },
	};

	for (size_t i = 0; i < N_ITEMS(programs); i++)
		if (same(sink->name, programs[i].sink))
			return programs[i].program;
	return NULL;
}

bool node_is_jack(const struct node *node)
{
	return same(node_get(node, PW_KEY_CLIENT_API), "jack");
}

struct node *filter_member(const struct node *node, enum node_role role)
{
	struct node *member;

	graph_for_each_grouped(member, node->object.graph)
		if (member->role == role && same(member->group, node->group))
			return member;
	return NULL;
}

static struct node *first_peer(const struct node *stream, enum node_role role)
{
	const struct link *link;

	node_for_each_link(link, stream, SPA_DIRECTION_OUTPUT)
		if (link->node[SPA_DIRECTION_INPUT]->role == role)
			return link->node[SPA_DIRECTION_INPUT];
	return NULL;
}

struct node *stream_sink(const struct node *stream)
{
	return first_peer(stream, NODE_SINK);
}

const char *stream_own_target(const struct node *stream)
{
	const char *target =
		or_else(node_get(stream, PW_KEY_TARGET_OBJECT), node_get(stream, "node.target"));

	return target && target[0] && !same(target, "-1") ? target : NULL;
}

/* A number is a serial under target.object, and an id under the older node.target. */
bool target_names(const char *target, const struct node *sink)
{
	return same(target, sink->name) || same(target, node_get(sink, PW_KEY_OBJECT_PATH)) ||
	       same(target, node_get(sink, PW_KEY_OBJECT_SERIAL)) ||
	       same(target, node_get(sink, PW_KEY_OBJECT_ID));
}

struct node *graph_default_sink(const struct graph *graph, const char *key)
{
	const char *value = or_else(graph_metadata(graph, STORE_DEFAULT, key), "");
	struct pw_properties *members = must(pw_properties_new_string(value));
	struct node *sink = graph_sink_named(graph, pw_properties_get(members, "name"));

	pw_properties_free(members);
	return sink;
}

struct node *stream_chosen_sink(const struct node *stream)
{
	const char *object = node_metadata(stream, STORE_DEFAULT, PW_KEY_TARGET_OBJECT);
	const char *id = node_metadata(stream, STORE_DEFAULT, KEY_TARGET_NODE);
	struct node *sink;

	if (!object && !id)
		return NULL;
	graph_for_each_sink(sink, stream->object.graph)
		if (object ? same(object, node_get(sink, PW_KEY_OBJECT_SERIAL)) ||
		                     same(object, sink->name)
		           : same(id, node_get(sink, PW_KEY_OBJECT_ID)))
			return sink;
	return NULL;
}

bool stream_fits(const struct node *stream, const struct node *sink)
{
	struct channel_map ours, theirs;

	node_channel_map(stream, SPA_DIRECTION_OUTPUT, &ours);
	node_channel_map(sink, SPA_DIRECTION_INPUT, &theirs);
	return ours.count == theirs.count &&
	       memcmp(ours.name, theirs.name, ours.count * sizeof(ours.name[0])) == 0;
}

static bool is_default(const struct node *sink)
{
	return graph_default_sink(sink->object.graph, KEY_DEFAULT_SINK) == sink;
}

/*
 * WirePlumber builds some devices as a filter in front of a node that it hides, by its class or by
 * permissions: Bluetooth headsets, split channels of a card, speakers with a tuning.
 */
static bool fronts_hidden_sink(const struct node *sink)
{
	const struct node *output = filter_member(sink, NODE_PLAYBACK);

	if (!output || stream_sink(output))
		return false;
	return first_peer(output, NODE_HIDDEN_SINK) ||
	       (stream_own_target(output) && node_flag(output, "node.dont-fallback") &&
	        is_default(sink));
}

/* An echo canceller records too, but what it plays comes from its sink. */
static bool is_loopback(const struct node *member)
{
	return member->group && filter_member(member, NODE_CAPTURE) &&
	       filter_member(member, NODE_PLAYBACK) && !filter_member(member, NODE_SINK);
}

static bool is_looped_back(const struct node *sink)
{
	const struct link *link;

	node_for_each_link(link, sink, SPA_DIRECTION_OUTPUT)
		if (is_loopback(link->node[SPA_DIRECTION_INPUT]) ||
		    sink_is_velour(link->node[SPA_DIRECTION_INPUT]))
			return true;
	return false;
}

/*
 * A null sink whose monitor is played again is a filter on the way to a device. One that only feeds
 * recorders is left as it is, unless the user listens through it.
 */
static bool is_virtual_cable(const struct node *sink)
{
	return same(node_get(sink, PW_KEY_FACTORY_NAME), "support.null-audio-sink") &&
	       (is_looped_back(sink) ||
	        (node_flag(sink, PW_KEY_NODE_VIRTUAL) && !is_default(sink)));
}

bool sink_is_device(const struct node *sink)
{
	if (sink->role != NODE_SINK || !sink->described || !sink->name[0] || sink_is_velour(sink))
		return false;
	if (sink->group)
		return fronts_hidden_sink(sink);
	return !same(sink->name, DUMMY_SINK) && !same(sink->name, SHARE_SINK) &&
	       !sink_effects_program(sink) && !is_virtual_cable(sink);
}

/* WirePlumber takes a smart filter's metadata before its properties. */
static const char *smart_setting(const struct node *sink, const char *key)
{
	return or_else(node_metadata(sink, STORE_FILTERS, key), node_get(sink, key));
}

bool sink_is_foreign_smart(const struct node *sink)
{
	return sink->group && sink->object.graph->stores[STORE_FILTERS] &&
	       !sink_is_instance(sink) && spa_atob(smart_setting(sink, KEY_SMART)) &&
	       !spa_atob(smart_setting(sink, KEY_SMART_DISABLED)) && !sink_is_device(sink);
}

bool sink_is_vacant(const struct node *sink)
{
	return sink_is_unplugged(sink) && !is_default(sink);
}

bool sink_is_fed(const struct node *sink)
{
	const struct link *link;

	node_for_each_link(link, sink, SPA_DIRECTION_INPUT) {
		const struct node *source = link->node[SPA_DIRECTION_OUTPUT];

		if (!text_ends_with(source->name, METERS_NODE_SUFFIX) &&
		    !node_get(source, KEY_DEVICE))
			return true;
	}
	return false;
}

struct node *graph_screen_share(const struct graph *graph)
{
	struct node *node;

	graph_for_each_node(node, graph)
		if (same(node->name, SHARE_SOURCE))
			return node;
	return NULL;
}

bool stream_is_call(const struct node *stream)
{
	return same(node_get(stream, PW_KEY_MEDIA_ROLE), "Communication");
}

bool stream_is_excluded(const struct node *stream, const struct app_rules *rules)
{
	const char *names[] = {
		node_get(stream, PW_KEY_APP_NAME),
		node_or_client_get(stream, PW_KEY_APP_ID),
		node_or_client_get(stream, KEY_FLATPAK_ID),
		node_or_client_get(stream, PW_KEY_APP_PROCESS_BINARY),
		stream->name,
	};

	for (size_t i = 0; !stream->group && i < N_ITEMS(names); i++) {
		const struct app_rule *rule = names[i] ? app_rules_find(rules, names[i]) : NULL;

		if (rule)
			return rule->excluded;
	}
	return false;
}

/* A loopback from one device's monitor to another device, which would get the effects twice. */
static bool repeats_a_device(const struct node *stream)
{
	const struct link *link, *input;

	if (!is_loopback(stream))
		return false;

	const struct node *capture = filter_member(stream, NODE_CAPTURE);

	node_for_each_link(link, capture, SPA_DIRECTION_INPUT) {
		const struct node *source = link->node[SPA_DIRECTION_OUTPUT];

		if (!sink_is_device(source))
			continue;
		node_for_each_link(input, source, SPA_DIRECTION_INPUT)
			if (node_get(input->node[SPA_DIRECTION_OUTPUT], KEY_DEVICE))
				return true;
	}
	return false;
}

const char *stream_bypass_reason(const struct node *stream, const struct app_rules *rules)
{
	if (stream_is_excluded(stream, rules))
		return "it is excluded";
	if (node_flag(stream, PW_KEY_NODE_EXCLUSIVE))
		return "it has asked for the device to itself";
	if (!spa_list_is_empty(&stream->links[SPA_DIRECTION_OUTPUT]) &&
	    spa_list_is_empty(&stream->ports[SPA_DIRECTION_OUTPUT]))
		return "it is passed through undecoded";
	return repeats_a_device(stream) ? "it has been through Velour already" : NULL;
}

static struct node *bound_filter_before(const struct node *entry)
{
	struct node *sink;

	graph_for_each_sink(sink, entry->object.graph) {
		if (!sink_is_foreign_smart(sink) || sink_is_velour(sink) ||
		    !smart_setting(sink, KEY_SMART_TARGET))
			continue;

		const struct node *output = filter_member(sink, NODE_PLAYBACK);

		if (output && stream_sink(output) == entry)
			return sink;
	}
	return NULL;
}

struct node *device_entry(struct node *device)
{
	struct node *entry = device, *filter;

	for (int i = 0; i < MAX_CHAINED_FILTERS && (filter = bound_filter_before(entry)); i++)
		entry = filter;
	return entry;
}

struct walk {
	uint64_t visit;
	void (*found)(void *data, const struct trace *trace);
	void *data;
};

/* NOLINTNEXTLINE(misc-no-recursion): MAX_TRACE_DEPTH bounds it */
static void follow(const struct walk *walk, struct node *node, struct trace trace, int depth)
{
	const struct link *link;
	struct node *member;

	if (node->visit == walk->visit || depth == MAX_TRACE_DEPTH)
		return;
	node->visit = walk->visit;
	if (sink_is_device(node)) {
		trace.device = node;
		walk->found(walk->data, &trace);
		return;
	}
	if (node->role == NODE_SINK && sink_is_velour(node))
		trace.velour = trace.velour ? trace.velour : node;
	else if (node->role == NODE_SINK && !trace.filter)
		trace.filter = node;

	if (node->group && node->role != NODE_PLAYBACK)
		graph_for_each_grouped(member, node->object.graph)
			if (member->role == NODE_PLAYBACK && same(member->group, node->group))
				follow(walk, member, trace, depth + 1);
	/* A filter's monitor has what went into it, which is not its way to the device. */
	if (node->group && node->role == NODE_SINK)
		return;
	node_for_each_link(link, node, SPA_DIRECTION_OUTPUT)
		follow(walk, link->node[SPA_DIRECTION_INPUT], trace, depth + 1);
}

void graph_trace(struct node *from, void (*visit)(void *data, const struct trace *trace),
                 void *data)
{
	struct walk walk = { ++from->object.graph->visits, visit, data };

	follow(&walk, from, (struct trace){ 0 }, 0);
}

static void keep_first(void *data, const struct trace *trace)
{
	struct trace *first = data;

	if (!first->device)
		*first = *trace;
}

struct trace graph_trace_first(struct node *from)
{
	struct trace first = { 0 };

	graph_trace(from, keep_first, &first);
	return first;
}

int32_t sink_priority(const struct node *sink)
{
	return pw_properties_get_int32(sink->object.props, PW_KEY_PRIORITY_SESSION, 0);
}

struct node *graph_device_of_default(const struct graph *graph, const char *key)
{
	struct node *sink = graph_default_sink(graph, key);
	struct node *best = sink ? graph_trace_first(sink).device : NULL;

	if (best)
		return best;
	graph_for_each_sink(sink, graph)
		if (sink_is_device(sink) && (!best || sink_priority(sink) > sink_priority(best)))
			best = sink;
	return best;
}

struct node *graph_default_device(const struct graph *graph)
{
	return graph_device_of_default(graph, KEY_DEFAULT_SINK);
}

bool graph_has_combined_output(const struct graph *graph)
{
	const struct node *node;

	graph_for_each_grouped(node, graph)
		if (spa_strstartswith(node->group, "combine-"))
			return true;
	return false;
}

void graph_kill_instances(const struct graph *graph)
{
	const struct node *sink;

	graph_for_each_sink(sink, graph)
		if (sink_is_instance(sink))
			process_kill(node_pid(sink));
}
