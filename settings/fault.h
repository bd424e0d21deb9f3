/* SPDX-License-Identifier: MIT */
/* Why a call failed, in one line for the user. */
#pragma once

#define FAULT_MAX_BYTES 1024

struct fault {
	char text[FAULT_MAX_BYTES]; /* valid UTF-8 with no control characters, so D-Bus takes it */
};

/* Returns `code`, a negative errno. The arguments may point into `fault`, to put words before it. */
int fault_set(struct fault *fault, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
