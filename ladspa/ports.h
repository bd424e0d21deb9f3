/* SPDX-License-Identifier: MIT */
/*
 * The ports of one label, in this order: inputs, outputs, sidechain inputs, one control for each
 * row of the parameter table, and the `latency` output.
 */
#pragma once

#include <ladspa.h>

#include "dsp/engine.h"

#define MAX_PORTS (2 * VELOUR_MAX_CHANNELS + 2 + VELOUR_N_PARAMS + 1)

struct ports {
	uint32_t channels;
	uint32_t first_side, first_control, latency;
	LADSPA_PortDescriptor kinds[MAX_PORTS];
	const char *names[MAX_PORTS];
	LADSPA_PortRangeHint hints[MAX_PORTS];
};

void ports_init(struct ports *ports, uint32_t channels, bool sidechain);
