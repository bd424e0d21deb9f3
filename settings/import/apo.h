/* SPDX-License-Identifier: MIT */
/* Equalizer APO's text, which AutoEQ, REW and squig.link write too. docs/correction.md has it. */
#pragma once

#include <stdio.h>

#include "base/fault.h"
#include "dsp/equaliser.h"

/*
 * Both put a line on `notes` for each line that is skipped, and for a preamp that they chose. An
 * error names the file and the line.
 */
int apo_load(const char *path, struct equaliser *eq, FILE *notes, struct fault *fault);
/* Takes a file's contents, with a NUL after them. It follows no Include. */
int apo_parse(const char *text, size_t length, struct equaliser *eq, FILE *notes,
              struct fault *fault);

void apo_write(const struct equaliser *eq, FILE *out);
