/* SPDX-License-Identifier: MIT */
/* Passes the native node's meters on to the clients that have asked for them, while they live. */
#include "spa-plugin/meters.h"
#include "ctl/common/names.h"
#include "ctl/common/util.h"
#include "ctl/daemon/request.h"

#define RENEW_MSEC (METERS_LEASE_MS / 3)

static int lease(const struct service *service)
{
	struct host *host = service->host;

	return host && host->ops->lease_meters ? host->ops->lease_meters(host) : -ENOTSUP;
}

/* A failure is passed over, since the node may be in the middle of a restart. */
static void renew(void *data)
{
	struct service *service = data;

	if (sd_bus_track_count(service->meters.clients) == 0)
		return;
	lease(service);
	timer_start(&service->meters.lease, RENEW_MSEC);
}

METHOD(watch_meters)
{
	struct service *service = request->service;
	int on;
	int res = sd_bus_message_read(request->call, "b", &on);

	if (res < 0)
		return res;
	if (!on)
		return sd_bus_track_remove_sender(service->meters.clients, request->call);

	res = service_need_velour(service, &request->fault);
	if (res < 0)
		return res;
	if (lease(service) < 0)
		return fault_set(&request->fault, -ENOTSUP,
		                 "only the native engine on PipeWire has meters; switch to it with "
		                 "`velourctl up --engine native`");
	timer_start(&service->meters.lease, RENEW_MSEC);
	return sd_bus_track_add_sender(service->meters.clients, request->call);
}

static int append_curve(sd_bus_message *signal, const struct meter *meter)
{
	int res = sd_bus_message_open_container(signal, 'v', "ad");

	if (res >= 0)
		res = sd_bus_message_open_container(signal, 'a', "d");
	for (uint32_t i = 0; res >= 0 && i < meter->count; i++)
		res = sd_bus_message_append(signal, "d", (double)meter->values[i]);
	if (res >= 0)
		res = sd_bus_message_close_container(signal);
	return res < 0 ? res : sd_bus_message_close_container(signal);
}

static int append_meter(sd_bus_message *signal, const struct meter *meter)
{
	if (meter->count == 1)
		return sd_bus_message_append(signal, "{sv}", meter->name, "d",
		                             (double)meter->values[0]);

	int res = sd_bus_message_open_container(signal, 'e', "sv");

	if (res >= 0)
		res = sd_bus_message_append(signal, "s", meter->name);
	if (res >= 0)
		res = append_curve(signal, meter);
	return res < 0 ? res : sd_bus_message_close_container(signal);
}

void meters_publish(struct service *service, const struct meter *meters, size_t count)
{
	AUTO_MESSAGE sd_bus_message *signal = NULL;

	if (sd_bus_track_count(service->meters.clients) == 0)
		return;

	int res = sd_bus_message_new_signal(service->context.bus, &signal, BUS_OBJECT,
	                                    BUS_INTERFACE, "Meters");

	if (res >= 0)
		res = sd_bus_message_open_container(signal, 'a', "{sv}");
	for (size_t i = 0; res >= 0 && i < count; i++)
		res = append_meter(signal, &meters[i]);
	if (res >= 0 && sd_bus_message_close_container(signal) >= 0)
		sd_bus_send(NULL, signal, NULL);
}

int meters_add(struct service *service)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("WatchMeters", SD_BUS_ARGS("b", on), SD_BUS_NO_RESULT,
		                        watch_meters, 0),
		SD_BUS_SIGNAL_WITH_ARGS("Meters", SD_BUS_ARGS("a{sv}", readings), 0),
		SD_BUS_VTABLE_END,
	};
	const struct host_context *context = &service->context;
	int res = sd_bus_track_new(context->bus, &service->meters.clients, NULL, NULL);

	if (res >= 0)
		res = timer_init(&service->meters.lease, context->loop, renew, service);
	return res < 0 ? res
	               : sd_bus_add_object_vtable(context->bus, NULL, BUS_OBJECT, BUS_INTERFACE,
	                                          vtable, service);
}

void meters_free(struct service *service)
{
	timer_free(&service->meters.lease);
	sd_bus_track_unref(service->meters.clients);
}
