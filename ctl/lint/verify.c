/* SPDX-License-Identifier: MIT */
#include "ctl/lint/verify.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/lint/findings.h"
#include "ctl/lint/playback.h"

/* Velour may be installed elsewhere too, so a missing library counts only if the config fails. */
static void explain_missing_engine(struct config_report *report)
{
	struct path library = engine_library(report->engine == CONFIG_NATIVE ? ENGINE_NATIVE
	                                                                     : ENGINE_FILTER_CHAIN);

	if (report->n_findings > 0 && access(library.text, R_OK) < 0)
		fault_set(&report->findings[0].cause, 0,
		          "plugin not found: %s is missing; install Velour again", library.text);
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
	explain_missing_engine(report);
	return 0;
}

void finding_format(const char *path, const struct config_finding *finding, struct fault *line)
{
	if (finding->line > 0)
		fault_set(line, 0, "%s:%u: %s", path, finding->line, finding->cause.text);
	else
		fault_set(line, 0, "%s: %s", path, finding->cause.text);
}

int verify_runnable(const char *path, const char *shown, struct fault *fault)
{
	struct config_report report;
	int res = verify_config(path, &report, fault);

	if (res < 0)
		return res;
	if (report.n_findings > 0) {
		finding_format(shown, &report.findings[0], fault);
		return -EBADMSG;
	}
	if (!report.standalone)
		return fault_set(
			fault, -EBADMSG,
			"%s: this is a drop-in, which cannot run alone; start from %s", shown,
			shipped_config_path(report.engine == CONFIG_NATIVE ? ENGINE_NATIVE : NULL)
				.text);
	return 0;
}
