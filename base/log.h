/* SPDX-License-Identifier: MIT */
/* Lines on standard error, for programs that run in the background. */
#pragma once

#include "base/fault.h"

void log_fault(const struct fault *fault);

/* Prints only if VELOUR_DEBUG is set to something other than 0. */
void log_debug(const char *format, ...) __attribute__((format(printf, 1, 2)));
