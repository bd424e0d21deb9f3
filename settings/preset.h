/* SPDX-License-Identifier: MIT */
/* Presets: presets/NAME.ini in the user's folder, or else among the shipped files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/fault.h"
#include "dsp/params.h"

#define PRESET_FORMAT_VERSION "1"
#define PRESET_MAX_DESCRIPTION_BYTES 200

struct preset {
	char description[PRESET_MAX_DESCRIPTION_BYTES]; /* valid UTF-8; may be empty */
	float values[VELOUR_N_PARAMS];                  /* the default where the file has none */
	struct velour_files files;
};

/* Where a file sets a value. `id` is a row, or VELOUR_N_PARAMS plus an asset. */
struct preset_line {
	unsigned number;
	int id;
};

#define PRESET_MAX_LINES (2 * VELOUR_N_PARAMS)

struct preset_lines {
	size_t count;
	struct preset_line line[PRESET_MAX_LINES];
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

/*
 * True for the rows of `loudness`. They belong to the device, but a preset that switches the effect
 * on brings them along. No preset switches it off, which would make the sound jump.
 */
bool preset_may_bring(enum velour_param id);
bool preset_brings(const struct preset *preset, enum velour_param id);

bool preset_holds_asset(enum velour_asset_id id);

/* 0, or -EINVAL for a name that is a path or can't be a file's. */
int preset_check_name(const char *name, struct fault *fault);

/* Takes a name or an absolute path. -EINVAL for anything else, -ENOENT for an unknown one. */
int preset_load(const char *name, struct preset *preset, struct fault *fault);

/* What a user has typed, as preset_load() takes it, for the caller to free; NULL without memory. */
char *preset_resolve(const char *typed);

/* Reads a file's contents, which have a NUL after them. A message has `path` and the line. */
int preset_parse(const char *path, const char *text, size_t length, struct preset *preset,
                 struct fault *fault);
/* The same, and says where the values are. */
int preset_parse_lines(const char *path, const char *text, size_t length, struct preset *preset,
                       struct preset_lines *lines, struct fault *fault);

/* Sets every value that presets hold, and those that this one brings. */
void preset_apply(const struct preset *preset, float values[VELOUR_N_PARAMS]);

void preset_apply_files(const struct preset *preset, struct velour_files *files);

/* Whether the values that presets hold are the same. */
bool preset_matches(const struct preset *preset, const float values[VELOUR_N_PARAMS]);

/* The text of its file, for the caller to free; NULL without memory. */
char *preset_format(const struct preset *preset);

/* The same for the file at `path`. If `old` is a preset's text, only its values are changed. */
char *preset_rewrite(const struct preset *preset, const char *path, const char *old);

/*
 * Writes the user's preset of that name. One that is replaced keeps its description and comments.
 */
int preset_save(const char *name, const struct preset *preset, struct fault *fault);

/* The file of the user's preset of that name, which need not exist, for the caller to free. */
int preset_locate(const char *name, char **path, struct fault *fault);

/* Deletes the user's preset of that name; -EPERM if there is only a shipped one. */
int preset_delete(const char *name, struct fault *fault);

int preset_list(struct preset_list *list, struct fault *fault);
void preset_list_free(struct preset_list *list);
