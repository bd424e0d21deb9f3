/* SPDX-License-Identifier: MIT */
#include "ctl/router/priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <systemd/sd-bus.h>

#include "ctl/common/util.h"

/* Above every ordinary process, and below every audio thread. */
#define PRIORITY 1
#define RTKIT "org.freedesktop.RealtimeKit1"
/* RTKit serves only a process that has agreed to be killed if it runs this long without a break. */
#define LONGEST_RUN_USEC 200000

static int on_answer(sd_bus_message *answer, UNUSED void *data, UNUSED sd_bus_error *error)
{
	sd_bus_close_unref(sd_bus_message_get_bus(answer));
	return 0;
}

/* PipeWire's module-rt would ask RTKit only for threads that it has made itself. */
void priority_raise(sd_event *loop)
{
	sd_bus *bus = NULL;

	if (sched_setscheduler(0, SCHED_RR | SCHED_RESET_ON_FORK,
	                       &(struct sched_param){ PRIORITY }) == 0)
		return;
	if (setrlimit(RLIMIT_RTTIME, &(struct rlimit){ LONGEST_RUN_USEC, LONGEST_RUN_USEC }) < 0 ||
	    sd_bus_open_system(&bus) < 0 || sd_bus_attach_event(bus, loop, 0) < 0 ||
	    sd_bus_call_method_async(bus, NULL, RTKIT, "/org/freedesktop/RealtimeKit1", RTKIT,
	                             "MakeThreadRealtime", on_answer, NULL, "tu",
	                             (uint64_t)getpid(), (uint32_t)PRIORITY) < 0)
		sd_bus_close_unref(bus);
}
