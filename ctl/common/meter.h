/* SPDX-License-Identifier: MIT */
/* A reading of the native node's meters, on its way to the bus. */
#pragma once

#include <stdint.h>

#define MAX_METERS 128

/* One number, or a curve. */
struct meter {
	const char *name;
	const float *values;
	uint32_t count;
};
