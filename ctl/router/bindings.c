/* SPDX-License-Identifier: MIT */
/*
 * The session manager never links an instance's output. So nothing can move it, remix it or make
 * it fall back to another device, and the device still counts as free for an exclusive stream.
 */
#include "ctl/router/bindings.h"

#include <inttypes.h>
#include <json.h>

#include <spa/utils/string.h>

#include "ctl/common/util.h"
#include "ctl/graph/topology.h"
#include "ctl/router/actions.h"
#include "ctl/router/quirks.h"

#define JSON "Spa:String:JSON"
/* How long streams wait for an instance. That is time enough to replace a stalled velourd. */
#define HOLD_MSEC 10000
/* Nobody can put right a Velour that runs from the user's own config. */
#define FOREIGN_HOLD_MSEC 1000
/* How long the session manager is given to follow a new default. */
#define RELINK_MSEC 120

/* The ports of `entry` that each of an output's ports belongs to. False if they don't fit. */
static bool match_ports(const struct node *output, const struct node *entry,
                        const struct port *matched[MAX_PORTS])
{
	struct channel_map ours, theirs;

	node_channel_map(output, SPA_DIRECTION_OUTPUT, &ours);
	node_channel_map(entry, SPA_DIRECTION_INPUT, &theirs);
	if (ours.count == 0 || ours.count != theirs.count)
		return false;
	for (uint32_t i = 0; i < ours.count; i++)
		matched[i] = node_port_at(entry, SPA_DIRECTION_INPUT,
		                          (uint32_t)channel_map_match(&ours, i, &theirs));
	return true;
}

static bool output_is_linked(const struct node *output, const struct node *entry)
{
	const struct port *matched[MAX_PORTS] = { NULL }, *port;
	uint32_t index = 0;

	if (!match_ports(output, entry, matched))
		return false;
	node_for_each_port(port, output, SPA_DIRECTION_OUTPUT) {
		const struct link *link = ports_link(port, matched[index++]);

		if (!link || link->state == PW_LINK_STATE_ERROR)
			return false;
	}
	return true;
}

static bool is_usable(const struct binding *binding)
{
	const struct node *output =
		binding->sink ? filter_member(binding->sink, NODE_PLAYBACK) : NULL;

	if (!output)
		return false;
	/* A Velour from the user's own config has an output that the session manager links. */
	if (!sink_is_instance(binding->sink))
		return stream_sink(output) == binding->entry &&
		       node_count_ports(binding->sink, SPA_DIRECTION_INPUT) >=
		               node_count_ports(binding->entry, SPA_DIRECTION_INPUT);
	return output_is_linked(output, binding->entry);
}

/* WirePlumber skips a smart filter that has no target once another is bound to the device. */
static bool has_other_smart_filter(struct graph *graph, const struct node *device)
{
	struct node *sink;

	graph_for_each_sink(sink, graph) {
		if (!sink_is_foreign_smart(sink))
			continue;

		const struct node *reached = graph_trace_first(sink).device;

		if (!reached || reached == device)
			return true;
	}
	return false;
}

static bool has_same_channels(const struct node *sink, const struct node *device)
{
	struct channel_map ours, theirs;

	node_channel_map(sink, SPA_DIRECTION_INPUT, &ours);
	node_channel_map(device, SPA_DIRECTION_INPUT, &theirs);
	for (uint32_t i = 0; ours.count == theirs.count && i < ours.count; i++)
		if (!same(ours.name[i], theirs.name[channel_map_match(&ours, i, &theirs)]))
			return false;
	return ours.count == theirs.count;
}

/*
 * WirePlumber puts no smart filter in front of a device that is a filter itself, and 0.5.8 sends
 * passthrough streams into one. It mixes a stream for the filter's channels, which may not have the
 * device's names. In those cases, as on 0.4, the router links the streams.
 */
static bool can_be_smart(struct graph *graph, const struct binding *binding)
{
	return graph->stores[STORE_FILTERS] && !quirk_ends_pinned_streams(graph) &&
	       sink_is_instance(binding->sink) && !binding->device->group &&
	       !binding->device->takes_encoded &&
	       has_same_channels(binding->sink, binding->device) &&
	       !has_other_smart_filter(graph, binding->device);
}

static bool is_outdated(const struct binding *binding)
{
	const struct route *route = sink_route(binding->device);
	const char *made_for = binding->sink ? node_get(binding->sink, KEY_ROUTE) : NULL;

	return route && made_for && !same(made_for, route->name);
}

