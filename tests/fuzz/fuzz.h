/* SPDX-License-Identifier: MIT */
/* What the libFuzzer targets share. scripts/fuzz builds and runs them. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "dsp/params.h"

#define require(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input with a NUL after it, as file_read() gives it. */
static inline char *as_text(const uint8_t *data, size_t size)
{
	char *text = calloc(size + 1, 1);

	require(text);
	return memcpy(text, data, size);
}

static inline void require_one_printable_line(const char *text)
{
	for (size_t length; *text; text += length) {
		length = text_printable_length(text);
		require(length > 0);
	}
}

static inline void require_in_range(enum velour_param id, float value)
{
	require(value >= velour_params[id].min && value <= velour_params[id].max);
}
