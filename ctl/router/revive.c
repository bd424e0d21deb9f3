/* SPDX-License-Identifier: MIT */
#include "ctl/router/revive.h"

#include <signal.h>

#include "base/log.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"
#include "ctl/graph/requests.h"

/* Also long enough for systemd to restart a velourd that has just been ended. */
#define PERIOD_MSEC 600
#define MAX_SILENCES 3

static bool is_service(const struct object *client)
{
	return client && same(pw_properties_get(client->props, PW_KEY_APP_NAME), SERVICE_NAME);
}

void reviver_notice(struct reviver *reviver, const struct object *object)
{
	if (object->kind == OBJECT_CLIENT && is_service(object))
		reviver->client = object->id;
}

static void check_service(struct reviver *reviver, struct object *client)
{
	pid_t pid = pw_properties_get_int32(client->props, PW_KEY_SEC_PID, 0);
	uint64_t cpu_nsec = process_cpu_nsec(pid);

	reviver->silences =
		cpu_nsec != 0 && cpu_nsec == reviver->cpu_nsec ? reviver->silences + 1 : 0;
	reviver->cpu_nsec = cpu_nsec;
	if (reviver->silences < MAX_SILENCES) {
		registry_wake(reviver->registry, client);
		return;
	}
	log_fault(&(struct fault){ SERVICE_NAME " has frozen, and is replaced" });
	process_kill(pid);
}

/* A second velourd ends at once, so it does no harm to start one too many. */
static void on_timer(void *data)
{
	struct reviver *reviver = data;
	struct object *client =
		graph_find(&reviver->registry->graph, reviver->client, OBJECT_CLIENT);
	struct fault fault;

	if (is_service(client))
		check_service(reviver, client);
	else if (process_spawn((char *[]){ reviver->program, NULL }, -1, &fault) < 0)
		log_fault(&fault);
	timer_start(&reviver->timer, PERIOD_MSEC);
}

void reviver_update(struct reviver *reviver, bool is_needed)
{
	if (!is_needed) {
		timer_stop(&reviver->timer);
		reviver->cpu_nsec = 0;
	} else if (!timer_running(&reviver->timer)) {
		timer_start(&reviver->timer, PERIOD_MSEC);
	}
}

int reviver_init(struct reviver *reviver, sd_event *loop, struct registry *registry, char *program)
{
	*reviver = (struct reviver){ .registry = registry, .program = program };
	signal(SIGCHLD, SIG_IGN);
	return timer_init(&reviver->timer, loop, on_timer, reviver);
}
