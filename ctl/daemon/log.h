/* SPDX-License-Identifier: MIT */
/* Standard error goes to the journal, or to RUNTIME_LOG. */
#pragma once

#include <stdio.h>

#include "base/fault.h"

static inline void log_fault(const struct fault *fault)
{
	fprintf(stderr, "velourd: %s\n", fault->text);
}
