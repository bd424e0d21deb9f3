/* SPDX-License-Identifier: MIT */
/*
 * A request to a frozen client would hold up our own connection. So the sign of life is the
 * process's CPU time, which moves with every cycle that it plays.
 */
#include "ctl/router/watchdog.h"

#include <spa/utils/string.h>

#include "base/log.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"
#include "ctl/graph/requests.h"
#include "ctl/graph/topology.h"
#include "ctl/router/plan.h"

/* Longer than any cycle: 16384 frames at 8 kHz. */
#define FROZEN_USEC (2200 * USEC_PER_MSEC)
#define USUAL_RATE 48000
#define USUAL_QUANTUM_LIMIT 8192

/* Takes note of when the node's process last used CPU time. */
static void read_progress(struct node *node, uint64_t now_usec)
{
	uint64_t cpu_nsec = process_cpu_nsec(node_pid(node));

	if (cpu_nsec == 0 || cpu_nsec != node->cpu_nsec || node->progress_usec == 0) {
		node->cpu_nsec = cpu_nsec;
		node->progress_usec = now_usec;
	}
}

/* A process that is idle may only be waiting for another. So it is woken half way to the limit. */
static bool cannot_wake(struct registry *registry, struct node *node, uint64_t now_usec,
                        uint64_t limit_usec)
{
	if (now_usec - node->progress_usec <= limit_usec / 2)
		return false;
	if (node->woken_usec < node->progress_usec) {
		registry_wake(registry, node_client(node));
		node->woken_usec = now_usec;
	}
	return now_usec - node->woken_usec > limit_usec / 2;
}

static uint32_t setting(const struct graph *graph, const char *key, uint32_t otherwise)
{
	uint32_t value = 0;

	spa_atou32(graph_metadata(graph, STORE_SETTINGS, key), &value, 10);
	return value > 0 ? value : otherwise;
}

/* Two of the longest cycles that the server's settings allow. */
static uint64_t stall_usec(const struct graph *graph)
{
	uint32_t limit = SPA_MAX(graph->quantum_limit, (uint32_t)USUAL_QUANTUM_LIMIT);
	uint32_t rate =
		setting(graph, "clock.force-rate", setting(graph, "clock.rate", USUAL_RATE));

	return 2 * USEC_PER_SEC * limit / SPA_MIN(rate, (uint32_t)USUAL_RATE);
}

/* Other nodes may run in the server, whichever client has made them. */
static bool plays_in_its_client(const struct node *node)
{
	return (node->role == NODE_PLAYBACK || node_is_jack(node)) && !node_get(node, KEY_DEVICE);
}

/* Until the app answers, the server completes no other link either. */
static bool is_being_linked(const struct node *app)
{
	const struct link *link;

	node_for_each_link(link, app, SPA_DIRECTION_OUTPUT)
		if (link->state == PW_LINK_STATE_NEGOTIATING ||
		    link->state == PW_LINK_STATE_ALLOCATING)
			return true;
	return false;
}

bool watchdog_awaits_app(const struct graph *graph)
{
	const struct node *node;

	graph_for_each_node(node, graph)
		if (plays_in_its_client(node) && (node->stalled || is_being_linked(node)))
			return true;
	return false;
}

void watchdog_find_stopped(struct graph *graph)
{
	struct node *node;

	graph_for_each_node(node, graph) {
		if (!plays_in_its_client(node) || node->state != PW_NODE_STATE_RUNNING ||
		    !node_flag(node, PW_KEY_NODE_AUTOCONNECT) ||
		    !process_is_stopped(node_pid(node)))
			continue;
		node->cpu_nsec = process_cpu_nsec(node_pid(node));
		node->progress_usec = node->woken_usec = LONG_AGO_USEC;
		node->stalled = true;
		node_touch(node);
	}
}

/* One that is linked around an instance is moved too when that goes. */
static bool depends_on_velour(struct node *app)
{
	return app->state == PW_NODE_STATE_RUNNING &&
	       (app->session.detached || graph_trace_first(app).velour);
}

