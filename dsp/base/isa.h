/* SPDX-License-Identifier: MIT */
/*
 * On x86 the core is compiled twice from the same source: for the baseline, and with AVX2. Both
 * copies share every struct and give the same bits. PER_ISA after a declaration keeps their symbols
 * apart.
 */
#pragma once

#ifdef VELOUR_AVX2
#define PER_ISA(name) __asm__("velour_" #name "_avx2")
#define LANES 8
#else
#define PER_ISA(name) __asm__("velour_" #name)
#define LANES 4
#endif
