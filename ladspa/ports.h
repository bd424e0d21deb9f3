/* SPDX-License-Identifier: MIT */
/* The ports of one label, in this order: inputs, outputs, sidechain inputs, controls. */
#pragma once

#include <ladspa.h>

#include "ladspa/labels.h"

#define MAX_PORTS (2 * LADSPA_MAX_CHANNELS + 2 + LADSPA_MAX_CONTROLS + 1)

struct ports {
	const struct ladspa_label *label;
	const char *names[MAX_PORTS];
	uint32_t count, first_side, first_control, first_position, latency;
	int row[MAX_PORTS]; /* of the parameter table, or -1 */
	LADSPA_PortDescriptor kinds[MAX_PORTS];
	LADSPA_PortRangeHint hints[MAX_PORTS];
};

void ports_init(struct ports *ports, const struct ladspa_label *label);
