/* SPDX-License-Identifier: MIT */
/* JSON gives a message, or a preset whose values are in range. */
#include "settings/import/ee.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_text(data, size);
	json_object *root = json_tokener_parse(text);
	FILE *report = fopen("/dev/null", "w");
	struct preset preset;
	struct fault fault;

	require(report);
	if (ee_convert(root, NULL, &preset, report, &fault) < 0)
		require_one_printable_line(fault.text);
	else
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
			require_in_range(id, preset.values[id]);
	fclose(report);
	json_object_put(root);
	free(text);
	return 0;
}
