/* SPDX-License-Identifier: MIT */
/* The sample rate of a filter, which PipeWire doesn't publish. */
#pragma once

#include "ctl/graph/graph.h"

/* The rate at which a Velour plays to its device, or would; 0 if that is unknown. */
uint32_t find_rate(const struct node *sink, const struct node *device);
