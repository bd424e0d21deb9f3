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
	/* Where these values stand in the text; empty for one that is missing. */
	struct {
		struct span args, label, inputs, outputs;
	} spans;
};

/* 0 if the file could be read, whatever was found in it. */
int config_check(const char *path, struct config_report *report, struct fault *fault);

/* The same for a file's contents, which have a NUL after them; 0 or -ENOMEM. */
int config_check_text(const char *text, size_t length, struct config_report *report);

/*
 * Only PipeWire knows which other plugins, labels, ports and modules it has. Given what it logged
 * when it failed to load a config, this returns the line that the log is about, or 0.
 */
unsigned config_blame(const char *path, const char *log);

/* "control = { ... }" with every key that is saved, for the caller to free; NULL without memory. */
char *config_export(const float values[VELOUR_N_PARAMS]);
