/* SPDX-License-Identifier: MIT */
/*
 * Undo and redo. Each entry is a file in $XDG_STATE_HOME/velour/undo or redo, with all that shaped
 * the sound before a change. A change is noticed in the state, so none can go unrecorded.
 */
#pragma once

#include <stdint.h>

#include "ctl/common/names.h"
#include "settings/state.h"

#define HISTORY_ENTRIES 100

struct history {
	struct state *state;
	char *seen;  /* the state's sound after the last change */
	bool edited; /* the state may differ from that */

	/* What is known of the change that is under way. */
	char label[NAME_BYTES];
	bool is_step;
	char *preset, *preset_text; /* a preset whose file it replaces, and that file; or NULL */

	char last_step[NAME_BYTES];
	uint64_t last_step_usec;
};

enum history_side {
	HISTORY_UNDO,
	HISTORY_REDO,
};

void history_init(struct history *history, struct state *state);
void history_free(struct history *history);

/* Names the change that is under way. Steps of one name in quick succession count as one. */
void history_label(struct history *history, bool is_step, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* To be called before the user's preset of that name is written or deleted. */
void history_keep_preset(struct history *history, const char *name);
/* Makes an entry if anything has changed since the last call. */
void history_record(struct history *history);

/*
 * Puts the newest entry's settings into the state, and gives its label. -ENOENT if there is none.
 */
int history_step(struct history *history, enum history_side side, char label[NAME_BYTES],
                 struct fault *fault);

/* Whether the state or any entry has this text in it. */
bool history_mentions(const struct history *history, const char *text);
