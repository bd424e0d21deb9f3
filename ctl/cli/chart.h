/* SPDX-License-Identifier: MIT */
/* A frequency response, drawn in 80 columns of text. */
#pragma once

#include <json.h>

#define CHART_POINTS 71
#define CHART_LOW_HZ 20
#define CHART_HIGH_HZ 20000

struct chart {
	double hz[CHART_POINTS], db[CHART_POINTS];
};

/* Flat, with its points evenly spaced in octaves. */
struct chart chart_new(void);
void chart_draw(const struct chart *left, const struct chart *right);
json_object *chart_json(const double numbers[CHART_POINTS]);
