/* SPDX-License-Identifier: MIT */
/* Workarounds for the session manager, each with the versions that need it. */
#pragma once

#include "ctl/router/plan.h"

/* WirePlumber 0.5 doesn't notice that a link has gone. This makes it look at every stream again. */
void quirk_prompt(struct plan *plan, const struct graph *graph);

/*
 * A stream that names the default device follows the default from then on. WirePlumber 0.5 omits
 * that step when a smart filter stands between them.
 */
void quirk_follow_default(struct plan *plan, const struct node *stream);

/*
 * WirePlumber gives a stream new ports for a sink with other channels. If the old ones have hand
 * links, PipeWire 0.3.65 and 1.4 can leave the stream in error, and then no new link to it ever
 * starts.
 */
bool quirk_has_failed(const struct node *stream);
/* Clears that error, once the stream has no links. */
void quirk_reset_failed(struct plan *plan, const struct node *stream);

/* WirePlumber 0.5.12 can link a stale port after a device changes its channels, and give up. */
void quirk_retry_unlinked(struct plan *plan, struct node *stream);
