/* SPDX-License-Identifier: MIT */
/* A small LADSPA host: a stereo rack of plugins in series. It exits with a message on any error. */
#pragma once

#include <ladspa.h>
#include <stddef.h>

#define HOST_MAX_BLOCK 8192
#define HOST_MAX_PORTS 1024
#define HOST_MAX_INSTANCES 10

struct control {
	const char *name; /* the start of a port's name */
	float value;
};

/* A mono plugin runs once for each channel. Other controls keep their defaults. */
struct unit {
	const char *file, *label;
	struct control controls[136];
};

struct rack {
	size_t n_units, n_instances;
	struct instance {
		const LADSPA_Descriptor *plugin;
		LADSPA_Handle handle;
		float control[HOST_MAX_PORTS];
	} instance[HOST_MAX_INSTANCES];
	/* Units take turns at reading one pair and writing the other. */
	_Alignas(64) float audio[2][2][HOST_MAX_BLOCK + 16];
};

/*
 * `units` ends with NULL. A file with no slash, which may be a pattern, is looked for in
 * $LADSPA_PATH or /usr/lib/ladspa.
 */
struct rack *rack_new(const struct unit *const *units, unsigned long rate);
void rack_free(struct rack *rack);

void rack_fill(struct rack *rack, const float *left, const float *right, size_t frames);
void rack_run(struct rack *rack, size_t frames);

/* A port's default, as ladspa.h tells hosts to work it out. */
float ladspa_default(const LADSPA_PortRangeHint *hint, unsigned long rate);
