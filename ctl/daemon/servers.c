/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/servers.h"

#include <errno.h>

#include "ctl/common/paths.h"
#include "ctl/common/util.h"

/* A socket appears a moment before it listens. The tries double their gaps, and then end. */
#define FIRST_RETRY_MSEC 10
#define MAX_RETRIES 8

static enum host_status status_of(const struct host *host)
{
	return host ? host->ops->status(host) : HOST_ABSENT;
}

void servers_connect(struct servers *servers)
{
	servers->pipewire->ops->connect(servers->pipewire);
	if (status_of(servers->pulse) != HOST_ABSENT)
		servers->pulse->ops->connect(servers->pulse);
	servers->pulse_tried = false;
}

static void on_retry(void *data)
{
	struct servers *servers = data;

	servers_connect(servers);
	if (++servers->retries < MAX_RETRIES)
		timer_start(&servers->timer, (uint64_t)FIRST_RETRY_MSEC << servers->retries);
	servers->context->events->changed(servers->context->data);
}

static void retry_soon(struct servers *servers)
{
	servers->retries = 0;
	timer_start(&servers->timer, FIRST_RETRY_MSEC);
}

static int stop_at_first(UNUSED void *data, UNUSED const struct device *device)
{
	return -EEXIST;
}

/* Beside PulseAudio, PipeWire often runs for video alone. Then it has no devices. */
struct host *servers_pick(struct servers *servers)
{
	struct host *pipewire = servers->pipewire, *pulse = servers->pulse, *last = servers->active;
	enum host_status status = status_of(pipewire);
	bool has_devices = status >= HOST_BUSY &&
	                   pipewire->ops->each_device(pipewire, stop_at_first, NULL) < 0;

	if (pulse && !has_devices && status != HOST_CONNECTING && !servers->pulse_tried) {
		servers->pulse_tried = true;
		pulse->ops->connect(pulse);
	}
	if (status_of(pulse) >= HOST_BUSY ||
	    (status == HOST_ABSENT && status_of(pulse) != HOST_ABSENT) ||
	    (!has_devices && status_of(pulse) == HOST_CONNECTING))
		servers->active = pulse;
	else
		servers->active = status == HOST_ABSENT ? NULL : pipewire;

	if (servers->active && status_of(servers->active) >= HOST_BUSY &&
	    (has_devices || servers->active == pulse))
		timer_stop(&servers->timer);
	else if (last && status_of(last) == HOST_ABSENT && servers->was_known)
		retry_soon(servers);
	servers->was_known = status_of(servers->active) >= HOST_BUSY;
	return servers->active;
}

static void watch_pulse_folder(struct servers *servers);

static int on_new_file(UNUSED sd_event_source *source, const struct inotify_event *event,
                       void *data)
{
	struct servers *servers = data;
	const char *name = event->len > 0 ? event->name : "";

	if (same(name, "pulse"))
		watch_pulse_folder(servers);
	if (strncmp(name, "pipewire", strlen("pipewire")) == 0 || same(name, "pulse") ||
	    same(name, "native"))
		retry_soon(servers);
	return 0;
}

static void watch_pulse_folder(struct servers *servers)
{
	servers->pulse_watch = sd_event_source_disable_unref(servers->pulse_watch);
	sd_event_add_inotify(servers->context->loop, &servers->pulse_watch,
	                     runtime_path("../pulse").text, IN_CREATE, on_new_file, servers);
}

int servers_init(struct servers *servers, const struct host_context *context)
{
	*servers = (struct servers){ .context = context, .pipewire = pipewire_host_new(context) };
#ifdef WITH_PULSEAUDIO
	servers->pulse = pulse_host_new(context);
#endif
	int res = servers->pipewire ? timer_init(&servers->timer, context->loop, on_retry, servers)
	                            : -ENOPKG;

	if (res >= 0)
		res = sd_event_add_inotify(context->loop, &servers->runtime_watch,
		                           runtime_path("..").text, IN_CREATE, on_new_file,
		                           servers);
	if (res < 0)
		return res;
	watch_pulse_folder(servers);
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
	sd_event_source_disable_unref(servers->pulse_watch);
}
