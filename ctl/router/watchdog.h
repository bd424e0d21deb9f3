/* SPDX-License-Identifier: MIT */
/* Ends an instance that has frozen, since a frozen node stops all the sound of its device. */
#pragma once

#include "ctl/graph/graph.h"

#define WATCHDOG_PERIOD_MSEC 500

/* Returns whether any instance has work, and so has to be looked at again in a period. */
bool watchdog_check(struct graph *graph, uint64_t now_usec);
