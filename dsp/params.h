/* SPDX-License-Identifier: MIT */
/* The parameter table of params.def, as hosts and tools read it. */
#pragma once

enum velour_param {
#define PARAM(id, ...) VELOUR_##id,
#define CHOICE(id, ...) VELOUR_##id,
#include "dsp/params.def"
	VELOUR_N_PARAMS
};

enum velour_kind {
	VELOUR_KIND_TOGGLE,  /* 0 or 1 */
	VELOUR_KIND_CHOICE,  /* an index into `choices` */
	VELOUR_KIND_COUNTER, /* a whole number that wraps from max to 0 */
	VELOUR_KIND_LINEAR,
	VELOUR_KIND_LOG, /* best shown on a logarithmic scale */
};

enum velour_param_flag {
	VELOUR_UNSAVED = 1 << 0, /* belongs to the moment: never in saved settings or presets */
	VELOUR_BAND = 1 << 1,    /* shapes the sensitivity curve: listed only on request */
};

struct velour_param_info {
	const char *key;
	enum velour_kind kind;
	float min, def, max;
	const char *unit; /* "" when there is none */
	unsigned flags;
	const char *help;
	const char *const *choices; /* ends with NULL; NULL for other kinds */
};

extern const struct velour_param_info velour_params[VELOUR_N_PARAMS];

/* The row with exactly this key, or -ENOENT. */
int velour_param_find(const char *key);

/* The value that the engine uses when a host hands it `value`, which may be any float. */
float velour_param_clamp(enum velour_param id, float value);

void velour_param_defaults(float values[VELOUR_N_PARAMS]);
