/* SPDX-License-Identifier: MIT */
/* What the module knows of the node, beyond spa_node. */
#pragma once

#include "dsp/engine.h"

#define NODE_LIBRARY "velour/libspa-velour"
#define NODE_FACTORY "velour.effects"
/* As in filter-chain, where it is the name of the graph's node. */
#define CONTROL_PREFIX "velour:"
/* Enough for the node's largest param, the Props. */
#define PARAM_BYTES (VELOUR_N_PARAMS * 80)

/* The meters since the last reading. */
struct reading {
	float input_peak[2], output_peak[2]; /* linear, of the processed pair */
	float load;                          /* time spent over time played */
	struct velour_meters engine;
};

/* A second interface of the node's handle, for the main thread. */
#define PROBE_INTERFACE "Spa:Pointer:Interface:Velour:Probe"

struct probe {
	/* Starts or stops the measuring. */
	void (*watch)(struct probe *probe, bool on);
	/* Leaves `reading` as it is if no block has been played since the last call. */
	void (*read)(struct probe *probe, struct reading *reading);

	/* The host may set this. It is called several times a second while the node is started. */
	void (*on_tick)(void *data, bool sounding);
	void *data;
};
