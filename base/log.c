/* SPDX-License-Identifier: MIT */
#include "base/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void log_fault(const struct fault *fault)
{
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, fault->text);
}

void log_debug(const char *format, ...)
{
	const char *level = getenv("VELOUR_DEBUG");
	struct timespec now;
	struct fault line;
	va_list arguments;

	if (!level || strcmp(level, "0") == 0)
		return;
	va_start(arguments, format);
	fault_set_list(&line, format, arguments);
	va_end(arguments);
	clock_gettime(CLOCK_MONOTONIC, &now);
	fprintf(stderr, "%s: [%lld.%04ld] %s\n", program_invocation_short_name,
	        (long long)now.tv_sec, now.tv_nsec / 100000, line.text);
}
