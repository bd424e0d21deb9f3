/* SPDX-License-Identifier: MIT */
/* What both hosts decide in the same way. */
#include "ctl/daemon/host.h"

#include <errno.h>

#include "ctl/common/util.h"
#include "settings/value.h"

const char *flow_name(enum flow flow)
{
	static const char *const names[] = {
		[FLOW_STOPPED] = "stopped", [FLOW_NO_DEVICE] = "no-device",
		[FLOW_ASIDE] = "aside",     [FLOW_AROUND] = "around",
		[FLOW_IDLE] = "idle",       [FLOW_PLAYING] = "playing",
	};

	return names[flow];
}

struct device_view *view_add(struct view *view, const struct device *device)
{
	view->devices = must(reallocarray(view->devices, view->count + 1, sizeof(*view->devices)));

	struct device_view *added = &view->devices[view->count++];

	*added = (struct device_view){ .device = *device };
	values_clear(added->sound.values);
	return added;
}

struct device_view *view_find(const struct view *view, const char *node)
{
	for (size_t i = 0; i < view->count; i++)
		if (same(view->devices[i].device.node, node))
			return &view->devices[i];
	return NULL;
}

void view_free(struct view *view)
{
	free(view->devices);
	*view = (struct view){ 0 };
}

/* A server's names are any bytes, D-Bus takes only UTF-8, and a fault is always that. */
void device_describe(struct device *device, const char *node, const char *description,
                     const char *route, const char *route_description)
{
	enum {
		NODE_BYTES = 170,
		ROUTE_BYTES = 70
	};
	struct fault text;

	COPY_TEXT(device->node, node);
	fault_set(&text, 0, "%.*s%s%.*s", NODE_BYTES, node, route ? ":" : "", ROUTE_BYTES,
	          or_else(route, ""));
	COPY_TEXT(device->id, text.text);
	fault_set(&text, 0, "%.*s%s%.*s", NODE_BYTES, or_else(description, node), route ? ", " : "",
	          ROUTE_BYTES, route ? or_else(route_description, route) : "");
	COPY_TEXT(device->description, text.text);
}

int engine_check_convolver(const char *engine, struct fault *fault)
{
	if (same(engine, ENGINE_NATIVE))
		return 0;
	return fault_set(fault, -ENOTSUP, "only the native engine plays impulse responses; %s",
	                 same(engine, ENGINE_FILTER_CHAIN)
	                         ? "run `velourctl up --engine native`, or put PipeWire's own "
	                           "convolver in your graph"
	                         : "it needs PipeWire in place of PulseAudio");
}
