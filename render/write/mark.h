/* SPDX-License-Identifier: MIT */
/*
 * Tells a file that velour-render wrote from one that may be somebody's original. The mark is an
 * extended attribute with the file's size and time. Unlike a tag, it is not copied along by other
 * audio programs, and lapses once one of them has written to the file.
 */
#pragma once

#include "base/fault.h"

/* For a file that is whole. On a file system with no such attributes it stays unmarked. */
void mark_set(int fd);

/* -EEXIST if writing to `path` would replace a file that is neither empty nor marked. */
int mark_check(const char *path, struct fault *fault);
