/* SPDX-License-Identifier: MIT */
/*
 * velour-router: keeps streams linked as velourd has assigned. It is a process of its own so that
 * it is never kept waiting by a disk or a client, and carries on while velourd is dead or stalled.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/process.h"
#include "ctl/common/timer.h"
#include "ctl/common/util.h"
#include "ctl/graph/requests.h"
#include "ctl/graph/topology.h"
#include "ctl/router/apply.h"
#include "ctl/router/parking.h"
#include "ctl/router/policy.h"
#include "ctl/router/priority.h"
#include "ctl/router/revive.h"
#include "ctl/router/targets.h"
#include "ctl/router/watchdog.h"

/* A plan that keeps coming back is being refused. Each further try waits twice as long. */
#define FREE_REPEATS 3
#define MAX_REPEATS 12
#define FIRST_BACKOFF_MSEC 10

struct router {
	sd_event *loop;
	struct registry registry;
	struct assignments assignments;
	bool assigned; /* there is a file of assignments */
	bool started;
	struct reviver reviver;
	struct pw_proxy *parking; /* NULL while no app is stalled */
	struct timer wake, backoff, watchdog;
	uint64_t last_plan, done;
	bool has_unsaved_targets;
	unsigned repeats;
};

static bool has_hand_links(const struct graph *graph)
{
	const struct node *node;
	const struct link *link;

	graph_for_each_node(node, graph)
		node_for_each_link(link, node, SPA_DIRECTION_OUTPUT)
			if (link->by_hand)
				return true;
	return false;
}

static void report_done(struct router *router)
{
	char number[NAME_BYTES];
	struct spa_dict_item item = { KEY_ROUTER_DONE, number };
	struct spa_dict props = SPA_DICT_INIT(&item, 1);

	if (router->done == router->assignments.generation)
		return;
	router->done = router->assignments.generation;
	snprintf(number, sizeof(number), "%" PRIu64, router->done);
	pw_core_update_properties(router->registry.core, &props);
}

/* False if the plan has been refused too often to be sent now. */
static bool send_plan(struct router *router, const struct plan *plan)
{
	uint64_t hash = plan_fingerprint(plan);

	if (hash != router->last_plan)
		router->repeats = 0;
	else if (router->repeats == MAX_REPEATS || timer_running(&router->backoff))
		return false;
	router->last_plan = hash;
	if (++router->repeats > FREE_REPEATS)
		timer_start(&router->backoff,
		            (uint64_t)FIRST_BACKOFF_MSEC << (router->repeats - FREE_REPEATS));
	plan_apply(plan, &router->registry);
	return true;
}

/* Streams that play when a router starts are not held for an instance that they never had. */
static void start(struct router *router)
{
	struct node *sink;

	router->started = true;
	targets_load(&router->registry.graph);
	watchdog_find_stopped(&router->registry.graph);
	graph_for_each_sink(sink, &router->registry.graph)
		sink->uncovered_since_usec = sink->arrived_usec = LONG_AGO_USEC;
}

static void keep_parking(struct router *router, bool is_needed)
{
	if (is_needed && !router->parking) {
		router->parking = registry_add_silent_node(&router->registry, PARKING_NAME);
	} else if (router->parking && !watchdog_awaits_app(&router->registry.graph)) {
		pw_proxy_destroy(router->parking);
		router->parking = NULL;
	}
}

static void route(struct router *router)
{
	struct graph *graph = &router->registry.graph;
	uint64_t now = timer_now_usec();
	struct plan plan;

	graph->session_is_busy = process_is_busy(client_pid(graph_session_manager(graph)));
	plan_make(&plan, graph, &router->assignments, now);

	bool sent = plan.count > 0 && send_plan(router, &plan);

	if (plan.count == 0)
		router->last_plan = 0;
	if (plan.wake_usec)
		timer_start(&router->wake, (plan.wake_usec - now) / USEC_PER_MSEC + 1);
	else
		timer_stop(&router->wake);
	if (!sent && !plan.waiting && !router->registry.busy) {
		report_done(router);
		/* After `down`, it stays for as long as one of its links may have to give way. */
		if (!router->assigned && !has_hand_links(graph) && !watchdog_awaits_app(graph))
			sd_event_exit(router->loop, 0);
	}
	keep_parking(router, plan.needs_parking);
	reviver_update(&router->reviver, plan.needs_service);
	router->has_unsaved_targets |= plan.retargeted;
	if (!sent && router->has_unsaved_targets) {
		targets_save(graph);
		router->has_unsaved_targets = false;
	}
	plan_free(&plan);
}

