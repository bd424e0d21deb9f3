/* SPDX-License-Identifier: MIT */
/* For tests and benchmarks, not for hosts. */
#pragma once

#include "dsp/engine.h"

/* Makes an engine use the baseline instruction set. Returns whether it was using another. */
bool velour_use_baseline(struct velour *v);

/* How often a stage has been reset because its output was not a finite number. */
uint32_t velour_count_faults(const struct velour *v);
