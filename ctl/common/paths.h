/* SPDX-License-Identifier: MIT */
/* Where the programs, plugins and runtime files are, under any prefix or in a build tree. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/fault.h"

/* Returned by value, so that it can be used in place: unlink(runtime_path("up").text). */
struct path {
	char text[PATH_MAX];
};

/* Empty if the result is too long, so that any use of it fails. */
struct path path_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Another program's file, in the base folder that holds our folder "BASE/velour/". */
struct path path_beside(const char *ours, const char *name);

bool in_build_tree(void);
struct path program_path(const char *name);

struct path router_path(void);
/* The library without which an engine can't start. */
struct path engine_library(const char *engine);
/* 0, or -ENOPKG if it is missing. */
int engine_check_library(const char *engine, struct fault *fault);
/* Lets PipeWire, in this process and those it starts, find Velour's plugins. Call it once. */
void export_plugin_folders(void);
/* Whether PipeWire would find a module of this name. */
bool module_is_installed(const char *name);

/* The user's config for an engine if there is one, and otherwise the shipped one. */
struct path config_path(const char *engine);
struct path users_config_path(const char *engine);
struct path shipped_config_path(const char *engine);

/* Makes $XDG_RUNTIME_DIR/velour. */
int runtime_prepare(struct fault *fault);
struct path runtime_path(const char *name);
bool runtime_has(const char *name);
/* A short note that outlives velourd. It reads as "" if there is none. */
void runtime_read(const char *name, char *text, size_t size);
int runtime_write(const char *name, const char *text, struct fault *fault);
