/* SPDX-License-Identifier: MIT */
#include "ctl/lint/verify.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/lint/checks.h"
#include "ctl/lint/playback.h"

static const char *engine_of(const struct config_report *report)
{
	return report->engine == CONFIG_NATIVE ? ENGINE_NATIVE : ENGINE_FILTER_CHAIN;
}

int verify_config(const char *path, struct config_report *report, struct fault *fault)
{
	AUTO_FREE char *text = NULL;
	struct tree *root;
	unsigned line;
	int length = file_read(path, &text, fault);

	if (length < 0)
		return length;
	if (config_check_text(text, (size_t)length, report) < 0)
		return fault_cannot(fault, -ENOMEM, "check", path);
	if (report->n_findings > 0)
		return 0;
	if (tree_parse(text, (size_t)length, &root, &line, fault) < 0)
		return fault_cannot(fault, -ENOMEM, "check", path);

	int res = check_playback(report, text, root, fault);

	tree_free(root);
	if (res < 0)
		return fault_set(fault, -ENOEXEC, "cannot try %s: %s", path, fault->text);
	/* Velour may be installed elsewhere too, so a missing library counts only after a failure.
	 */
	if (report->n_findings > 0)
		engine_check_library(engine_of(report), &report->findings[0].cause);
	return 0;
}

void finding_format(const char *path, const struct config_finding *finding, struct fault *line)
{
	if (finding->line > 0)
		fault_set(line, 0, "%s:%u: %s", path, finding->line, finding->cause.text);
	else
		fault_set(line, 0, "%s: %s", path, finding->cause.text);
}

int report_allows_running(const struct config_report *report, const char *path, struct fault *fault)
{
	if (report->n_findings > 0) {
		finding_format(path, &report->findings[0], fault);
		return -EBADMSG;
	}
	if (!report->standalone)
		return fault_set(fault, -EBADMSG,
		                 "%s: this is a drop-in, which cannot run alone; start from %s",
		                 path, shipped_config_path(engine_of(report)).text);
	return 0;
}
