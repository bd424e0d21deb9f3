/* SPDX-License-Identifier: MIT */
#include "ctl/common/timer.h"

#include <time.h>

#include "ctl/common/util.h"

static int on_time(UNUSED sd_event_source *source, UNUSED uint64_t now, void *data)
{
	struct timer *timer = data;

	timer->expired(timer->data);
	return 0;
}

int timer_init(struct timer *timer, sd_event *loop, void (*expired)(void *data), void *data)
{
	*timer = (struct timer){ .expired = expired, .data = data };

	int res = sd_event_add_time(loop, &timer->source, CLOCK_MONOTONIC, 0, USEC_PER_MSEC,
	                            on_time, timer);

	if (res < 0)
		return res;
	return sd_event_source_set_enabled(timer->source, SD_EVENT_OFF);
}

void timer_free(struct timer *timer)
{
	timer->source = sd_event_source_disable_unref(timer->source);
}

/* The loop's own idea of now stands still while a handler checks a config or saves a file. */
uint64_t timer_now_usec(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * USEC_PER_SEC + (uint64_t)now.tv_nsec / 1000;
}

void timer_start(struct timer *timer, uint64_t msec)
{
	sd_event_source_set_time(timer->source, timer_now_usec() + msec * USEC_PER_MSEC);
	sd_event_source_set_enabled(timer->source, SD_EVENT_ONESHOT);
}

void timer_stop(struct timer *timer)
{
	sd_event_source_set_enabled(timer->source, SD_EVENT_OFF);
}

bool timer_running(const struct timer *timer)
{
	return timer->source && sd_event_source_get_enabled(timer->source, NULL) > 0;
}