/* An app stays stalled until its program runs again. */
static void check_app(struct watch *watch, struct registry *registry, struct node *app,
                      uint64_t now_usec, uint64_t limit_usec)
{
	bool is_awaited = app->stalled || is_being_linked(app);

	if (!is_awaited && !depends_on_velour(app)) {
		app->progress_usec = 0;
		return;
	}
	read_progress(app, now_usec);

	bool stalled = cannot_wake(registry, app, now_usec, limit_usec);

	watch->goes_on = true;
	if (stalled == app->stalled)
		return;
	app->stalled = stalled;
	watch->has_news = true;
	node_touch(app);
}

static bool link_touches(const struct link *link, const struct node *node)
{
	return link->node[SPA_DIRECTION_OUTPUT] == node || link->node[SPA_DIRECTION_INPUT] == node;
}

/* The links of other programs that may wait for an instance. Any link that is not ready may. */
static uint64_t hash_waiting_links(const struct node *sink, const struct node *device)
{
	uint64_t hash = HASH_START;
	const struct node *source;
	const struct link *link;

	graph_for_each_node(source, sink->object.graph) {
		if (node_get(source, KEY_DEVICE))
			continue;
		node_for_each_link(link, source, SPA_DIRECTION_OUTPUT) {
			const uint64_t parts[] = { link->object.serial, (uint64_t)link->state,
				                   (uint64_t)source->state };

			if (link->state < PW_LINK_STATE_PAUSED || link_touches(link, sink) ||
			    link_touches(link, device))
				hash = hash_bytes(hash, parts, sizeof(parts));
		}
	}
	return hash;
}

/* An instance that has failed to start stays suspended, although an app's link to it is active. */
static bool is_due_to_run(const struct node *sink, const struct node *output)
{
	const struct link *link;

	node_for_each_link(link, sink, SPA_DIRECTION_INPUT) {
		const struct node *app = link->node[SPA_DIRECTION_OUTPUT];

		if (link->state == PW_LINK_STATE_ACTIVE && app->state == PW_NODE_STATE_RUNNING &&
		    plays_in_its_client(app))
			return true;
	}
	return sink->state == PW_NODE_STATE_RUNNING ||
	       (output && output->state == PW_NODE_STATE_RUNNING);
}

/*
 * No state tells that an app is waiting for an instance: it may look just as if it were paused. So
 * an instance has to show a sign of life while it runs, and once after each change to those
 * links. A device that starts waits for its instance, and the server's other links wait for that.
 */
static bool has_frozen(struct registry *registry, struct node *sink, uint64_t now_usec)
{
	const struct node *output = filter_member(sink, NODE_PLAYBACK);

	if (!sink->is_watched)
		sink->progress_usec = 0;
	read_progress(sink, now_usec);
	/* If it were woken, its main thread could answer for a blocked audio thread. */
	if (is_due_to_run(sink, output)) {
		sink->is_watched = true;
		sink->waiting_links = 0;
		return now_usec - sink->progress_usec > FROZEN_USEC;
	}

	uint64_t links = hash_waiting_links(sink, output ? stream_sink(output) : NULL);
	bool has_answered = sink->progress_usec == now_usec;

	sink->is_watched = links != HASH_START && (links != sink->waiting_links || !has_answered);
	sink->waiting_links = links;
	return sink->is_watched && cannot_wake(registry, sink, now_usec, FROZEN_USEC);
}

struct watch watchdog_check(struct registry *registry, uint64_t now_usec)
{
	uint64_t limit_usec = stall_usec(&registry->graph);
	struct node *node;
	struct watch watch = { 0 };
	struct fault fault;

	graph_for_each_sink(node, &registry->graph) {
		if (sink_is_instance(node) && has_frozen(registry, node, now_usec)) {
			fault_set(&fault, 0, "%s has frozen, and is ended", node->name);
			log_fault(&fault);
			process_kill(node_pid(node));
		}
		watch.goes_on |= node->is_watched ||
		                 (sink_is_velour(node) && node->state == PW_NODE_STATE_RUNNING);
	}
	graph_for_each_node(node, &registry->graph)
		if (plays_in_its_client(node))
			check_app(&watch, registry, node, now_usec, limit_usec);
	return watch;
}
