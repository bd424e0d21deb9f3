/* SPDX-License-Identifier: MIT */
/* The router has to cut a link to a device before the first cycle, also on a busy machine. */
#pragma once

#include <systemd/sd-event.h>

/* Asks for real-time scheduling. That may come later, or never. */
void priority_raise(sd_event *loop);
