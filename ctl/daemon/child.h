/* SPDX-License-Identifier: MIT */
/* A process that velourd has started, for as long as its end is of interest. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include <systemd/sd-event.h>

#include "base/fault.h"

struct child {
	struct child *next;
	pid_t pid; /* 0 for none */
	bool ended;
	int status; /* as from waitpid() */
};

/* Reaps every child from now on, and calls `ended` afterwards. */
int children_watch(sd_event *loop, void (*ended)(void *data), void *data);

/* See process_spawn(). The struct must stay where it is until it is released. */
int child_start(struct child *child, char *const argv[], int output, struct fault *fault);
/* Lets the process run on by itself. */
void child_release(struct child *child);
void child_kill(struct child *child);
