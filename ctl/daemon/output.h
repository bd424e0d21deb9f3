/* SPDX-License-Identifier: MIT */
/* What velourd knows of each device. */
#pragma once

#include "ctl/daemon/host.h"
#include "settings/preset.h"

/* How much louder the call that is being served makes a device; 0 dB for not at all. */
struct rise_note {
	float db;
	bool is_slow; /* sound is playing, and takes RISE_SECONDS to get there */
};

struct output {
	struct output *next;
	struct device_view view; /* whose sound is what the instance is known to have */
	struct sound sound;
	struct sound foreign_config; /* what a foreign Velour had when it appeared */
	struct sound audition;       /* plays in place of `sound`, and is never saved */
	bool is_auditioning, has_bound;
	bool is_leaving; /* it is on its way to the plain sound for `down`, and gets no settings */
	struct rise_note rise;
	bool resends_files; /* so that the instance reads one again if it has changed on the disk */
	struct preset bound;          /* the preset that the device was given */
	char preset_name[NAME_BYTES]; /* the one last loaded, or empty */
	struct preset preset;
	struct fault problem; /* why the device's preset is not in use, or empty */
};

struct outputs {
	const struct context *context;
	struct host *host; /* NULL without a server */
	struct output *first;
	struct output none; /* stands for the default device while there is none */
	const char *engine; /* whose config lies under the saved values, or NULL */
	struct velour_files config_files;
};

/* Which device a change is for. A device that the user names keeps the change to itself. */
struct target {
	struct output *output;
	bool named;
};

#define outputs_for_each(output, outputs)                                                          \
	for (struct output * (output) = (outputs)->first; (output); (output) = (output)->next)
