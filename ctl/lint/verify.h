/* SPDX-License-Identifier: MIT */
/* The whole check of a config: its text, then how it plays in a private PipeWire. */
#pragma once

#include "ctl/lint/config.h"

/* 0 if the check could be made, whatever it found. Call export_plugin_folders() first. */
int verify_config(const char *path, struct config_report *report, struct fault *fault);

/* 0 if the config at `path` may be run. Otherwise `fault` has its first finding. */
int report_allows_running(const struct config_report *report, const char *path,
                          struct fault *fault);

/* "PATH:LINE: CAUSE" */
void finding_format(const char *path, const struct config_finding *finding, struct fault *line);
