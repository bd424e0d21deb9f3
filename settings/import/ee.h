/* SPDX-License-Identifier: MIT */
/* Output presets of PulseEffects and Easy Effects. docs/easy-effects.md says what maps to what. */
#pragma once

#include <json.h>
#include <stdio.h>

#include "settings/preset.h"

/* The folders that those programs keep their files in, whether they exist or not; else NULL. */
char *ee_folder(size_t index);

/* A file's JSON, for the caller to release. */
int ee_read_json(const char *path, json_object **root, struct fault *fault);

/*
 * Makes a preset that does what the file does, and puts a line for each plugin on `report`. Its
 * impulse response is looked for around `path`, unless that is NULL.
 */
int ee_convert(json_object *root, const char *path, struct preset *preset, FILE *report,
               struct fault *fault);

/* Both steps. */
int ee_load(const char *path, struct preset *preset, FILE *report, struct fault *fault);
