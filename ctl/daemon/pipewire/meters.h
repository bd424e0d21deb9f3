/* SPDX-License-Identifier: MIT */
/* The node in whose Props a native Velour publishes its meters. */
#pragma once

#include "ctl/common/meter.h"
#include "ctl/graph/graph.h"

bool meters_belong_to(const struct node *node, const struct node *sink);

/* Asks for readings for the next METERS_LEASE_MS. -ENOTSUP if the sink has none. */
int meters_lease(const struct node *sink);

/* One reading. Its meters point into the pod, and into `numbers`. */
struct reading {
	struct meter meters[MAX_METERS];
	float numbers[MAX_METERS];
	size_t count;
};

void meters_read(const struct spa_pod *props, struct reading *reading);
