/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/bus/bus.h"

#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"

static void on_updated(void *data)
{
	struct interface *interface = data;
	const struct service *service = interface->service;
	struct fault ignored;

	if (!interface->serving && service->knows_server) {
		interface->serving = true;
		sd_bus_attach_event(service->context.bus, service->context.loop,
		                    SD_EVENT_PRIORITY_NORMAL);
	}
	properties_announce(interface);
	waiters_answer(interface);
	if (service->leaving && !interface->waiters &&
	    service_reached(service, GOAL_DOWN, false, &ignored) > 0)
		sd_event_exit(service->context.loop, 0);
}

static void on_meters(void *interface, const char *node, const struct meter *meters, size_t count)
{
	meters_publish(interface, node, meters, count);
}

const struct service_events bus_events = { on_updated, on_meters };

int bus_init(struct interface *interface, struct service *service)
{
	int (*const parts[])(struct interface *) = { properties_add,  methods_add, presets_add,
		                                     devices_add,     apps_add,    meters_add,
		                                     corrections_add, history_add, audition_add };
	int res = 0;

	*interface = (struct interface){ .service = service };
	for (size_t i = 0; res >= 0 && i < N_ITEMS(parts); i++)
		res = parts[i](interface);
	return res;
}

void bus_free(struct interface *interface)
{
	waiters_free(interface);
	sd_bus_track_unref(interface->listener);
	meters_free(interface);
	properties_free(interface);
}
