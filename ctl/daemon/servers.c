/* SPDX-License-Identifier: MIT */
/*
 * systemd starts a server when its socket is opened. That would undo a stop, and pipewire-pulse
 * started at the wrong moment can leave WirePlumber without devices. So unless the user asks, a
 * socket is opened only when there is another sign that its server runs.
 */
#include "ctl/daemon/servers.h"

#include <errno.h>
#include <unistd.h>

#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/host.h"
#include "ctl/daemon/pulse/host.h"

/* pipewire-pulse doesn't take this name. */
#define PULSE_BUS_NAME "org.PulseAudio1"
#define PIPEWIRE_LOCK "pipewire-0.lock"
/* A sign appears a moment before its server listens, and goes a moment after it has stopped. */
#define FIRST_RETRY_MSEC 50
#define MAX_RETRIES 6

static enum host_status status_of(const struct host *host)
{
	return host ? host->ops->status(host) : HOST_ABSENT;
}

void servers_connect(struct servers *servers)
{
	if (!servers->pulse_runs)
		servers->pipewire->ops->connect(servers->pipewire);
	if (servers->pulse && (servers->pulse_runs || status_of(servers->pipewire) == HOST_ABSENT))
		servers->pulse->ops->connect(servers->pulse);
}

static void on_retry(void *data)
{
	struct servers *servers = data;

	if (servers->pulse_runs)
		servers->pulse->ops->connect(servers->pulse);
	else if (runtime_has("../" PIPEWIRE_LOCK))
		servers->pipewire->ops->connect(servers->pipewire);
	if (++servers->retries < MAX_RETRIES)
		timer_start(&servers->timer, (uint64_t)FIRST_RETRY_MSEC << servers->retries);
	servers->context->changed(servers->context->data);
}

static void retry_soon(struct servers *servers)
{
	servers->retries = 0;
	timer_start(&servers->timer, FIRST_RETRY_MSEC);
}

/* Beside PulseAudio, PipeWire runs for video, and may see the same cards without playing. */
struct host *servers_pick(struct servers *servers)
{
	struct host *last = servers->active;
	struct host *best = servers->pulse_runs || status_of(servers->pulse) != HOST_ABSENT
	                            ? servers->pulse
	                            : servers->pipewire;

	servers->active = status_of(best) == HOST_ABSENT ? NULL : best;
	if (status_of(servers->active) >= HOST_BUSY) {
		timer_stop(&servers->timer);
		servers->retries = 0;
	} else if (last && !servers->active && servers->retries == 0) {
		retry_soon(servers);
	}
	return servers->active;
}

static int on_new_file(UNUSED sd_event_source *source, const struct inotify_event *event,
                       void *servers)
{
	if (event->len > 0 && strncmp(event->name, "pipewire", strlen("pipewire")) == 0)
		retry_soon(servers);
	return 0;
}

static int on_pulse_owner(sd_bus_message *signal, void *data, UNUSED sd_bus_error *error)
{
	struct servers *servers = data;
	const char *owner;

	if (sd_bus_message_read(signal, "sss", NULL, NULL, &owner) < 0)
		return 0;
	servers->pulse_runs = owner[0];
	retry_soon(servers);
	return 0;
}

static int watch_pulse(struct servers *servers)
{
	sd_bus *bus = servers->context->bus;
	int res = sd_bus_add_match(bus, &servers->pulse_watch,
	                           "type=signal,sender=org.freedesktop.DBus,"
	                           "member=NameOwnerChanged,arg0=" PULSE_BUS_NAME,
	                           on_pulse_owner, servers);

	servers->pulse_runs = sd_bus_get_name_creds(bus, PULSE_BUS_NAME, 0, NULL) >= 0;
	return res;
}

int servers_init(struct servers *servers, const struct context *context)
{
	int res;

	*servers = (struct servers){ .context = context, .pipewire = pipewire_host_new(context) };
#ifdef WITH_PULSEAUDIO
	servers->pulse = pulse_host_new(context);
#endif
	if (!servers->pipewire)
		return -ENOPKG;
	if ((res = timer_init(&servers->timer, context->loop, on_retry, servers)) < 0 ||
	    (servers->pulse && (res = watch_pulse(servers)) < 0) ||
	    (res = sd_event_add_inotify(context->loop, &servers->runtime_watch,
	                                runtime_path("..").text, IN_CREATE, on_new_file, servers)) <
	            0)
		return res;
	servers_connect(servers);
	return 0;
}

void servers_free(struct servers *servers)
{
	if (servers->pipewire)
		servers->pipewire->ops->free(servers->pipewire);
	if (servers->pulse)
		servers->pulse->ops->free(servers->pulse);
	timer_free(&servers->timer);
	sd_event_source_disable_unref(servers->runtime_watch);
	sd_bus_slot_unref(servers->pulse_watch);
}
