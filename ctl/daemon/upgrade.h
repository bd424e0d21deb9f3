/* SPDX-License-Identifier: MIT */
/* Notices that velourd's own file has been replaced or removed. */
#pragma once

#include "ctl/common/timer.h"

struct upgrade {
	void (*replaced)(void *data);
	void (*removed)(void *data);
	void *data;
	sd_event_source *watch;
	struct timer timer;
	bool was_missing;
};

/* The caller has set the first three members. */
int upgrade_watch(struct upgrade *upgrade, sd_event *loop);
void upgrade_free(struct upgrade *upgrade);