static bool is_holding(struct plan *plan, const struct binding *binding,
                       const struct assignments *assignments, bool declined)
{
	uint64_t *since = &binding->device->uncovered_since_usec;
	bool is_passthrough = binding->device->takes_encoded &&
	                      node_count_ports(binding->device, SPA_DIRECTION_INPUT) == 0;

	if (!assignments->up || declined)
		*since = LONG_AGO_USEC;
	else if ((binding->usable && !binding->outdated) || is_passthrough ||
	         sink_is_vacant(binding->device))
		*since = 0;
	else if (*since == 0)
		*since = plan->now_usec;
	return *since > LONG_AGO_USEC && assignments->attenuates &&
	       plan_within(plan, *since,
	                   binding->sink && !sink_is_instance(binding->sink) ? FOREIGN_HOLD_MSEC
	                                                                     : HOLD_MSEC);
}

static bool is_picked(const struct node *sink)
{
	return graph_default_sink(sink->object.graph, KEY_CONFIGURED_SINK) == sink;
}

/* plan_default() picks the device instead. Beside a hand link, the new link would play twice. */
static bool is_relinking(struct plan *plan, const struct binding *binding)
{
	struct node *sink = binding->sink;

	if (!sink || !sink_is_instance(sink) || binding->smart)
		return false;
	if (is_picked(sink))
		sink->picked_usec = plan->now_usec;
	return sink->picked_usec > 0 && plan_within(plan, sink->picked_usec, RELINK_MSEC);
}

static struct binding bind_device(struct plan *plan, struct graph *graph, struct node *device,
                                  const struct assignments *assignments)
{
	const struct assignment *assignment =
		assignments->up && assignments->cookie == graph->cookie
			? assignments_find(assignments, device->name)
			: NULL;
	struct binding binding = { .device = device, .entry = device_entry(device) };

	if (assignment && assignment->sink)
		binding.sink = graph_sink_by_serial(graph, assignment->sink);
	binding.usable = is_usable(&binding);
	binding.outdated = is_outdated(&binding);
	binding.holding = is_holding(plan, &binding, assignments, assignment && !assignment->sink);
	/* It keeps its streams, which nobody can then link to the device, and loses its output. */
	binding.usable |= binding.outdated && binding.holding;
	binding.smart = binding.usable && can_be_smart(graph, &binding);
	plan->needs_service |= binding.holding;
	binding.relinking = is_relinking(plan, &binding);
	return binding;
}

void bindings_find(struct bindings *bindings, struct plan *plan, struct graph *graph,
                   const struct assignments *assignments)
{
	struct node *sink;

	*bindings =
		(struct bindings){ .assignments = assignments, .share = graph_screen_share(graph) };
	graph_for_each_sink(sink, graph) {
		/* A user's graph may name any sink as its target. */
		if (!sink_is_device(sink) && !assignments_find(assignments, sink->name))
			continue;
		bindings->list = must(
			reallocarray(bindings->list, bindings->count + 1, sizeof(*bindings->list)));
		bindings->list[bindings->count++] = bind_device(plan, graph, sink, assignments);
	}
}

void bindings_free(struct bindings *bindings)
{
	free(bindings->list);
}

const struct binding *binding_at_entry(const struct bindings *bindings, const struct node *entry)
{
	for (size_t i = 0; i < bindings->count; i++)
		if (bindings->list[i].entry == entry)
			return &bindings->list[i];
	return NULL;
}

const struct binding *binding_of_sink(const struct bindings *bindings, const struct node *sink)
{
	for (size_t i = 0; i < bindings->count; i++)
		if (bindings->list[i].sink == sink)
			return &bindings->list[i];
	return NULL;
}

/* A device can't switch to passthrough while its ports are linked, so then they are only in use. */
static bool needs_output(const struct graph *graph, const struct binding *binding)
{
	const struct node *stream;

	if (binding->outdated && binding->holding)
		return false;
	if (!binding->entry->takes_encoded ||
	    !spa_list_is_empty(&binding->sink->links[SPA_DIRECTION_INPUT]))
		return true;
	graph_for_each_node(stream, graph)
		if (stream->session.sink == binding->entry->object.serial &&
		    !spa_list_is_empty(&stream->ports[SPA_DIRECTION_OUTPUT]) &&
		    (stream->session.detached || stream_sink(stream)))
			return true;
	return false;
}

static void plan_output(struct plan *plan, const struct node *output, const struct binding *binding)
{
	const struct port *matched[MAX_PORTS], *port;
	const struct link *link;
	bool wanted = binding && needs_output(output->object.graph, binding) &&
	              match_ports(output, binding->entry, matched);

	node_for_each_link(link, output, SPA_DIRECTION_OUTPUT) {
		const struct port *from = link->port[SPA_DIRECTION_OUTPUT];

		if (link->node[SPA_DIRECTION_INPUT]->role == NODE_SINK &&
		    (!wanted || !from ||
		     matched[port_index(from)] != link->port[SPA_DIRECTION_INPUT]))
			plan_unlink(plan, link, "the instance is not playing to that sink now");
	}
	if (!wanted)
		return;
	node_for_each_port(port, output, SPA_DIRECTION_OUTPUT)
		if (!ports_link(port, matched[port_index(port)]))
			plan_link(plan, port, matched[port_index(port)], true,
			          "the instance plays to its device");
}

