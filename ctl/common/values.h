/* SPDX-License-Identifier: MIT */
/* Values in a D-Bus message. */
#pragma once

#include <systemd/sd-bus.h>

#include "dsp/params.h"

/* Appends those that are not NAN, as a{sd}. */
int append_values(sd_bus_message *message, const float values[VELOUR_N_PARAMS]);
/* The same, without the rows that are not in use. */
int append_values_in_use(sd_bus_message *message, const float values[VELOUR_N_PARAMS]);
