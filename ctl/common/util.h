/* SPDX-License-Identifier: MIT */
/* Strings that may be NULL, and variables that free themselves at the end of their scope. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <systemd/sd-bus.h>

#include "base/array.h"

#define USEC_PER_MSEC UINT64_C(1000)
#define USEC_PER_SEC UINT64_C(1000000)

#define UNUSED __attribute__((unused))
#define AUTO(function) __attribute__((cleanup(function)))
#define AUTO_FREE AUTO(free_pointee)
#define AUTO_MESSAGE AUTO(sd_bus_message_unrefp)
#define AUTO_ERROR AUTO(sd_bus_error_free)

/* Copies into an array, cutting what doesn't fit. */
#define COPY_TEXT(array, text) copy_text(array, sizeof(array), text)

static inline void free_pointee(void *pointer)
{
	free(*(void **)pointer);
}

/* For small allocations, whose failure leaves nothing sensible to do. */
static inline void *must(void *allocated)
{
	if (!allocated)
		abort();
	return allocated;
}

static inline const char *or_else(const char *text, const char *otherwise)
{
	return text ? text : otherwise;
}

/* False if either is NULL. */
static inline bool same(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

/* FNV-1a, to tell whether something has changed. */
#define HASH_START UINT64_C(14695981039346656037)

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		/* NOLINTNEXTLINE(clang-analyzer-core.*): it takes a word's bytes for unset */
		hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(1099511628211);
	return hash;
}

static inline void copy_text(char *to, size_t size, const char *text)
{
	size_t length = text ? strnlen(text, size - 1) : 0;

	memmove(to, or_else(text, ""), length);
	to[length] = '\0';
}
