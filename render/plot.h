/* SPDX-License-Identifier: MIT */
/* The picture of a render: spectra, the sensitivity curve, and the cut over time. */
#pragma once

#include "base/file.h"
#include "render/options.h"
#include "render/survey.h"

/* Ends the survey, and writes it to the draft as SVG. */
int plot_write(const struct draft *draft, struct survey *survey, const struct options *options,
               struct fault *fault);
