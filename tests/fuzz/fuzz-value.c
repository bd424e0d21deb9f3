/* SPDX-License-Identifier: MIT */
/* "KEY=VALUE" gives a message, or a value in range that reads back from its own text. */
#include "settings/value.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *key = as_text(data, size);
	char *equals = strchr(key, '=');
	struct change change;
	struct fault fault;

	if (equals)
		*equals = '\0';
	if (change_parse(key, equals ? equals + 1 : "", &change, &fault) < 0) {
		require_one_printable_line(fault.text);
	} else {
		float value = change_apply(&change, velour_params[change.id].def);
		struct value_text text = value_format_with_unit(change.id, value);
		float again;

		require_in_range(change.id, value);
		require(value_parse(change.id, text.text, &again, &fault) == 0 && again == value);
	}
	free(key);
	return 0;
}
