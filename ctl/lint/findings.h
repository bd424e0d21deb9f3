/* SPDX-License-Identifier: MIT */
/* What the parts of the config checker share. */
#pragma once

#include "ctl/lint/config.h"

#define MODULE_PREFIX "libpipewire-module-"
#define FILTER_CHAIN_MODULE MODULE_PREFIX "filter-chain"
#define NATIVE_MODULE MODULE_PREFIX "velour"
#define CONVERTER "audioconvert/libspa-audioconvert"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Keeps the findings in order of line, and the first ones when there are too many. */
void finding_add(struct config_report *report, unsigned line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Whether `tree` is there and of this kind, TREE_OBJECT or TREE_ARRAY. Another kind is a finding.
 */
bool expect_kind(struct config_report *report, const struct tree *tree, enum tree_kind kind);

enum other_keys {
	OTHERS_IGNORED, /* by PipeWire, so each is a finding */
	OTHERS_ALLOWED, /* unless they look like a typo for a known one */
};

/* Finds keys that are unknown, repeated, or are controls outside a control block. */
void check_keys(struct config_report *report, const struct tree *object, const char *const *known,
                enum other_keys others);

/* The control block of a Velour node, which may be NULL. Fills `values`. */
void check_controls(struct config_report *report, const struct tree *block, const char *node_name,
                    float values[VELOUR_N_PARAMS]);

/* The control block of another plugin. */
void check_plugin_controls(struct config_report *report, const struct tree *block);

/*
 * Finds the controls of a graph's nodes that are not among `names`, which PipeWire gave as
 * "NODE:CONTROL". It sorts them.
 */
void check_control_names(struct config_report *report, const struct tree *graph, char **names,
                         size_t n_names);

/* Whether a module or an object has this among its flags. */
bool has_flag(const struct tree *entry, const char *flag);

/* A stream's property, which it takes from the module's arguments if it has none of its own. */
const struct tree *stream_property(const struct tree *args, const char *stream, const char *key);

bool node_is_velour(const struct tree *node);

/* Checks a graph that has a Velour node, and returns how many inputs it has; 0 if unknown. */
size_t check_graph(struct config_report *report, const struct tree *graph);
