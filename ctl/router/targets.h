/* SPDX-License-Identifier: MIT */
/*
 * A record of where the streams belong whose links the router has replaced. If it dies together
 * with an instance, those streams have no links left to tell the next router.
 */
#pragma once

#include "ctl/graph/graph.h"

/* Writes only if the record differs from the one that `fingerprint` stands for. */
void targets_save(const struct graph *graph, uint64_t *fingerprint);
void targets_load(struct graph *graph);
