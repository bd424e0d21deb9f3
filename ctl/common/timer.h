/* SPDX-License-Identifier: MIT */
/* A one-shot timer that costs nothing while it is off. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <systemd/sd-event.h>

struct timer {
	sd_event_source *source;
	void (*expired)(void *data);
	void *data;
};

int timer_init(struct timer *timer, sd_event *loop, void (*expired)(void *data), void *data);
void timer_free(struct timer *timer);

/* Replaces any earlier time. */
void timer_start(struct timer *timer, uint64_t msec);
void timer_stop(struct timer *timer);
bool timer_running(const struct timer *timer);

uint64_t timer_now_usec(void);
