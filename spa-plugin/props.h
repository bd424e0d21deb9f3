/* SPDX-License-Identifier: MIT */
/*
 * Reads and writes Props of the form `params = [ "velour:KEY" value ... ]`, as filter-chain has
 * them, and the parameter table as PropInfo. It needs only SPA's headers.
 */
#pragma once

#include <spa/pod/builder.h>

#include "dsp/params.h"

/* In filter-chain, this is the name of the graph's node. */
#define CONTROL_PREFIX "velour:"
#define PROPS_MAX_PREFIX_BYTES 256
/* Enough for every row under a prefix of this length. */
#define PROPS_BYTES_FOR(prefix_length)                                                             \
	(VELOUR_N_PARAMS * (72 + (prefix_length)) + (VELOUR_ASSET_SLOTS + 2) * VELOUR_PATH_BYTES)
#define PROPS_BYTES PROPS_BYTES_FOR(sizeof(CONTROL_PREFIX))
/* Why the native node plays without a file that it was given, or "". */
#define PROP_PROBLEM CONTROL_PREFIX "problem"
/* The rate that the native node is tuned for. */
#define PROP_RATE CONTROL_PREFIX "rate"

/* One name with its value. The pointers are into the pod. */
struct prop {
	const char *name;
	const char *text;   /* or NULL */
	const float *curve; /* an array of floats, or NULL */
	float number;       /* of any numeric type or a boolean; else NAN */
	uint32_t count;     /* of `curve` */
};

struct props_reader {
	const struct spa_pod *list, *next;
};

/* Takes any pod. One with no `params` has no items. */
struct props_reader props_open(const struct spa_pod *props);
bool props_next(struct props_reader *reader, struct prop *prop);

/* Takes the rows that `props` names under `prefix`, clamped, and returns how many there were. */
unsigned props_parse(const struct spa_pod *props, const char *prefix,
                     float values[VELOUR_N_PARAMS]);

/* Takes the files that `props` names. A path that is too long is left out. */
void props_parse_files(const struct spa_pod *props, struct velour_files *files);

struct props_writer {
	struct spa_pod_builder *builder;
	struct spa_pod_frame object, list;
};

void props_begin(struct props_writer *writer, struct spa_pod_builder *builder);
void props_add_bool(struct props_writer *writer, const char *name, bool value);
void props_add_float(struct props_writer *writer, const char *name, float value);
void props_add_text(struct props_writer *writer, const char *name, const char *text);
void props_add_curve(struct props_writer *writer, const char *name, const float *curve,
                     uint32_t count);
/* Each row whose value is not NAN. */
void props_add_values(struct props_writer *writer, const char *prefix,
                      const float values[VELOUR_N_PARAMS]);
/* The same, with what holds the sound down first: filter-chain plays while it sets them in turn. */
void props_add_change(struct props_writer *writer, const char *prefix,
                      const float from[VELOUR_N_PARAMS], const float to[VELOUR_N_PARAMS]);
void props_add_files(struct props_writer *writer, const struct velour_files *files);
/* NULL if the builder was too small. */
struct spa_pod *props_end(struct props_writer *writer);

struct spa_pod *props_build_info(struct spa_pod_builder *b, enum velour_param id);
