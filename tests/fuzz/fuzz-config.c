/* SPDX-License-Identifier: MIT */
/* A file gives findings in order of line, or a Velour module with values in range. */
#include <math.h>

#include "ctl/lint/config.h"
#include "ctl/lint/log.h"
#include "tests/fuzz/fuzz.h"

static void require_velour_module(const char *text, size_t size)
{
	struct tree *root;
	struct fault fault;
	unsigned line;

	require(tree_parse(text, size, &root, &line, &fault) == 0);

	const struct tree *module = config_find_module(root);
	const struct tree *args = tree_find(module, "args");

	require(!args || (args->span.start < args->span.end && args->span.end <= size));
	require(module && log_find_subject("", module) == NULL);
	tree_free(root);
}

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
		require_velour_module(text, size);
		for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
			if (!isnan(report.values[id]))
				require_in_range(id, report.values[id]);
	}
	/* Plugins write to PipeWire's log too, so it may hold anything. */
	log_summarize(text, &report.findings[0].cause);
	if (report.findings[0].cause.text[0])
		require_one_printable_line(report.findings[0].cause.text);
	free(text);
	return 0;
}
