/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/router.h"

#include <unistd.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"

#define RESTART_PAUSE_MSEC 100
#define FAILURE_PAUSE_MSEC 2000
/* A router that has done no work this long after it was woken has frozen. */
#define CHECK_MSEC 1000
#define RUNTIME_PROBE "router.probe"

static const struct object *find_client(const struct router *router)
{
	const struct object *client =
		graph_find(&router->registry->graph, router->client, OBJECT_CLIENT);

	return client && same(pw_properties_get(client->props, PW_KEY_APP_NAME), ROUTER_NAME)
	               ? client
	               : NULL;
}

static pid_t pid_of(const struct object *client)
{
	return client ? pw_properties_get_int32(client->props, PW_KEY_SEC_PID, 0) : 0;
}

/* The router wakes for every file that is moved into the runtime folder. */
static void probe(struct router *router)
{
	struct fault fault;

	if (timer_running(&router->check) || !find_client(router))
		return;
	router->cpu_nsec = process_cpu_nsec(pid_of(find_client(router)));
	if (runtime_write(RUNTIME_PROBE, "", &fault) >= 0)
		timer_start(&router->check, CHECK_MSEC);
}

static void on_check(void *data)
{
	struct router *router = data;
	pid_t pid = pid_of(find_client(router));

	if (router->cpu_nsec != 0 && router->cpu_nsec == process_cpu_nsec(pid)) {
		log_fault(&(struct fault){ ROUTER_NAME " has frozen, and is replaced" });
		process_kill(pid);
	} else if (router->probe_again) {
		probe(router);
	}
	router->probe_again = false;
}

static void expect_work(struct router *router)
{
	router->probe_again |= timer_running(&router->check);
	probe(router);
}

void router_notice(struct router *router, struct object *object)
{
	if (object->kind == OBJECT_LINK)
		expect_work(router);
	if (object->kind != OBJECT_CLIENT ||
	    !same(pw_properties_get(object->props, PW_KEY_APP_NAME), ROUTER_NAME))
		return;
	router->client = object->id;
	registry_bind(router->registry, object);
}

/* One that can't take the lock ends at once, since its predecessor is only just going. */
static void keep_running(struct router *router)
{
	pid_t pid = pid_of(find_client(router));

	if (pid != 0) {
		child_release(&router->starting);
		if (pid != router->checked_pid && !process_runs_file(pid, router_path().text))
			process_kill(pid);
		router->checked_pid = pid;
		return;
	}
	if (router->starting.ended) {
		bool failed = router->starting.status != 0;

		child_release(&router->starting);
		timer_start(&router->pause, failed ? FAILURE_PAUSE_MSEC : RESTART_PAUSE_MSEC);
	}
	if (router->starting.pid || timer_running(&router->pause))
		return;

	struct path program = router_path(), own_folder = program_path("");
	char *argv[] = { program.text, own_folder.text, NULL };

	router->failure.text[0] = '\0';
	if (child_start(&router->starting, argv, -1, &router->failure) < 0)
		log_debug("%s", router->failure.text);
}

static uint64_t fingerprint_of(const struct assignments *assignments)
{
	const uint64_t whole[] = { assignments->cookie, assignments->up, assignments->attenuates,
		                   assignments->apps.revision };

	return hash_bytes(hash_bytes(HASH_START, whole, sizeof(whole)), assignments->list,
	                  assignments->count * sizeof(*assignments->list));
}

bool router_assign(struct router *router, struct assignments *assignments)
{
	assignments->cookie = router->registry->graph.cookie;
	if (fingerprint_of(assignments) != router->fingerprint) {
		assignments->generation = router->generation = timer_now_usec();
		if (assignments_save(assignments, &router->failure) < 0)
			return false;
		router->fingerprint = fingerprint_of(assignments);
		expect_work(router);
	}
	keep_running(router);

	const struct object *client = find_client(router);

	return client &&
	       pw_properties_get_uint64(client->props, KEY_ROUTER_DONE, 0) == router->generation;
}

void router_dismiss(struct router *router)
{
	router->fingerprint = 0;
	unlink(runtime_path(RUNTIME_ASSIGNMENTS).text);
}

int router_init(struct router *router, struct registry *registry, const struct context *context)
{
	*router = (struct router){ .registry = registry };

	int res = timer_init(&router->pause, context->loop, context->changed, context->data);

	if (res < 0)
		return res;
	return timer_init(&router->check, context->loop, on_check, router);
}

void router_free(struct router *router)
{
	child_release(&router->starting);
	timer_free(&router->pause);
	timer_free(&router->check);
}
