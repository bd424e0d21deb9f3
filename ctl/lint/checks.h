/* SPDX-License-Identifier: MIT */
/* What the parts of the config checker share. */
#pragma once

#include "ctl/lint/config.h"

#define MODULE_PREFIX "libpipewire-module-"
#define FILTER_CHAIN_MODULE MODULE_PREFIX "filter-chain"
#define NATIVE_MODULE MODULE_PREFIX "velour"
#define CONVERTER "audioconvert/libspa-audioconvert"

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

bool node_is_velour(const struct tree *node);

/* Checks a graph that has a Velour node, and returns how many inputs it has; 0 if unknown. */
size_t check_graph(struct config_report *report, const struct tree *graph);
