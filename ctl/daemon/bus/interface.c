/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/bus/interface.h"

#include "ctl/common/util.h"

#define DEVICES_OBJECT BUS_OBJECT "/device"

struct path object_path(const char *node)
{
	AUTO_FREE char *path = NULL;

	if (node)
		sd_bus_path_encode(DEVICES_OBJECT, node, &path);
	return path_of("%s", or_else(path, BUS_OBJECT));
}

struct target object_target(const struct interface *interface, const char *path)
{
	struct outputs *outputs = &interface->service->outputs;
	AUTO_FREE char *node = NULL;

	if (same(path, BUS_OBJECT))
		return (struct target){ outputs_default(outputs), false };
	sd_bus_path_decode(path, DEVICES_OBJECT, &node);
	return (struct target){ outputs_find(outputs, node), true };
}

static int find_object(UNUSED sd_bus *bus, const char *path, UNUSED const char *name, void *data,
                       void **found, UNUSED sd_bus_error *error)
{
	*found = data;
	return object_target(data, path).output != NULL;
}

int interface_add(struct interface *interface, const sd_bus_vtable *vtable)
{
	return sd_bus_add_fallback_vtable(interface->service->context.bus, NULL, BUS_OBJECT,
	                                  BUS_INTERFACE, vtable, find_object, interface);
}
