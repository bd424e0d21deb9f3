/* SPDX-License-Identifier: MIT */
/* The steps that policies add to a plan. */
#pragma once

#include "ctl/router/plan.h"

void plan_unlink(struct plan *plan, const struct link *link, const char *reason);
/* The ports may come in either order. */
void plan_link(struct plan *plan, const struct port *one, const struct port *other, bool marked,
               const char *reason);
void plan_metadata(struct plan *plan, enum store store, const struct node *subject, const char *key,
                   const char *type, const char *value, const char *reason);
void plan_full_volume(struct plan *plan, const struct node *node);
void plan_suspend(struct plan *plan, const struct node *node, const char *reason);
/* Reads the default metadata again, because of that node. */
void plan_reread(struct plan *plan, const struct node *node, const char *reason);

/* Whether less than `msec` has passed since then. If so, the plan is made again when it has. */
bool plan_within(struct plan *plan, uint64_t since_usec, uint64_t msec);
/* The same, since a condition began to hold. `since_usec` keeps that time between plans. */
bool plan_just_begun(struct plan *plan, bool holds, uint64_t *since_usec, uint64_t msec);

/*
 * The port of `to` that stands for port `index` of `from`, or -1. Channels go by name, and by their
 * order where names repeat. If some have no namesake but the counts are equal, all go by order.
 */
int channel_map_match(const struct channel_map *from, uint32_t index, const struct channel_map *to);

/* The link between two ports, which may come in either order; or NULL. */
const struct link *ports_link(const struct port *one, const struct port *other);
