/* SPDX-License-Identifier: MIT */
/* The keys that `tune` shows: the master switch, and the main amount of each effect. */
#pragma once

#include "ctl/cli/cli.h"

#define PANEL_COLUMNS 36

struct panel {
	enum velour_param selected;
	struct fault message; /* the outcome of the last key, or empty */
};

/* Draws on the left of the screen, and on its last two lines. */
void panel_draw(const struct panel *panel, const float values[VELOUR_N_PARAMS]);
void panel_press(struct panel *panel, struct cli *cli, int key);