/* The target is a serial, so that a device that comes back is not given an unlinked filter. */
static void plan_smart(struct plan *plan, const struct node *sink, const struct binding *binding)
{
	const char *disabled = node_metadata(sink, STORE_FILTERS, KEY_SMART_DISABLED);
	bool enabled = disabled && !spa_atob(disabled);
	char target[NAME_BYTES];

	if (!binding || !binding->smart) {
		if (enabled &&
		    (binding || graph_sink_named(sink->object.graph, node_get(sink, KEY_DEVICE))))
			plan_metadata(plan, STORE_FILTERS, sink, KEY_SMART_DISABLED, JSON, "true",
			              "the session manager is to send nothing to this instance");
		return;
	}
	snprintf(target, sizeof(target), "{ \"object.serial\": \"%" PRIu64 "\" }",
	         binding->device->object.serial);
	if (!same(node_metadata(sink, STORE_FILTERS, KEY_SMART_TARGET), target))
		plan_metadata(plan, STORE_FILTERS, sink, KEY_SMART_TARGET, JSON, target,
		              "the instance belongs to this device");
	if (!enabled)
		plan_metadata(plan, STORE_FILTERS, sink, KEY_SMART_DISABLED, JSON, "false",
		              "the session manager is to send the device's streams through it");
}

/* The binding of the device that an instance was made for, or NULL. */
static const struct binding *binding_after(const struct bindings *bindings, const struct node *sink)
{
	struct node *device = graph_sink_named(sink->object.graph, node_get(sink, KEY_DEVICE));

	return device ? binding_at_entry(bindings, device_entry(device)) : NULL;
}

/* What a patchbay or a JACK client has linked into an instance outlives that instance. */
static void plan_user_links(struct plan *plan, const struct node *sink,
                            const struct binding *binding)
{
	struct channel_map from, to;
	const struct link *link;

	if (!binding)
		return;

	const struct node *successor = binding->sink ? binding->sink : binding->entry;

	node_channel_map(sink, SPA_DIRECTION_INPUT, &from);
	node_channel_map(successor, SPA_DIRECTION_INPUT, &to);
	node_for_each_link(link, sink, SPA_DIRECTION_INPUT) {
		const struct port *source = link->port[SPA_DIRECTION_OUTPUT];

		if (link->by_hand || link_by_session(link) || !source ||
		    !link->port[SPA_DIRECTION_INPUT] || node_pid(source->node) == node_pid(sink))
			continue;

		int index =
			channel_map_match(&from, port_index(link->port[SPA_DIRECTION_INPUT]), &to);

		plan_unlink(plan, link, "the instance is going");
		if (index >= 0)
			plan_link(plan, source,
			          node_port_at(successor, SPA_DIRECTION_INPUT, (uint32_t)index),
			          false, "it was linked to the instance that is going");
	}
}

static void plan_volume(struct plan *plan, const struct node *node, enum spa_direction side)
{
	if ((node->volume_changed || node->channels.muted) && node_count_ports(node, side) > 0)
		plan_full_volume(plan, node);
}

/* The volume keys act on the default sink, and an instance has no volume. */
static void plan_default(struct plan *plan, const struct node *sink)
{
	if (!is_picked(sink))
		return;

	json_object *pick = must(json_object_new_object());

	json_object_object_add(pick, "name", json_object_new_string(node_get(sink, KEY_DEVICE)));
	plan_metadata(plan, STORE_DEFAULT, NULL, KEY_CONFIGURED_SINK, JSON,
	              json_object_to_json_string_ext(pick, JSON_C_TO_STRING_NOSLASHESCAPE),
	              "picking an instance means picking its device");
	json_object_put(pick);
}

void plan_instances(struct plan *plan, struct graph *graph, const struct bindings *bindings)
{
	const struct node *sink;

	/* Those in use go first, so that streams pass straight from one filter to the next. */
	for (size_t i = 0; i < bindings->count; i++)
		if (bindings->list[i].sink && sink_is_instance(bindings->list[i].sink))
			plan_smart(plan, bindings->list[i].sink, &bindings->list[i]);

	graph_for_each_sink(sink, graph) {
		struct node *output = sink->group ? filter_member(sink, NODE_PLAYBACK) : NULL;
		const struct binding *binding = binding_of_sink(bindings, sink);

		if (!sink_is_instance(sink) || !output)
			continue;
		plan_volume(plan, sink, SPA_DIRECTION_INPUT);
		plan_volume(plan, output, SPA_DIRECTION_OUTPUT);
		plan_output(plan, output, binding);
		quirk_renew_inactive_links(plan, output);
		plan_default(plan, sink);
		if (binding)
			continue;

		const struct binding *next = binding_after(bindings, sink);

		/* With neither enabled, the session manager would link streams to the device. */
		if (!next || !next->sink || !next->holding)
			plan_smart(plan, sink, NULL);
		plan_user_links(plan, sink, next);
	}
}
