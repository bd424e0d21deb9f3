/* SPDX-License-Identifier: MIT */
/* Where Velour's files are, and how they are read and replaced. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "base/fault.h"

#define FILE_MAX_BYTES (1024L * 1024)

/* The caller frees these paths, which need not exist. They are NULL without memory or a home. */
char *path_in_config(const char *name); /* $XDG_CONFIG_HOME/velour/NAME */
char *path_in_state(const char *name);  /* $XDG_STATE_HOME/velour/NAME */
/* NAME in the folder that `variable` names, which may be NULL; or else in ~/OTHERWISE. */
char *path_in_home(const char *variable, const char *otherwise, const char *name);
/* DATADIR/velour/NAME of the running program's prefix, or conf/NAME of its build tree. */
char *path_in_data(const char *name);

/*
 * The whole of a regular file, with a NUL after it, for the caller to free. Returns its length,
 * -ENOENT, -EFBIG beyond FILE_MAX_BYTES, or another negative errno.
 */
int file_read(const char *path, char **text, struct fault *fault);

/*
 * Replaces a file in one step, so that a crash or a full disk leaves the old one whole. Makes
 * missing folders, writes through symlinks and keeps the file's mode.
 */
int file_write(const char *path, const char *text, size_t length, struct fault *fault);

/* The same, with the contents of a regular file of any size. */
int file_copy(const char *from, const char *to, struct fault *fault);

/* A file that is being written beside its target, which it replaces only when it is whole. */
struct draft {
	int fd;
	char *target;
	char *temporary; /* NULL when there is no draft */
};

int draft_open(struct draft *draft, const char *path, struct fault *fault);
int draft_write(const struct draft *draft, const char *text, size_t length, struct fault *fault);
/* Ends the draft, whether it succeeds or not. */
int draft_commit(struct draft *draft, struct fault *fault);
/* Does nothing to a draft that is zeroed or has ended. */
void draft_discard(struct draft *draft);

/* The file that a write to `path` would reach, which need not exist; NULL with errno set. */
char *path_follow_links(const char *path);

/* A path for the caller to free; NULL without memory. */
char *path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A path's last part. */
const char *path_name(const char *path);

/* The end of a path from the last dot of its file's name, or "". */
const char *path_suffix(const char *path);
