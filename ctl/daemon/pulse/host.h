/* SPDX-License-Identifier: MIT */
/* PulseAudio as a host. */
#pragma once

#include "ctl/daemon/host.h"

/* NULL if its library can't be set up. */
struct host *pulse_host_new(const struct context *context);
