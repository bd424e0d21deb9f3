/* SPDX-License-Identifier: MIT */
/* The report on a config, and the ways to add a finding to it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/fault.h"
#include "ctl/lint/tree.h"
#include "dsp/params.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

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

/* Keeps the findings in order of line, and the first ones when there are too many. */
void finding_add(struct config_report *report, unsigned line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * Whether `tree` is there and of this kind, TREE_OBJECT or TREE_ARRAY. Another kind is a finding.
 */
bool expect_kind(struct config_report *report, const struct tree *tree, enum tree_kind kind);

enum other_keys {
	OTHERS_IGNORED, /* by PipeWire, so each is a finding */
	OTHERS_ALLOWED, /* unless they look like a typo for a known one */
};

/* Finds keys that are unknown, repeated, or are controls outside a control block. */
void check_keys(struct config_report *report, const struct tree *object, const char *const *known,
                enum other_keys others);
