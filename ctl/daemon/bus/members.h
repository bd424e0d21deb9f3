/* SPDX-License-Identifier: MIT */
/* The parts of the interface, a file for each. */
#pragma once

#include "ctl/daemon/bus/interface.h"

int methods_add(struct interface *interface);
int presets_add(struct interface *interface);
int apps_add(struct interface *interface);
int history_add(struct interface *interface);
int audition_add(struct interface *interface);

int corrections_add(struct interface *interface);
/* The files that a device's correction came from, or "" if it has none. */
void describe_correction(const struct state *state, const char *id, char summary[NAME_BYTES]);

int devices_add(struct interface *interface);
/* Its description, or its id if it is not plugged in. */
const char *device_title(const struct service *service, const char *id);

int properties_add(struct interface *interface);
void properties_announce(struct interface *interface);
void properties_free(struct interface *interface);

/* Meters flow only while a client watches. */
int meters_add(struct interface *interface);
void meters_publish(struct interface *interface, const char *node, const struct meter *meters,
                    size_t count);
void meters_free(struct interface *interface);
