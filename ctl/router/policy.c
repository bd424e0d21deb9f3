/* SPDX-License-Identifier: MIT */
#include "ctl/router/policy.h"

#include "ctl/common/util.h"
#include "ctl/router/parking.h"
#include "ctl/router/session.h"
#include "ctl/router/share.h"
#include "ctl/router/streams.h"

/*
 * Every link goes before any is made, so that no sound takes two ways at once, and before the
 * session manager hears of a change, so that none of ours is in its way.
 */
static void put_unlinks_first(struct plan *plan)
{
	struct action *sorted = must(calloc(plan->count + 1, sizeof(*sorted)));
	size_t count = 0;

	for (size_t i = 0; i < plan->count; i++)
		if (plan->actions[i].kind == ACTION_UNLINK)
			sorted[count++] = plan->actions[i];
	for (size_t i = 0; i < plan->count; i++)
		if (plan->actions[i].kind != ACTION_UNLINK)
			sorted[count++] = plan->actions[i];
	free(plan->actions);
	plan->actions = sorted;
	plan->room = count;
}

/* Streams depend on these too, and the graph knows nothing of their changes. */
static void notice_bindings(struct graph *graph, const struct bindings *bindings)
{
	const struct assignments *assignments = bindings->assignments;
	const uint64_t whole[] = { assignments->generation, assignments->attenuates,
		                   bindings->share != NULL, assignments->apps.revision };
	uint64_t hash = hash_bytes(HASH_START, whole, sizeof(whole));

	for (const struct binding *b = bindings->list; b < bindings->list + bindings->count; b++) {
		const uint64_t parts[] = {
			b->entry->object.serial,
			b->sink ? b->sink->object.serial : 0,
			b->sink && (b->sink->volume_changed || b->sink->channels.muted),
			b->usable,
			b->smart,
			b->holding,
			b->relinking,
		};

		hash = hash_bytes(hash, parts, sizeof(parts));
	}
	if (hash != graph->bindings_fingerprint)
		graph_touch(graph);
	graph->bindings_fingerprint = hash;
}

void plan_make(struct plan *plan, struct graph *graph, const struct assignments *assignments,
               uint64_t now_usec)
{
	struct bindings bindings;

	*plan = (struct plan){ .now_usec = now_usec };
	session_observe(plan, graph);
	bindings_find(&bindings, plan, graph, assignments);
	notice_bindings(graph, &bindings);
	/* A smart filter that is switched makes the session manager move the stalled app too. */
	if (!plan_parking(plan, graph))
		plan_instances(plan, graph, &bindings);
	plan_streams(plan, graph, &bindings);
	plan_share(plan, graph, &bindings);
	bindings_free(&bindings);
	put_unlinks_first(plan);
}
