/* SPDX-License-Identifier: MIT */
#include "dsp/params.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* LADSPA hosts compute a logarithmic default with exp and log, and each rounds it its own way. */
#define DEFAULT_TOLERANCE 2e-6f

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define LAST_INDEX(...) ((int)(sizeof(NAMES(__VA_ARGS__)) / sizeof(const char *)) - 2)

const struct velour_param_info velour_params[VELOUR_N_PARAMS] = {
/* clang-format off */
#define PARAM(port, id, key, kind, min, def, max, unit, flags, help) \
	{ key, VELOUR_KIND_##kind, (float)(min), (float)(def), (float)(max), unit, flags, port, help, NULL },
#define CHOICE(port, id, key, def, flags, help, ...) \
	{ key, VELOUR_KIND_CHOICE, 0, def, LAST_INDEX(__VA_ARGS__), "", flags, port, help, NAMES(__VA_ARGS__) },
/* clang-format on */
#include "dsp/table.h"
};

const struct velour_asset_info velour_assets[VELOUR_ASSET_SLOTS] = {
#define ASSET(id, key, flags, help) { key, flags, help },
#include "dsp/table.h"
	{ 0 },
};

const struct velour_meter_info velour_meter_table[] = {
#define METER(id, key, label, unit, empty, full)                                                   \
	{ key, VELOUR_METER_##id, 1, label, unit, empty, full },
#define CURVE(id, key, count) { key, VELOUR_METER_##id, count, NULL, NULL, 0, 0 },
#include "dsp/table.h"
	{ 0 },
};

bool velour_param_is_unused(enum velour_param id, float value)
{
	return velour_params[id].flags & VELOUR_SPARSE &&
	       velour_param_clamp(id, value) == velour_params[id].def;
}

int velour_param_switch(enum velour_param id)
{
	const char *key = velour_params[id].key;
	char name[64];

	snprintf(name, sizeof(name), "%.*s.enabled", (int)strcspn(key, "."), key);
	return velour_param_find(name);
}

int velour_asset_gain(enum velour_asset_id id)
{
	char name[64];

	snprintf(name, sizeof(name), "%s.gain", velour_assets[id].key);
	return velour_param_find(name);
}

int velour_asset_find(const char *key)
{
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (strcmp(velour_assets[id].key, key) == 0)
			return id;
	return -ENOENT;
}

/* The rows in the order of their keys, since one message can name hundreds of them. */
static int by_key[VELOUR_N_PARAMS];

static int compare_key(const void *key, const void *id)
{
	return strcmp(key, velour_params[*(const int *)id].key);
}

static int compare_rows(const void *a, const void *b)
{
	return compare_key(velour_params[*(const int *)a].key, b);
}

/* Runs at load time, so that a search is safe from any thread. */
__attribute__((constructor)) static void sort_keys(void)
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		by_key[id] = id;
	qsort(by_key, VELOUR_N_PARAMS, sizeof(by_key[0]), compare_rows);
}

int velour_param_find(const char *key)
{
	const int *id = bsearch(key, by_key, VELOUR_N_PARAMS, sizeof(by_key[0]), compare_key);

	return id ? *id : -ENOENT;
}

float velour_param_clamp(enum velour_param id, float value)
{
	const struct velour_param_info *info = &velour_params[id];

	if (isnan(value))
		return info->def;
	if (value <= info->min)
		return info->min;
	if (value >= info->max)
		return info->max;

	switch (info->kind) {
	case VELOUR_KIND_TOGGLE: /* as LADSPA has it: anything above 0 is on */
		return 1;
	case VELOUR_KIND_CHOICE:
	case VELOUR_KIND_COUNTER:
		return roundf(value);
	case VELOUR_KIND_LOG:
		return fabsf(value - info->def) <= DEFAULT_TOLERANCE * info->def ? info->def
		                                                                 : value;
	default:
		return value;
	}
}

void velour_param_defaults(float values[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		values[id] = velour_params[id].def;
}
