/* SPDX-License-Identifier: MIT */
/* What both hosts decide in the same way. */
#include "ctl/daemon/host.h"

#include "base/text.h"
#include "ctl/common/util.h"

struct app_rule *app_rule_named(const struct state *state, const char *name)
{
	for (size_t i = 0; name && i < state->n_apps; i++)
		if (text_same(state->apps[i].name, name))
			return &state->apps[i];
	return NULL;
}

bool app_excluded(const struct state *state, const char *const names[], size_t count, bool is_call)
{
	for (size_t i = 0; i < count; i++) {
		const struct app_rule *rule = app_rule_named(state, names[i]);

		if (rule)
			return rule->excluded;
	}
	return is_call;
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

	fault_set(&text, 0, "%.*s%s%.*s", NODE_BYTES, node, route ? ":" : "", ROUTE_BYTES,
	          or_else(route, ""));
	COPY_TEXT(device->id, text.text);
	fault_set(&text, 0, "%.*s%s%.*s", NODE_BYTES, or_else(description, node), route ? ", " : "",
	          ROUTE_BYTES, route ? or_else(route_description, route) : "");
	COPY_TEXT(device->description, text.text);
}
