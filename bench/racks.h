/* SPDX-License-Identifier: MIT */
/* What the speed benchmark compares: Velour, and the fastest chain that its peers can build. */
#pragma once

#include "bench/host.h"

struct contest {
	const char *name;
	const struct unit *velour[2], *peers[7]; /* each ends with NULL */
};

enum {
	WHOLE,
	NO_SUPPRESSOR,
	SUPPRESSOR,
	BASS,
	ROOM,
	CHORUS,
	LIMITER,
	OVERSAMPLING_LIMITER,
	DEFAULTS,
	FIRST_ALONE,
	IDLE_LIMITER = FIRST_ALONE + 8,
	BYPASS,
	N_CONTESTS
};

extern const struct contest contests[N_CONTESTS];
