/* SPDX-License-Identifier: MIT */
/* --learn: a first pass over the file, which finds the resonances that last through it. */
#pragma once

#include "render/options.h"

/* Gives the height of each cell in dB, and lists the resonances on standard error. */
int learn(const struct options *options, float heights[VELOUR_N_CELLS], struct fault *fault);
