/* SPDX-License-Identifier: MIT */
/* What programs that load velour.so need to know of it. This knows no host, not even ladspa.h. */
#pragma once

#include <stddef.h>

#include "dsp/layout.h"
#include "dsp/params.h"

#define LADSPA_MAX_CHANNELS 8

/* In the order of ladspa_descriptor(). */
enum ladspa_label_id {
	LABEL_STEREO,
	LABEL_SIDECHAIN,
	LABEL_SURROUND,
	LABEL_MONO,
	N_LABELS
};

struct ladspa_label {
	const char *name, *title;
	/* Audio ports, each list ended by NULL. Sidechain inputs follow the channels'. */
	const char *const *inputs, *const *outputs;
	uint32_t channels;
	bool has_positions; /* a control for each channel says what it is */
};

extern const struct ladspa_label ladspa_labels[N_LABELS];
extern const char *const ladspa_position_controls[LADSPA_MAX_CHANNELS];

/* The values of those controls. From POSITION_FIRST on, they count through enum velour_position. */
enum {
	POSITION_UNUSED = -1,
	POSITION_USUAL = 0, /* as in FL FR FC LFE RL RR SL SR */
	POSITION_FIRST = 1,
	POSITION_HIGHEST = 63,
};

/* How to put the plugin in front of a device. */
struct ladspa_wiring {
	const struct ladspa_label *label;
	/* Channel c goes to label->inputs[port[c]], and comes from label->outputs[port[c]]. */
	uint8_t port[LADSPA_MAX_CHANNELS];
	/* If label->has_positions: the value for each of ladspa_position_controls. */
	float position[LADSPA_MAX_CHANNELS];
};

/* Takes names as velour_position_of() does. -EINVAL unless there are 1 to LADSPA_MAX_CHANNELS. */
int ladspa_wire(struct ladspa_wiring *wiring, const char *const *positions, uint32_t channels);

/*
 * An input control is a row of the table, or else ladspa_position_controls[id - VELOUR_N_PARAMS].
 */
#define LADSPA_MAX_CONTROLS (VELOUR_N_PARAMS + LADSPA_MAX_CHANNELS)
/* The `latency` output stands after this many of them. */
#define LADSPA_CONTROLS_BEFORE_LATENCY 68

/* Lists a label's input controls in the order of their ports, and returns how many there are. */
size_t ladspa_list_controls(const struct ladspa_label *label, int ids[LADSPA_MAX_CONTROLS]);
