/* SPDX-License-Identifier: MIT */
/* Puts a service on the bus. */
#pragma once

#include "ctl/daemon/bus/interface.h"

/* For the service, with the interface as their data. */
extern const struct service_events bus_events;

int bus_init(struct interface *interface, struct service *service);
void bus_free(struct interface *interface);
