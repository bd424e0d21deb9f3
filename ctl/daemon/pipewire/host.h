/* SPDX-License-Identifier: MIT */
/* PipeWire as a host. */
#pragma once

#include "ctl/daemon/host.h"

/* NULL if its library can't be set up. */
struct host *pipewire_host_new(const struct context *context);
