/* SPDX-License-Identifier: MIT */
/* A file gives findings in order of line, or values in range and spans inside it. */
#include <math.h>

#include "ctl/lint/config.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct config_report report;
	char *text = as_text(data, size);

	require(config_check_text(text, size, &report) == 0);
	for (size_t i = 0; i < report.n_findings; i++) {
		require(report.findings[i].line >= (i ? report.findings[i - 1].line : 1));
		require_one_printable_line(report.findings[i].cause.text);
	}
	if (report.n_findings == 0) {
		require(report.spans.args.start < report.spans.args.end &&
		        report.spans.args.end <= size);
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
			if (!isnan(report.values[id]))
				require_in_range(id, report.values[id]);
	}
	free(text);
	return 0;
}