static void on_changed(void *data)
{
	struct router *router = data;
	struct registry *registry = &router->registry;

	if (!registry->core) {
		sd_event_exit(router->loop, 0);
		return;
	}
	if (!registry->known || registry->requesting)
		return;
	if (!router->started)
		start(router);
	route(router);
	if (!timer_running(&router->watchdog))
		timer_start(&router->watchdog, WATCHDOG_PERIOD_MSEC);
}

static void on_watchdog(void *data)
{
	struct router *router = data;
	struct watch watch = watchdog_check(&router->registry, timer_now_usec());

	if (watch.goes_on)
		timer_start(&router->watchdog, WATCHDOG_PERIOD_MSEC);
	if (watch.has_news)
		on_changed(router);
}

static void on_added(void *data, struct object *object)
{
	struct router *router = data;

	if (object->kind == OBJECT_LINK)
		registry_bind(&router->registry, object);
	reviver_notice(&router->reviver, object);
}

static void on_lost(void *data)
{
	graph_kill_instances(&((struct router *)data)->registry.graph);
}

static void read_assignments(struct router *router)
{
	assignments_free(&router->assignments);
	router->assigned = assignments_load(&router->assignments) >= 0;
}

static int on_runtime_file(UNUSED sd_event_source *source, const struct inotify_event *event,
                           void *router)
{
	if (event->len > 0 && !same(event->name, RUNTIME_ASSIGNMENTS))
		return 0;
	read_assignments(router);
	watchdog_find_stopped(&((struct router *)router)->registry.graph);
	on_changed(router);
	return 0;
}

static int run(struct router *router, char *service)
{
	static const struct registry_events events = {
		.changed = on_changed,
		.added = on_added,
		.lost = on_lost,
	};
	int res;

	if ((res = sd_event_default(&router->loop)) < 0 ||
	    (res = timer_init(&router->wake, router->loop, on_changed, router)) < 0 ||
	    (res = timer_init(&router->backoff, router->loop, on_changed, router)) < 0 ||
	    (res = timer_init(&router->watchdog, router->loop, on_watchdog, router)) < 0 ||
	    (res = reviver_init(&router->reviver, router->loop, &router->registry, service)) < 0 ||
	    (res = sd_event_add_inotify(router->loop, NULL, runtime_path("").text,
	                                IN_MOVED_TO | IN_DELETE, on_runtime_file, router)) < 0 ||
	    (res = registry_init(&router->registry, router->loop, &events, router)) < 0 ||
	    (res = registry_connect(&router->registry, ROUTER_NAME)) < 0)
		return res;
	read_assignments(router);
	priority_raise(router->loop);
	return sd_event_loop(router->loop);
}

/* Its argument is velourd's folder. With the name too, `pkill -f velourd` would end both. */
int main(int argc, char **argv)
{
	static struct router router;
	int lock = open(runtime_path(RUNTIME_ROUTER_LOCK).text, O_WRONLY | O_CREAT | O_CLOEXEC,
	                S_IRUSR | S_IWUSR);
	struct path service = path_of("%s" SERVICE_NAME, argc > 1 ? argv[1] : "");
	struct fault fault;

	if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0)
		return EXIT_SUCCESS;

	int res = lock < 0 ? -errno : run(&router, service.text);

	if (res >= 0)
		return EXIT_SUCCESS;
	fault_cannot(&fault, res, "route", "PipeWire's streams");
	log_fault(&fault);
	return EXIT_FAILURE;
}
