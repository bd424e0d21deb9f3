/* SPDX-License-Identifier: MIT */
/* Passes the native node's meters on to the clients that have asked for them, while they live. */
#include "spa-plugin/meters.h"
#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"

#define RENEW_MSEC (METERS_LEASE_MS / 3)

/* The clients that watch one object. */
struct watchers {
	struct watchers *next;
	char *path;
	sd_bus_track *clients;
};

static int lease(const struct service *service, const struct output *output)
{
	struct host *host = service->host;

	return host && host->ops->lease_meters
	               ? host->ops->lease_meters(host, output->view.device.node)
	               : -ENOTSUP;
}

static const struct output *watched_output(const struct interface *interface,
                                           const struct watchers *watchers)
{
	return sd_bus_track_count(watchers->clients) > 0
	               ? object_target(interface, watchers->path).output
	               : NULL;
}

/* A failure is passed over, since the node may be in the middle of a restart. */
static void renew(void *data)
{
	struct interface *interface = data;

	for (const struct watchers *at = interface->watchers; at; at = at->next) {
		if (watched_output(interface, at))
			lease(interface->service, watched_output(interface, at));
		if (sd_bus_track_count(at->clients) > 0)
			timer_start(&interface->lease, RENEW_MSEC);
	}
}

static sd_bus_track *clients_of(struct interface *interface, const char *path)
{
	struct watchers **at = &interface->watchers;

	while (*at && !same((*at)->path, path))
		at = &(*at)->next;
	if (!*at) {
		*at = must(calloc(1, sizeof(**at)));
		(*at)->path = must(strdup(path));
		sd_bus_track_new(interface->service->context.bus, &(*at)->clients, NULL, NULL);
	}
	return must((*at)->clients);
}

METHOD(watch_meters)
{
	sd_bus_track *clients =
		clients_of(request->interface, sd_bus_message_get_path(request->call));
	int on;
	int res = sd_bus_message_read(request->call, "b", &on);

	if (res < 0)
		return res;
	if (!on)
		return sd_bus_track_remove_sender(clients, request->call);

	res = service_need_velour(request->service, request->target.output, &request->fault);
	if (res < 0)
		return res;
	if (lease(request->service, request->target.output) < 0)
		return fault_set(&request->fault, -ENOTSUP,
		                 "only the native engine on PipeWire has meters; switch to it with "
		                 "`velourctl up --engine native`");
	if (!timer_running(&request->interface->lease))
		timer_start(&request->interface->lease, RENEW_MSEC);
	return sd_bus_track_add_sender(clients, request->call);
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
	if (res < 0)
		return res;
	return sd_bus_message_close_container(signal);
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
	if (res < 0)
		return res;
	return sd_bus_message_close_container(signal);
}

static void emit(sd_bus *bus, const char *path, const struct meter *meters, size_t count)
{
	AUTO_MESSAGE sd_bus_message *signal = NULL;
	int res = sd_bus_message_new_signal(bus, &signal, path, BUS_INTERFACE, "Meters");

	if (res >= 0)
		res = sd_bus_message_open_container(signal, 'a', "{sv}");
	for (size_t i = 0; res >= 0 && i < count; i++)
		res = append_meter(signal, &meters[i]);
	if (res >= 0 && sd_bus_message_close_container(signal) >= 0)
		sd_bus_send(NULL, signal, NULL);
}

void meters_publish(struct interface *interface, const char *node, const struct meter *meters,
                    size_t count)
{
	for (const struct watchers *at = interface->watchers; at; at = at->next) {
		const struct output *output = watched_output(interface, at);

		if (output && same(output->view.device.node, node))
			emit(interface->service->context.bus, at->path, meters, count);
	}
}

int meters_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("WatchMeters", SD_BUS_ARGS("b", on), SD_BUS_NO_RESULT,
		                        watch_meters, 0),
		SD_BUS_SIGNAL_WITH_ARGS("Meters", SD_BUS_ARGS("a{sv}", readings), 0),
		SD_BUS_VTABLE_END,
	};
	int res = timer_init(&interface->lease, interface->service->context.loop, renew, interface);

	if (res < 0)
		return res;
	return interface_add(interface, vtable);
}

void meters_free(struct interface *interface)
{
	timer_free(&interface->lease);
	for (struct watchers *watchers; (watchers = interface->watchers); free(watchers)) {
		interface->watchers = watchers->next;
		sd_bus_track_unref(watchers->clients);
		free(watchers->path);
	}
}
