/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/flow.h"

#include "ctl/common/util.h"
#include "ctl/graph/topology.h"

/* The output of a filter has a group. A JACK client counts once it is linked to something. */
static bool is_app(const struct node *node)
{
	if (node_is_jack(node))
		return !spa_list_is_empty(&node->links[SPA_DIRECTION_OUTPUT]);
	return node->role == NODE_PLAYBACK && node->described && !node->group;
}

/* With `rules`, an app that is meant to go around Velour doesn't count. */
static bool is_fed_by_app(const struct node *node, const struct app_rules *rules)
{
	const struct link *link;

	node_for_each_link(link, node, SPA_DIRECTION_INPUT) {
		const struct node *source = link->node[SPA_DIRECTION_OUTPUT];

		if (source->state == PW_NODE_STATE_RUNNING && is_app(source) &&
		    !(rules && stream_bypass_reason(source, rules)))
			return true;
	}
	return false;
}

static bool is_fed_by_call(const struct node *node)
{
	const struct link *link;

	node_for_each_link(link, node, SPA_DIRECTION_INPUT) {
		const struct node *source = link->node[SPA_DIRECTION_OUTPUT];

		if (source->state == PW_NODE_STATE_RUNNING && is_app(source) &&
		    stream_is_call(source))
			return true;
	}
	return false;
}

struct tally {
	struct view *view;
	const struct app_rules *rules;
	const struct node *from;
};

static void find_playing(void *data, const struct trace *trace)
{
	const struct tally *tally = data;
	struct device_view *device = view_find(tally->view, trace->device->name);

	if (device && device->flow >= FLOW_AROUND && trace->velour &&
	    is_fed_by_app(tally->from, NULL))
		device->flow = FLOW_PLAYING;
	if (device && trace->velour && is_fed_by_call(tally->from))
		device->in_call = true;
}

static void find_around(void *data, const struct trace *trace)
{
	const struct tally *tally = data;
	struct device_view *device = view_find(tally->view, trace->device->name);

	if (device && device->flow == FLOW_IDLE && is_fed_by_app(tally->from, tally->rules))
		device->flow = FLOW_AROUND;
}

/* It starts from what apps play into, since there may be hundreds of apps. */
static void trace_inputs(const struct graph *graph, struct tally tally,
                         void (*visit)(void *data, const struct trace *trace))
{
	struct node *node;

	graph_for_each_fed(node, graph) {
		tally.from = node;
		graph_trace(node, visit, &tally);
	}
}

static const char *find_effects_program(const struct graph *graph)
{
	const struct node *sink;

	graph_for_each_sink(sink, graph)
		if (sink_effects_program(sink))
			return sink_effects_program(sink);
	return NULL;
}

void flow_complete(struct view *view, const struct graph *graph, const struct app_rules *rules)
{
	const char *program = find_effects_program(graph);
	struct tally tally = { .view = view, .rules = rules };

	trace_inputs(graph, tally, find_playing);
	trace_inputs(graph, tally, find_around);
	for (struct device_view *device = view->devices; device < view->devices + view->count;
	     device++) {
		if (device->flow == FLOW_AROUND && graph_screen_share(graph)) {
			fault_set(&device->problem, 0, "Velour steps aside while " SHARE_REASON);
			device->flow = FLOW_ASIDE;
		}
		if (!program || !device->is_default || device->flow < FLOW_AROUND)
			continue;
		fault_set(
			&device->problem, 0,
			"%s is running, and Velour steps aside for the apps that it takes; quit it "
			"to hear Velour",
			program);
		if (device->flow != FLOW_PLAYING)
			device->flow = FLOW_ASIDE;
	}
}

static void explain(struct app *app, const struct node *node, const struct trace *trace,
                    const struct app_rules *rules, struct fault *text)
{
	const char *program = trace->filter ? sink_effects_program(trace->filter) : NULL;
	const char *bypass = stream_bypass_reason(node, rules);

	if (app->through) {
		if (bypass && trace->filter)
			app->reason = "another filter mixes it with other apps first";
		return;
	}
	if (bypass) {
		app->reason = bypass;
	} else if (program) {
		fault_set(text, 0, "it plays through %s", program);
		app->reason = text->text;
	} else if (!trace->device) {
		app->reason = "it is linked to no device";
	} else if (graph_screen_share(node->object.graph)) {
		app->reason = SHARE_REASON;
	} else if (!node_flag(node, PW_KEY_NODE_AUTOCONNECT) || node_is_jack(node)) {
		app->reason = "it was linked to its device by hand";
	} else {
		app->reason = "its device has no Velour";
		app->misrouted = true;
	}
}

int flow_each_app(const struct graph *graph, const struct app_rules *rules, app_visitor *visit,
                  void *data)
{
	struct node *node;

	graph_for_each_node(node, graph) {
		if (!is_app(node))
			continue;

		struct trace trace = graph_trace_first(node);
		struct app app = {
			.name = or_else(node_get(node, PW_KEY_APP_NAME), node->name),
			.excluded = stream_is_excluded(node, rules),
			.through = trace.velour,
		};
		struct fault text;

		explain(&app, node, &trace, rules, &text);

		int res = visit(data, &app);

		if (res < 0)
			return res;
	}
	return 0;
}
