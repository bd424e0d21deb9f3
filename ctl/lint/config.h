/* SPDX-License-Identifier: MIT */
/* Finds what PipeWire would ignore, misread or die of in a config, by reading its text. */
#pragma once

#include "ctl/lint/findings.h"

/* `text` has a NUL after it. Returns 0, whatever was found, or -ENOMEM. */
int config_check_text(const char *text, size_t length, struct config_report *report);

/* The entry of context.modules that runs Velour, or NULL. */
const struct tree *config_find_module(const struct tree *root);

/* The Velour node of a filter graph, the one named "velour" if there are several; or NULL. */
const struct tree *graph_find_velour(const struct tree *graph);

/* A stream's property, which it takes from the module's arguments if it has none of its own. */
const struct tree *stream_property(const struct tree *args, const char *stream, const char *key);

/* "control = { ... }" with every key that is saved, for the caller to free; NULL without memory. */
char *config_export(const float values[VELOUR_N_PARAMS]);
