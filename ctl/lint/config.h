/* SPDX-License-Identifier: MIT */
/* Finds what PipeWire would ignore, misread or die of in a config, by reading its text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/fault.h"
#include "ctl/lint/tree.h"
#include "dsp/params.h"

#define CONFIG_MAX_FINDINGS 20

enum config_engine {
	CONFIG_FILTER_CHAIN,
	CONFIG_NATIVE,
};

struct config_finding {
	unsigned line;      /* from 1 */
	struct fault cause; /* without the path or line */
};

struct config_report {
	/* In order of line. A config with any finding must not be run. */
	struct config_finding findings[CONFIG_MAX_FINDINGS];
	size_t n_findings;
	/* The rest holds only when there are no findings. */
	enum config_engine engine;
	bool standalone;               /* `pipewire -c` can run it; false for a drop-in */
	float values[VELOUR_N_PARAMS]; /* what it sets, NAN for the other keys */
};

/* `text` has a NUL after it. Returns 0, whatever was found, or -ENOMEM. */
int config_check_text(const char *text, size_t length, struct config_report *report);

/* The entry of context.modules that runs Velour, or NULL. */
const struct tree *config_find_module(const struct tree *root);

/* The Velour node of a filter graph, the one named "velour" if there are several; or NULL. */
const struct tree *graph_find_velour(const struct tree *graph);

/* "control = { ... }" with every key that is saved, for the caller to free; NULL without memory. */
char *config_export(const float values[VELOUR_N_PARAMS]);
