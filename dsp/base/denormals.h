/* SPDX-License-Identifier: MIT */
/* Hosts don't flush denormals, and decaying tails are full of them. */
#pragma once

#include <stdint.h>

#if defined(__SSE2__)
#define FLUSH_DENORMALS 0x8040u /* MXCSR: flush to zero, and denormals are zero */

static inline uint64_t float_mode_get(void)
{
	return __builtin_ia32_stmxcsr();
}

static inline void float_mode_set(uint64_t mode)
{
	__builtin_ia32_ldmxcsr((uint32_t)mode);
}
#elif defined(__aarch64__)
#define FLUSH_DENORMALS (1u << 24) /* FPCR.FZ */

static inline uint64_t float_mode_get(void)
{
	uint64_t mode = 0;

	__asm__ volatile("mrs %0, fpcr" : "=r"(mode));
	return mode;
}

static inline void float_mode_set(uint64_t mode)
{
	__asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#else
/* Elsewhere denormals only cost time, and sleep ends every tail long before it gets that small. */
#define FLUSH_DENORMALS 0u

static inline uint64_t float_mode_get(void)
{
	return 0;
}

static inline void float_mode_set(uint64_t mode)
{
	(void)mode;
}
#endif
