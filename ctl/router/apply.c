/* SPDX-License-Identifier: MIT */
#include "ctl/router/apply.h"

#include "base/log.h"
#include "ctl/common/util.h"
#include "ctl/graph/pods.h"
#include "ctl/graph/requests.h"

#define VOLUME_POD_BYTES 1024

static const char *position_of(const struct port *port)
{
	return port ? port->position : "?";
}

static void unlink_ports(struct registry *registry, const struct action *action)
{
	const struct link *link = action->link;

	log_debug("unlink %s:%s from %s:%s: %s", link->node[SPA_DIRECTION_OUTPUT]->name,
	          position_of(link->port[SPA_DIRECTION_OUTPUT]),
	          link->node[SPA_DIRECTION_INPUT]->name,
	          position_of(link->port[SPA_DIRECTION_INPUT]), action->reason);
	registry_unlink(registry, link);
}

static void link_ports(struct registry *registry, const struct action *action)
{
	log_debug("link %s:%s to %s:%s: %s", action->output->node->name, action->output->position,
	          action->input->node->name, action->input->position, action->reason);
	registry_link(registry, action->output, action->input,
	              action->marked ? HAND_LINK_PATH : NULL);
}

static void set_metadata(struct registry *registry, const struct action *action)
{
	log_debug("set %s of %s to %s: %s", action->key,
	          action->node ? action->node->name : "the server",
	          or_else(action->value, "nothing"), action->reason);
	registry_set_metadata(registry, action->store,
	                      action->node ? action->node->object.id : PW_ID_CORE, action->key,
	                      action->type, action->value);
}

static void set_full_volume(struct registry *registry, const struct action *action)
{
	const struct node *node = action->node;
	uint8_t buffer[VOLUME_POD_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
	struct volume full = volume_full(node_count_ports(
		node, node->role == NODE_SINK ? SPA_DIRECTION_INPUT : SPA_DIRECTION_OUTPUT));

	log_debug("set %s to full volume: %s", node->name, action->reason);
	registry_set_props(registry, node, pod_volume(&builder, &full));
	/* A volume key has reached it, so it may be the default, which PipeWire can fail to say. */
	registry_reread(registry, STORE_DEFAULT);
}

static void suspend(struct registry *registry, const struct action *action)
{
	log_debug("suspend %s: %s", action->node->name, action->reason);
	registry_suspend(registry, action->node);
}

static void reread(struct registry *registry, const struct action *action)
{
	log_debug("read the metadata again for %s: %s", action->node->name, action->reason);
	registry_reread(registry, STORE_DEFAULT);
}

void plan_apply(const struct plan *plan, struct registry *registry)
{
	static void (*const senders[])(struct registry *, const struct action *) = {
		[ACTION_UNLINK] = unlink_ports,   [ACTION_LINK] = link_ports,
		[ACTION_METADATA] = set_metadata, [ACTION_FULL_VOLUME] = set_full_volume,
		[ACTION_SUSPEND] = suspend,       [ACTION_REREAD] = reread,
	};

	for (size_t i = 0; i < plan->count; i++)
		senders[plan->actions[i].kind](registry, &plan->actions[i]);
}

uint64_t plan_fingerprint(const struct plan *plan)
{
	uint64_t hash = HASH_START;

	for (const struct action *action = plan->actions; action < plan->actions + plan->count;
	     action++) {
		const uint64_t parts[] = {
			action->kind,
			action->link ? action->link->object.serial : 0,
			action->output ? action->output->object.serial : 0,
			action->input ? action->input->object.serial : 0,
			action->node ? action->node->object.serial : 0,
		};

		hash = hash_bytes(hash, parts, sizeof(parts));
	}
	return hash;
}
