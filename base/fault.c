/* SPDX-License-Identifier: MIT */
#include "base/fault.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

void fault_set_list(struct fault *fault, const char *format, va_list arguments)
{
	struct fault next;

	vsnprintf(next.text, sizeof(next.text), format, arguments);
	text_clean(next.text);
	*fault = next;
}

int fault_set(struct fault *fault, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fault_set_list(fault, format, arguments);
	va_end(arguments);
	return code;
}

int fault_cannot(struct fault *fault, int code, const char *verb, const char *path)
{
	return fault_set(fault, code, "cannot %s %s: %s", verb, path, strerror(-code));
}
