/* SPDX-License-Identifier: MIT */
/*
 * The service on the bus. BUS_OBJECT stands for the default device, and each device has an object
 * with the same interface below it. docs/dbus.md describes the members.
 */
#pragma once

#include "ctl/common/paths.h"
#include "ctl/daemon/service.h"

struct interface {
	struct service *service;
	bool serving; /* calls wait until the first look at the server */
	struct waiter *waiters;
	struct announced *announced;
	struct watchers *watchers;
	sd_bus_track *listener; /* the client whose audition plays, or NULL */
	struct timer lease;
};

/* NULL stands for the default device. */
struct path object_path(const char *node);
/* The device that a path stands for. Its output is NULL if there is no such device. */
struct target object_target(const struct interface *interface, const char *path);

/* Adds members to every object. Their handlers get the interface. */
int interface_add(struct interface *interface, const sd_bus_vtable *vtable);
