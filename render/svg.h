/* SPDX-License-Identifier: MIT */
/* The plot's frame: panels, one above the other, on one frequency axis. */
#pragma once

#include <stdio.h>

#define SVG_WIDTH 860
#define SVG_LEFT 64
#define SVG_RIGHT (SVG_WIDTH - 24)

struct panel {
	FILE *out;
	double top, height;
	double low_hz, high_hz;
	double top_value, bottom_value;
};

void svg_begin(FILE *out, int height);

/* Writes any text so that it stays text. */
void svg_escape(FILE *out, const char *text);

/* Both stop at the panel's edges. */
double panel_x(const struct panel *panel, double hz);
double panel_y(const struct panel *panel, double value);

/* The background and the headings. */
void panel_begin(const struct panel *panel, const char *title, const char *note);

/* Draws the frequency lines, and labels them below. */
void panel_mark_frequencies(const struct panel *panel);

/* Draws the line for one value, and labels it on the left. */
void panel_mark_value(const struct panel *panel, double value, const char *label);

/* One entry of a legend above the panel, `from_right` pixels from its right edge. */
void panel_legend(const struct panel *panel, int from_right, const char *colour, const char *label);
