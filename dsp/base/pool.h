/* SPDX-License-Identifier: MIT */
/*
 * Carves an engine's one allocation. Every init function runs twice: first on a pool with no
 * memory, which only counts and hands out NULL, then on zeroed memory of the size counted.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define POOL_ALIGNMENT 64

struct pool {
	char *memory;
	size_t used;
};

/*
 * Gives a pool that has counted its memory, for the caller to free, and starts it again. NULL if
 * there is none. Every page is touched, so that the audio thread takes no page faults.
 */
static inline void *pool_allocate(struct pool *pool)
{
	pool->memory = aligned_alloc(POOL_ALIGNMENT, pool->used);
	if (pool->memory)
		explicit_bzero(pool->memory, pool->used);
	pool->used = 0;
	return pool->memory;
}

static inline void *pool_take(struct pool *pool, size_t count, size_t size)
{
	void *part = pool->memory ? pool->memory + pool->used : NULL;

	pool->used += (count * size + POOL_ALIGNMENT - 1) / POOL_ALIGNMENT * POOL_ALIGNMENT;
	return part;
}

static inline float *pool_floats(struct pool *pool, size_t count)
{
	return pool_take(pool, count, sizeof(float));
}

static inline uint32_t power_of_two_from(uint32_t least)
{
	uint32_t size = 1;

	while (size < least)
		size *= 2;
	return size;
}
