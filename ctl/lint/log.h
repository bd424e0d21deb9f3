/* SPDX-License-Identifier: MIT */
/* Reads what PipeWire logged when it failed to run a module. */
#pragma once

#include "ctl/lint/tree.h"

/* Its first complaint, as one line without a header; "" if it made none. */
void log_summarize(const char *log, struct fault *summary);

/* The member of `module`, at any depth, that this message names first; or NULL. */
const struct tree *log_find_subject(const char *message, const struct tree *module);

/* The first `filename` of a graph's nodes that can't be read, with errno set; or NULL. */
const struct tree *graph_find_unreadable_file(const struct tree *graph);
