/* SPDX-License-Identifier: MIT */
/* Starts velourd: as a unit where there is a user manager, or as a plain process. */
#pragma once

#include <stdbool.h>

#include <systemd/sd-bus.h>

#include "base/fault.h"

/* Whether a systemd user manager is on this bus, and has Velour's units. */
bool manager_has_units(sd_bus *bus);

/* Calls the user manager, and discards the reply. */
int manager_call(sd_bus *bus, struct fault *fault, const char *method, const char *types, ...);

/* This doesn't wait for the program to be ready. */
int launch_service(sd_bus *bus, struct fault *fault);
