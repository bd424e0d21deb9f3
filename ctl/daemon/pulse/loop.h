/* SPDX-License-Identifier: MIT */
/* Runs libpulse on an sd-event loop. */
#pragma once

#include <pulse/mainloop-api.h>
#include <systemd/sd-event.h>

pa_mainloop_api pulse_loop_api(sd_event *loop);
