/* SPDX-License-Identifier: MIT */
/* A file gives a message, or values in range that survive being saved. */
#include "settings/preset.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_text(data, size);
	struct preset preset, again;
	struct fault fault;

	if (preset_parse("a.ini", text, size, &preset, &fault) < 0) {
		require_one_printable_line(fault.text);
	} else {
		char *saved = preset_format(&preset);

		require_one_printable_line(preset.description);
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
			require_in_range(id, preset.values[id]);
		require(preset_parse("b.ini", saved, strlen(saved), &again, &fault) == 0);
		require(preset_matches(&again, preset.values));
		free(saved);
	}
	free(text);
	return 0;
}
