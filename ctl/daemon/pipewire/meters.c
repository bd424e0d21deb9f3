/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/meters.h"

#include <math.h>

#include "ctl/common/util.h"
#include "ctl/graph/pods.h"
#include "spa-plugin/meters.h"
#include "spa-plugin/props.h"

bool meters_belong_to(const struct node *node, const struct node *sink)
{
	size_t length = strlen(sink->name);

	return strncmp(node->name, sink->name, length) == 0 &&
	       same(node->name + length, METERS_NODE_SUFFIX);
}

int meters_lease(const struct node *sink)
{
	const struct node *node;
	uint8_t buffer[NAME_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));

	graph_for_each_node(node, sink->object.graph) {
		if (!meters_belong_to(node, sink))
			continue;
		pw_node_set_param((struct pw_node *)node->object.proxy, SPA_PARAM_Props, 0,
		                  pod_switch(&builder, METERS_WATCH, true));
		return 0;
	}
	return -ENOTSUP;
}

void meters_read(const struct spa_pod *props, struct reading *reading)
{
	struct props_reader reader = props_open(props);
	size_t count = 0;

	for (struct prop item; count < MAX_METERS && props_next(&reader, &item);) {
		float *number = &reading->numbers[count];

		*number = item.number;
		if (item.curve)
			reading->meters[count++] =
				(struct meter){ item.name, item.curve, item.count };
		else if (!isnan(item.number) && !same(item.name, METERS_WATCH))
			reading->meters[count++] = (struct meter){ item.name, number, 1 };
	}
	reading->count = count;
}
