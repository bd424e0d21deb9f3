/* SPDX-License-Identifier: MIT */
/*
 * A record of where the streams belong whose links the router has replaced. If it dies together
 * with an instance, those streams have no links left to tell the next router.
 */
#pragma once

#include "ctl/graph/graph.h"

void targets_save(const struct graph *graph);
void targets_load(struct graph *graph);
