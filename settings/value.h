/* SPDX-License-Identifier: MIT */
/* Keys and values as people type and read them. Nothing here depends on the locale. */
#pragma once

#include <stdbool.h>

#include "base/fault.h"
#include "base/number.h"
#include "dsp/params.h"

/* A new value for a key, or a step from its present one. */
struct change {
	enum velour_param id;
	bool is_step;
	double amount;
};

/* The row of a key in any letter case, or -ENOENT with the nearest key in `fault`. */
int key_parse(const char *text, struct fault *fault);

/* Reads "6", "-6 dB", "2.5kHz", "4,5", "40%", "on" or "hard"; else -EINVAL or -ERANGE. */
int value_parse(enum velour_param id, const char *text, float *value, struct fault *fault);

/* 0 if the key can take this number, else -ERANGE. */
int value_check(enum velour_param id, double number, struct fault *fault);

/* As key_parse() and value_parse(), but also reads the steps "2+" and "0.5dB-". */
int change_parse(const char *key, const char *text, struct change *change, struct fault *fault);

/* The value after the change. Steps are clamped, and add up in decimal: fifty of 0.1 make 5. */
float change_apply(const struct change *change, float present);

/* "6", "on", "hard" */
struct value_text value_format(enum velour_param id, float value);

/* "6 dB", "on", "hard" */
struct value_text value_format_with_unit(enum velour_param id, float value);

/* "0 to 20 dB", "on or off", "soft or hard" */
struct value_text range_format(enum velour_param id);

/* Where a set of values may have gaps, NAN marks a gap. This makes every value one. */
void values_clear(float values[VELOUR_N_PARAMS]);

/* The values of `to` that differ from those of `from`, with gaps for the rest. False if none does.
 */
bool values_difference(const float from[VELOUR_N_PARAMS], const float to[VELOUR_N_PARAMS],
                       float changes[VELOUR_N_PARAMS]);

/* Copies `top` over `values`, but for its gaps. */
void values_overlay(float values[VELOUR_N_PARAMS], const float top[VELOUR_N_PARAMS]);
