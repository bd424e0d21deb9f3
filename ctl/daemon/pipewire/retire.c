/* SPDX-License-Identifier: MIT */
/* The end of an instance that has been replaced, or whose device has gone. */
#include "ctl/daemon/pipewire/instances.h"

#include "base/log.h"
#include "ctl/common/process.h"
#include "ctl/graph/topology.h"

/* How long streams are given to leave an instance that has been replaced. */
#define RETIRE_MSEC 2500
/* How long the session manager is given to see that they have. */
#define VACATED_MSEC 200

static bool is_in_use(const struct instances *instances, const struct node *sink)
{
	const struct instance *instance = instances_find(instances, node_get(sink, KEY_DEVICE));

	return instance && (instance->sink == sink->object.serial ||
	                    (instance->starting.pid && instance->starting.pid == node_pid(sink)));
}

/* WirePlumber 0.5 pauses the players that it still believes to be linked to a sink that goes. */
static bool is_vacated(struct instances *instances, struct node *sink)
{
	if (sink_is_fed(sink)) {
		sink->vacated_usec = UINT64_MAX;
		return false;
	}
	if (sink->vacated_usec == UINT64_MAX)
		sink->vacated_usec = timer_now_usec();
	return !sink->object.graph->stores[STORE_FILTERS] ||
	       !instances_within(instances, sink->vacated_usec, VACATED_MSEC);
}

bool instances_retire(struct instances *instances, bool router_done)
{
	struct node *sink;
	bool all_gone = true;

	graph_for_each_sink(sink, &instances->registry->graph) {
		if (!sink_is_instance(sink) || is_in_use(instances, sink))
			continue;
		all_gone = false;
		if (sink->retired_usec == 0)
			sink->retired_usec = timer_now_usec();
		if ((is_vacated(instances, sink) && router_done) ||
		    !instances->registry->graph.stores[STORE_DEFAULT] ||
		    !instances_within(instances, sink->retired_usec, RETIRE_MSEC)) {
			log_debug("end %s", sink->name);
			process_kill(node_pid(sink));
		}
	}
	return all_gone;
}
