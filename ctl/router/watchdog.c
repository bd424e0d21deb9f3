/* SPDX-License-Identifier: MIT */
/*
 * A request to a frozen client would hold up our own connection. So the sign of life is the
 * process's CPU time, which moves with every cycle that it plays.
 */
#include "ctl/router/watchdog.h"

#include <signal.h>

#include "base/log.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"
#include "ctl/graph/topology.h"

/* Longer than any cycle: 16384 frames at 8 kHz. */
#define FROZEN_USEC (2200 * USEC_PER_MSEC)

static bool is_negotiating(const struct link *link)
{
	return link->state == PW_LINK_STATE_NEGOTIATING || link->state == PW_LINK_STATE_ALLOCATING;
}

static bool has_work(const struct node *sink)
{
	const struct link *link;

	if (sink->state == PW_NODE_STATE_RUNNING)
		return true;
	node_for_each_link(link, sink, SPA_DIRECTION_INPUT)
		if (is_negotiating(link) ||
		    link->node[SPA_DIRECTION_OUTPUT]->state == PW_NODE_STATE_RUNNING)
			return true;
	return false;
}

static void check(struct node *sink, uint64_t now_usec)
{
	pid_t pid = node_pid(sink);
	uint64_t cpu_nsec = process_cpu_nsec(pid);
	struct fault fault;

	if (cpu_nsec == 0 || cpu_nsec != sink->cpu_nsec || sink->progress_usec == 0) {
		sink->cpu_nsec = cpu_nsec;
		sink->progress_usec = now_usec;
	} else if (now_usec - sink->progress_usec > FROZEN_USEC) {
		fault_set(&fault, 0, "%s has frozen, and is ended", sink->name);
		log_fault(&fault);
		process_kill(pid);
	}
}

bool watchdog_check(struct graph *graph, uint64_t now_usec)
{
	struct node *sink;
	bool any = false;

	graph_for_each_sink(sink, graph) {
		if (sink_is_instance(sink) && has_work(sink)) {
			check(sink, now_usec);
			any = true;
		} else {
			sink->progress_usec = 0;
		}
	}
	return any;
}
