/* SPDX-License-Identifier: MIT */
#include "ctl/router/revive.h"

#include <inttypes.h>
#include <signal.h>

#include "base/log.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"

/* Also long enough for systemd to restart a velourd that has just been ended. */
#define PERIOD_MSEC 600
#define MAX_SILENCES 3
#define KEY_WAKE "velour.router.wake"

static bool is_service(const struct object *client)
{
	return client && same(pw_properties_get(client->props, PW_KEY_APP_NAME), SERVICE_NAME);
}

void reviver_notice(struct reviver *reviver, const struct object *object)
{
	if (object->kind == OBJECT_CLIENT && is_service(object))
		reviver->client = object->id;
}

/* velourd follows our client's properties. */
static void wake_service(const struct reviver *reviver)
{
	char now[NAME_BYTES];

	snprintf(now, sizeof(now), "%" PRIu64, timer_now_usec());
	pw_core_update_properties(reviver->registry->core,
	                          &SPA_DICT_INIT(&SPA_DICT_ITEM_INIT(KEY_WAKE, now), 1));
}

static void check_service(struct reviver *reviver, pid_t pid)
{
	uint64_t cpu_nsec = process_cpu_nsec(pid);

	reviver->silences =
		cpu_nsec != 0 && cpu_nsec == reviver->cpu_nsec ? reviver->silences + 1 : 0;
	reviver->cpu_nsec = cpu_nsec;
	if (reviver->silences < MAX_SILENCES) {
		wake_service(reviver);
		return;
	}
	log_fault(&(struct fault){ SERVICE_NAME " has frozen, and is replaced" });
	process_kill(pid);
}

/* A second velourd ends at once, so it does no harm to start one too many. */
static void on_timer(void *data)
{
	struct reviver *reviver = data;
	const struct object *client =
		graph_find(&reviver->registry->graph, reviver->client, OBJECT_CLIENT);
	struct fault fault;

	if (is_service(client))
		check_service(reviver, pw_properties_get_int32(client->props, PW_KEY_SEC_PID, 0));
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
