/* SPDX-License-Identifier: MIT */
/* Workarounds for the session manager, each with the versions that need it. */
#pragma once

#include "ctl/router/plan.h"

/* WirePlumber 0.5 doesn't notice that a link has gone. This makes it look at every stream again. */
void quirk_prompt(struct plan *plan, const struct graph *graph);

/*
 * From 0.5.18, WirePlumber destroys a stream that may not be moved when the sink that it has linked
 * it to goes or is disabled. So it must never link one to an instance.
 */
bool quirk_ends_pinned_streams(const struct graph *graph);

/*
 * WirePlumber takes a link that goes before it has seen it work for a failure. It then links the
 * stream again, or destroys it if it may not be moved. It has seen that once it has gone to sleep.
 */
void quirk_note_accepted(struct plan *plan, struct node *stream);
/* A movable stream's link goes before that if it may be too loud, at the cost of a second try. */
bool quirk_may_cut(struct plan *plan, struct node *stream, const struct link *link);
/*
 * WirePlumber 0.4 tries again at once, and hand links beside that try would play the stream twice.
 * 0.5 waits for a change, and a stream that waited with it would lose its first blocks.
 */
bool quirk_awaits_retry(struct plan *plan, const struct node *stream);

/*
 * A stream that names the default device follows the default from then on. WirePlumber 0.5 omits
 * that step when a smart filter stands between them.
 */
void quirk_follow_default(struct plan *plan, const struct node *stream);

/*
 * PipeWire may fail to announce a mixer's move, and before 1.6.9 can stop announcing them for good.
 * A move to an instance would then end with it, so a link that nothing explains is looked into.
 */
void quirk_find_unannounced_move(struct plan *plan, struct node *stream);

/*
 * To move a stream to a sink with other channels, WirePlumber suspends it and replaces its ports.
 * PipeWire 0.3.65 crashes if a link of that stream is removed between the two. A NULL
 * `destination` stands for any sink.
 */
bool quirk_may_crash(const struct node *stream, const struct node *destination);
/* If so, the hand links of a stream whose sink is gone stay until it has had time to be moved. */
bool quirk_keeps_links(struct plan *plan, struct node *stream, bool sink_is_gone);

/*
 * Before 0.3.71, pipewire-pulse crashes if a cached sample pauses after its client has gone. So
 * that stream always has to have a link that is ready.
 */
bool quirk_must_not_pause(const struct node *stream);

/*
 * If the old ports had hand links, PipeWire 0.3.65 and 1.4 can leave the stream in error, or
 * suspended although it is linked. Either way it is silent until it gets new links.
 */
bool quirk_is_stuck(struct plan *plan, struct node *stream);
/* Clears such an error, once the stream has no links. */
void quirk_reset_failed(struct plan *plan, const struct node *stream);

/*
 * When a device starts, PipeWire 0.3.65 can leave out one of the links between two nodes, and its
 * channel is then silent. This makes such a hand link anew.
 */
void quirk_renew_inactive_links(struct plan *plan, struct node *node);

/*
 * For a stalled node whose links are not ours to cut. Suspended, it holds up no other, and starts
 * again with its program. PipeWire 0.3.65 crashes at that.
 */
void quirk_suspend_stalled(struct plan *plan, const struct node *node);

/* WirePlumber 0.5.12 can link a stale port after a device changes its channels, and give up. */
void quirk_retry_unlinked(struct plan *plan, struct node *stream);
