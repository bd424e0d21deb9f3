/* SPDX-License-Identifier: MIT */
/* The command line. */
#pragma once

#include <stdbool.h>

#include "base/fault.h"
#include "dsp/params.h"
#include "render/write/filetype.h"

struct options {
	const char *input;
	/* Each of these may be NULL. */
	const char *output;
	const char *sidechain;
	const char *plot;
	const char *preset, *eq, *ir, *volume;
	const char *samples;
	struct file_format format; /* of the output, if there is one */
	bool tail, learn, force;
	float base[VELOUR_N_PARAMS];   /* the preset, or the defaults */
	float values[VELOUR_N_PARAMS]; /* with the changes */
	struct velour_files files;
};

/* 0, 1 if it has printed help and there is nothing more to do, or a negative errno. */
int options_parse(int argc, char **argv, struct options *options, struct fault *fault);

/* -EEXIST if the output or the plot would replace a file that it may not. */
int options_check_targets(const struct options *options, struct fault *fault);
