/* SPDX-License-Identifier: MIT */
/* The whole check of a config: its text, then a trial load by PipeWire itself. */
#pragma once

#include "ctl/lint/config.h"

/* Lets the PipeWire processes that this one starts find Velour's plugins. Call it once. */
void export_plugin_folders(void);

/* 0 if the check could be made, whatever it found. A drop-in gets no trial load. */
int verify_config(const char *path, struct config_report *report, struct fault *fault);

/* 0 if the config may be run. Otherwise `fault` has its first finding, under the name `shown`. */
int verify_runnable(const char *path, const char *shown, struct fault *fault);

/* "PATH:LINE: CAUSE" */
void finding_format(const char *path, const struct config_finding *finding, struct fault *line);
