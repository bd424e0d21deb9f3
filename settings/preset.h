/* SPDX-License-Identifier: MIT */
/* Presets: presets/NAME.ini in the user's folder, or else among the shipped files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/fault.h"
#include "dsp/params.h"

#define PRESET_MAX_DESCRIPTION_BYTES 200

struct preset {
	char description[PRESET_MAX_DESCRIPTION_BYTES]; /* valid UTF-8; may be empty */
	float values[VELOUR_N_PARAMS];                  /* the default where the file has none */
};

struct preset_entry {
	char *name; /* valid UTF-8 */
	char *path;
	bool is_users;
};

struct preset_list {
	struct preset_entry *entries; /* sorted by name, each name once */
	size_t count;
};

/* False for the rows of other scopes, which loading a preset leaves alone. */
bool preset_holds(enum velour_param id);

/* -EINVAL for a name that is a path or can't be a file's, -ENOENT for an unknown one. */
int preset_load(const char *name, struct preset *preset, struct fault *fault);

/* Reads a file's contents, which have a NUL after them. A message has `path` and the line. */
int preset_parse(const char *path, const char *text, size_t length, struct preset *preset,
                 struct fault *fault);

/* Sets every value that presets hold. */
void preset_apply(const struct preset *preset, float values[VELOUR_N_PARAMS]);

/* Whether preset_apply() would change nothing. */
bool preset_matches(const struct preset *preset, const float values[VELOUR_N_PARAMS]);

/* The text of its file, for the caller to free; NULL without memory. */
char *preset_format(const struct preset *preset);

/* Writes the user's preset of that name. One that is replaced passes on its description. */
int preset_save(const char *name, const float values[VELOUR_N_PARAMS], struct fault *fault);

/* Deletes the user's preset of that name; -EPERM if there is only a shipped one. */
int preset_delete(const char *name, struct fault *fault);

int preset_list(struct preset_list *list, struct fault *fault);
void preset_list_free(struct preset_list *list);
