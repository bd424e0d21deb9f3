/* SPDX-License-Identifier: MIT */
/* What the session manager has done with each stream. */
#pragma once

#include "ctl/router/plan.h"

static inline bool is_managed(const struct node *node)
{
	return (node->role == NODE_PLAYBACK || node->role == NODE_CAPTURE) && node->described &&
	       node_flag(node, PW_KEY_NODE_AUTOCONNECT);
}

static inline enum spa_direction side_of(const struct node *stream)
{
	return stream->role == NODE_PLAYBACK ? SPA_DIRECTION_OUTPUT : SPA_DIRECTION_INPUT;
}

static inline enum spa_direction far_side(const struct node *stream)
{
	return SPA_DIRECTION_REVERSE(side_of(stream));
}

/* Where a playback stream belongs by the user's choices; NULL if it keeps a target of its own. */
const struct node *session_expected_sink(const struct node *stream);

/* Takes note, in `node.session`, of where it has linked each stream. */
void session_observe(struct plan *plan, struct graph *graph);
