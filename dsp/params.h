/* SPDX-License-Identifier: MIT */
/* The rows of stages.def, as hosts and tools read them. */
#pragma once

#include <stdbool.h>

/* Points on the suppressor's curves. */
#define VELOUR_N_CELLS 192

/* In the table's order, so a stage's rows run from its marker to the next. Markers take no id. */
enum velour_param {
#define MARKER(name) name, name##_LESS_ONE = (name)-1,
#define STAGE(name) MARKER(VELOUR_ROWS_OF_##name)
#define END_OF_STAGES MARKER(VELOUR_ROWS_AFTER_STAGES)
#define PARAM(port, id, ...) VELOUR_##id,
#include "dsp/table.h"
#undef MARKER
	VELOUR_N_PARAMS
};

enum velour_asset_id {
#define ASSET(id, ...) VELOUR_ASSET_##id,
#include "dsp/table.h"
	VELOUR_N_ASSETS
};

/* The length for arrays by asset, since C has no empty ones. */
#define VELOUR_ASSET_SLOTS (VELOUR_N_ASSETS + 1)

/* Where each meter starts among the numbers of one reading. */
enum velour_meter {
#define METER(id, ...) VELOUR_METER_##id,
#define CURVE(id, key, count)                                                                      \
	VELOUR_METER_##id, VELOUR_LAST_OF_##id = VELOUR_METER_##id + (count)-1,
#include "dsp/table.h"
	VELOUR_N_METER_VALUES
};

enum velour_kind {
	VELOUR_KIND_TOGGLE,  /* 0 or 1 */
	VELOUR_KIND_CHOICE,  /* an index into `choices` */
	VELOUR_KIND_COUNTER, /* a whole number that wraps from max to 0 */
	VELOUR_KIND_LINEAR,
	VELOUR_KIND_LOG, /* best shown on a logarithmic scale */
};

/* What a setting belongs to, and so what may change it and where it is saved. */
enum velour_scope {
	VELOUR_SCOPE_GLOBAL,  /* the whole desktop; presets leave it alone */
	VELOUR_SCOPE_PRESET,  /* a matter of taste */
	VELOUR_SCOPE_DEVICE,  /* corrects one device; presets leave it alone */
	VELOUR_SCOPE_RUNTIME, /* the moment; never saved */
	VELOUR_N_SCOPES
};

enum velour_param_flag {
	/* At most one of these three gives the scope. With none, it is the preset. */
	VELOUR_UNSAVED = 1 << 0,
	VELOUR_GLOBAL = 1 << 1,
	VELOUR_DEVICE = 1 << 2,

	VELOUR_BAND = 1 << 3,      /* shapes the sensitivity curve: listed only on request */
	VELOUR_SPARSE = 1 << 4,    /* at its default, stays out of lists, exports and configs */
	VELOUR_IN_STATUS = 1 << 5, /* the amount that `velourctl status` shows for its effect */
	VELOUR_NEUTRAL = 1 << 6,   /* that amount does nothing at its default */
};

struct velour_param_info {
	const char *key;
	enum velour_kind kind;
	float min, def, max;
	const char *unit; /* "" when there is none */
	unsigned flags;
	unsigned port; /* its rank among the LADSPA controls */
	const char *help;
	const char *const *choices; /* ends with NULL; NULL for other kinds */
};

struct velour_asset_info {
	const char *key;
	unsigned flags;
	const char *help;
};

struct velour_meter_info {
	const char *key;
	enum velour_meter first;
	unsigned count;
	const char *label, *unit; /* NULL for a curve */
	float empty, full;
};

#define VELOUR_PATH_BYTES 1024

/* The file of each asset, or "" for none. */
struct velour_files {
	char path[VELOUR_ASSET_SLOTS][VELOUR_PATH_BYTES];
};

/* All that an engine is told. */
struct sound {
	float values[VELOUR_N_PARAMS];
	struct velour_files files;
};

extern const struct velour_param_info velour_params[VELOUR_N_PARAMS];
/* Both end with a NULL key. */
extern const struct velour_asset_info velour_assets[VELOUR_ASSET_SLOTS];
extern const struct velour_meter_info velour_meter_table[];

static inline enum velour_scope velour_scope_of(unsigned flags)
{
	if (flags & VELOUR_UNSAVED)
		return VELOUR_SCOPE_RUNTIME;
	if (flags & VELOUR_GLOBAL)
		return VELOUR_SCOPE_GLOBAL;
	return flags & VELOUR_DEVICE ? VELOUR_SCOPE_DEVICE : VELOUR_SCOPE_PRESET;
}

/* Whether lists, exports and configs leave the row out at this value. NAN counts as its default. */
bool velour_param_is_unused(enum velour_param id, float value);

/* The switch of the effect that a row belongs to: bass.enabled for bass.gain. Else -ENOENT. */
int velour_param_switch(enum velour_param id);

/* The row that scales an asset as it is loaded, or -ENOENT. */
int velour_asset_gain(enum velour_asset_id id);

/* The asset with exactly this key, or -ENOENT. */
int velour_asset_find(const char *key);

/* The row with exactly this key, or -ENOENT. */
int velour_param_find(const char *key);

/* The value that the engine uses when a host hands it `value`, which may be any float. */
float velour_param_clamp(enum velour_param id, float value);

void velour_param_defaults(float values[VELOUR_N_PARAMS]);
