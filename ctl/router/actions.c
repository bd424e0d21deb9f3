/* SPDX-License-Identifier: MIT */
#include "ctl/router/actions.h"

#include "ctl/common/util.h"

static void add(struct plan *plan, struct action action)
{
	if (plan->count == plan->room) {
		plan->room = 2 * plan->room + 16;
		plan->actions = must(reallocarray(plan->actions, plan->room, sizeof(action)));
	}
	plan->actions[plan->count++] = action;
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		free(plan->actions[i].value);
	free(plan->actions);
	*plan = (struct plan){ 0 };
}

void plan_unlink(struct plan *plan, const struct link *link, const char *reason)
{
	add(plan, (struct action){ .kind = ACTION_UNLINK, .reason = reason, .link = link });
}

void plan_link(struct plan *plan, const struct port *one, const struct port *other, bool marked,
               const char *reason)
{
	bool forward = one->direction == SPA_DIRECTION_OUTPUT;

	add(plan, (struct action){ .kind = ACTION_LINK,
	                           .reason = reason,
	                           .output = forward ? one : other,
	                           .input = forward ? other : one,
	                           .marked = marked });
}

void plan_metadata(struct plan *plan, enum store store, const struct node *subject, const char *key,
                   const char *type, const char *value, const char *reason)
{
	add(plan, (struct action){ .kind = ACTION_METADATA,
	                           .reason = reason,
	                           .node = subject,
	                           .store = store,
	                           .key = key,
	                           .type = type,
	                           .value = value ? must(strdup(value)) : NULL });
}

void plan_full_volume(struct plan *plan, const struct node *node)
{
	add(plan, (struct action){ .kind = ACTION_FULL_VOLUME,
	                           .reason = "only the device has a volume",
	                           .node = node });
}

void plan_suspend(struct plan *plan, const struct node *node, const char *reason)
{
	add(plan, (struct action){ .kind = ACTION_SUSPEND, .reason = reason, .node = node });
}

void plan_reread(struct plan *plan, const struct node *node, const char *reason)
{
	add(plan, (struct action){ .kind = ACTION_REREAD, .reason = reason, .node = node });
}

bool plan_within(struct plan *plan, uint64_t since_usec, uint64_t msec)
{
	uint64_t end = since_usec + msec * USEC_PER_MSEC;

	if (plan->now_usec >= end)
		return false;
	plan->timers++;
	if (plan->wake_usec == 0 || end < plan->wake_usec)
		plan->wake_usec = end;
	return true;
}

bool plan_just_begun(struct plan *plan, bool holds, uint64_t *since_usec, uint64_t msec)
{
	if (!holds)
		*since_usec = 0;
	else if (*since_usec == 0)
		*since_usec = plan->now_usec;
	return holds && plan_within(plan, *since_usec, msec);
}

static int namesake(const struct channel_map *from, uint32_t index, const struct channel_map *to)
{
	uint32_t earlier = 0;

	for (uint32_t i = 0; i < index; i++)
		earlier += same(from->name[i], from->name[index]);
	for (uint32_t i = 0; i < to->count; i++)
		if (same(to->name[i], from->name[index]) && earlier-- == 0)
			return (int)i;
	return -1;
}

int channel_map_match(const struct channel_map *from, uint32_t index, const struct channel_map *to)
{
	if (from->count != to->count)
		return namesake(from, index, to);
	if (memcmp(from->name, to->name, from->count * sizeof(from->name[0])) == 0)
		return (int)index;
	for (uint32_t i = 0; i < from->count; i++)
		if (namesake(from, i, to) < 0)
			return (int)index;
	return namesake(from, index, to);
}

/* The search starts from the first port, which should be that of the node with fewer links. */
const struct link *ports_link(const struct port *one, const struct port *other)
{
	const struct link *link;

	node_for_each_link(link, one->node, one->direction)
		if (link->port[one->direction] == one && link->port[other->direction] == other)
			return link;
	return NULL;
}
