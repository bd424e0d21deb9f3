/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pulse/loop.h"

#include <pulse/rtclock.h>
#include <pulse/timeval.h>
#include <pulse/xmalloc.h>

#include "ctl/common/util.h"

/* libpulse sets this bit of tv_usec in a time that is on the monotonic clock. */
#define MONOTONIC_MARK (1L << 30)

/* libpulse's three kinds of event are opaque to it, so one struct serves for all. */
struct event {
	pa_mainloop_api *api;
	sd_event_source *source;
	void *data;
	pa_io_event_cb_t on_io;
	pa_time_event_cb_t on_time;
	pa_defer_event_cb_t on_defer;
	struct timeval time;
};

static struct event *event_new(struct event fields)
{
	return pa_xmemdup(&fields, sizeof(fields));
}

static void event_free(void *opaque)
{
	struct event *event = opaque;

	sd_event_source_disable_unref(event->source);
	pa_xfree(event);
}

static uint32_t to_epoll(pa_io_event_flags_t flags)
{
	return (flags & PA_IO_EVENT_INPUT ? EPOLLIN : 0U) |
	       (flags & PA_IO_EVENT_OUTPUT ? EPOLLOUT : 0U);
}

static int on_io(UNUSED sd_event_source *source, int fd, uint32_t happened, void *data)
{
	struct event *event = data;
	unsigned flags = (happened & EPOLLIN ? PA_IO_EVENT_INPUT : 0U) |
	                 (happened & EPOLLOUT ? PA_IO_EVENT_OUTPUT : 0U) |
	                 (happened & EPOLLHUP ? PA_IO_EVENT_HANGUP : 0U) |
	                 (happened & EPOLLERR ? PA_IO_EVENT_ERROR : 0U);

	event->on_io(event->api, data, fd, (pa_io_event_flags_t)flags, event->data);
	return 0;
}

static pa_io_event *io_new(pa_mainloop_api *api, int fd, pa_io_event_flags_t flags,
                           pa_io_event_cb_t callback, void *data)
{
	struct event *event =
		event_new((struct event){ .api = api, .data = data, .on_io = callback });

	sd_event_add_io(api->userdata, &event->source, fd, to_epoll(flags), on_io, event);
	return (pa_io_event *)event;
}

static void io_enable(pa_io_event *event, pa_io_event_flags_t flags)
{
	sd_event_source_set_io_events(((struct event *)event)->source, to_epoll(flags));
}

static void io_free(pa_io_event *event)
{
	event_free(event);
}

static int on_time(UNUSED sd_event_source *source, UNUSED uint64_t now, void *data)
{
	struct event *event = data;

	event->on_time(event->api, data, &event->time, event->data);
	return 0;
}

static uint64_t to_monotonic(struct timeval time)
{
	struct timeval now;

	if (time.tv_usec & MONOTONIC_MARK) {
		time.tv_usec &= ~MONOTONIC_MARK;
		return pa_timeval_load(&time);
	}
	pa_gettimeofday(&now);
	return pa_rtclock_now() +
	       (pa_timeval_cmp(&time, &now) > 0 ? pa_timeval_diff(&time, &now) : 0);
}

static void time_restart(pa_time_event *opaque, const struct timeval *time)
{
	struct event *event = (struct event *)opaque;

	if (time) {
		event->time = *time;
		sd_event_source_set_time(event->source, to_monotonic(*time));
	}
	sd_event_source_set_enabled(event->source, time ? SD_EVENT_ONESHOT : SD_EVENT_OFF);
}

static pa_time_event *time_new(pa_mainloop_api *api, const struct timeval *time,
                               pa_time_event_cb_t callback, void *data)
{
	struct event *event =
		event_new((struct event){ .api = api, .data = data, .on_time = callback });

	sd_event_add_time(api->userdata, &event->source, CLOCK_MONOTONIC, 0, 0, on_time, event);
	time_restart((pa_time_event *)event, time);
	return (pa_time_event *)event;
}

static void time_free(pa_time_event *event)
{
	event_free(event);
}

static int on_defer(UNUSED sd_event_source *source, void *data)
{
	struct event *event = data;

	event->on_defer(event->api, data, event->data);
	return 0;
}

static void defer_enable(pa_defer_event *event, int on)
{
	sd_event_source_set_enabled(((struct event *)event)->source,
	                            on ? SD_EVENT_ON : SD_EVENT_OFF);
}

static pa_defer_event *defer_new(pa_mainloop_api *api, pa_defer_event_cb_t callback, void *data)
{
	struct event *event =
		event_new((struct event){ .api = api, .data = data, .on_defer = callback });

	sd_event_add_defer(api->userdata, &event->source, on_defer, event);
	defer_enable((pa_defer_event *)event, true);
	return (pa_defer_event *)event;
}

static void defer_free(pa_defer_event *event)
{
	event_free(event);
}

/* A client that has no streams never asks for destroy callbacks, nor to quit. */
pa_mainloop_api pulse_loop_api(sd_event *loop)
{
	return (pa_mainloop_api){
		.userdata = loop,
		.io_new = io_new,
		.io_enable = io_enable,
		.io_free = io_free,
		.time_new = time_new,
		.time_restart = time_restart,
		.time_free = time_free,
		.defer_new = defer_new,
		.defer_enable = defer_enable,
		.defer_free = defer_free,
	};
}
