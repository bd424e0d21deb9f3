/* SPDX-License-Identifier: MIT */
/* Why a call failed, in one line for the user. */
#pragma once

#include <stdarg.h>

#define FAULT_MAX_BYTES 1024

struct fault {
	char text[FAULT_MAX_BYTES]; /* valid UTF-8 with no control characters, so D-Bus takes it */
};

/* Returns `code`, a negative errno. Arguments may point into `fault`, to put words before it. */
int fault_set(struct fault *fault, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

void fault_set_list(struct fault *fault, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));

/* "cannot VERB PATH: " and what `code`, a negative errno, means. Returns `code`. */
int fault_cannot(struct fault *fault, int code, const char *verb, const char *path);
