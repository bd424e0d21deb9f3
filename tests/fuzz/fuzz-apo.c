/* SPDX-License-Identifier: MIT */
/* Equaliser text gives a message, or bands in range that can be written and read again. */
#include "settings/import/apo.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_text(data, size), *written = NULL;
	FILE *notes = fopen("/dev/null", "w");
	float values[VELOUR_N_PARAMS];
	struct equaliser eq, again;
	struct fault fault;

	require(notes);
	if (apo_parse(text, size, &eq, notes, &fault) < 0) {
		require_one_printable_line(fault.text);
	} else {
		FILE *out = open_memstream(&written, &size);

		require(out && eq.n_bands <= EQ_BANDS);
		velour_param_defaults(values);
		equaliser_write(&eq, EQ_OF_DEVICE, values);
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
			require_in_range(id, values[id]);
		apo_write(&eq, out);
		fclose(out);
		require(eq.n_bands == 0 || (apo_parse(written, size, &again, notes, &fault) == 0 &&
		                            again.n_bands == eq.n_bands));
	}
	fclose(notes);
	free(written);
	free(text);
	return 0;
}
