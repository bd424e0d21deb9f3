/* SPDX-License-Identifier: MIT */
/* For tests and benchmarks, not for hosts. */
#pragma once

#include "dsp/engine.h"

/* Makes an engine use the baseline instruction set. Returns whether it was using another. */
bool velour_use_baseline(struct velour *v);
