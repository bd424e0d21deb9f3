/* SPDX-License-Identifier: MIT */
/* An instance's control ports. LADSPA doesn't say when one changes, so each block has to look. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "dsp/params.h"

struct control_ports {
	const float *port[VELOUR_N_PARAMS]; /* or else the row's default */
	float values[VELOUR_N_PARAMS];
	bool is_stale; /* they are to be read even if none seems to have changed */

	/* Most ports belong to bands that are off, and of those only the type is watched. */
	size_t n_watched;
	const float *watched[VELOUR_N_PARAMS];
	uint32_t last_bits[VELOUR_N_PARAMS];
};

/* `port` may be NULL. */
void controls_connect(struct control_ports *controls, enum velour_param id, const float *port);

/* Returns whether `values` has been renewed. */
bool controls_read(struct control_ports *controls);
