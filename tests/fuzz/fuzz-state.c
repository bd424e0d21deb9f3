/* SPDX-License-Identifier: MIT */
/* A file gives a message, or a state that is saved and read back unchanged. */
#include "settings/state.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct state state;
	struct fault fault;

	if (state_parse((const char *)data, size, &state, &fault) < 0) {
		require_one_printable_line(fault.text);
		return 0;
	}

	char *first = state_format(&state);

	state_free(&state);
	require(state_parse(first, strlen(first), &state, &fault) == 0);

	char *second = state_format(&state);

	require(strcmp(first, second) == 0);
	state_free(&state);
	free(first);
	free(second);
	return 0;
}
