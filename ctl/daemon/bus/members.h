/* SPDX-License-Identifier: MIT */
/* The parts of the interface, a file for each. */
#pragma once

#include "ctl/daemon/bus/interface.h"

int methods_add(struct interface *interface);
int presets_add(struct interface *interface);
int devices_add(struct interface *interface);
int apps_add(struct interface *interface);

int properties_add(struct interface *interface);
void properties_announce(struct interface *interface);
void properties_free(struct interface *interface);

/* Meters flow only while a client watches. */
int meters_add(struct interface *interface);
void meters_publish(struct interface *interface, const char *node, const struct meter *meters,
                    size_t count);
void meters_free(struct interface *interface);
