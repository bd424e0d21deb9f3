/* SPDX-License-Identifier: MIT */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/array.h"

/* A test that runs in a new folder, which is also the home and holds config/ and state/. */
#define home_test(name) cmocka_unit_test_setup_teardown(name, home_enter, home_leave)
int home_enter(void **state);
int home_leave(void **state);

void put_file(const char *path, const char *text);
void assert_file(const char *path, const char *expected);
void assert_contains(const char *text, const char *part);
/* Counts hidden files too. */
int count_files(const char *folder);

/* Makes writes fail past this size, as on a full disk; 0 lifts the limit. */
void limit_file_size(size_t bytes);

/* Root is not bound by modes, so this gives up root until the test ends. Skips if it can't. */
void become_ordinary_user(void);
