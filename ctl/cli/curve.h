/* SPDX-License-Identifier: MIT */
/* A frequency response, drawn in 80 columns of text. */
#pragma once

#include <json.h>

#define CURVE_POINTS 71
#define CURVE_LOW_HZ 20
#define CURVE_HIGH_HZ 20000

struct curve {
	double hz[CURVE_POINTS], db[CURVE_POINTS];
};

/* Flat, with its points evenly spaced in octaves. */
struct curve curve_new(void);
void curve_draw(const struct curve *left, const struct curve *right);
json_object *curve_json(const double numbers[CURVE_POINTS]);
