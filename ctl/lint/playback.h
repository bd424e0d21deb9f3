/* SPDX-License-Identifier: MIT */
/* Finds what only playing a config shows: modules that fail, and channels that are lost. */
#pragma once

#include "ctl/lint/config.h"

/* For a config that the lint has passed. 0 if the trials could be run, whatever they found. */
int check_playback(struct config_report *report, const char *text, const struct tree *root,
                   struct fault *fault);
