/* SPDX-License-Identifier: MIT */
/* The picture of a render: spectra, the sensitivity curve, and the cut over time. */
#pragma once

#include "base/file.h"
#include "render/analysis.h"
#include "render/options.h"

/* Ends the analysis, and writes it to the draft as SVG. */
int plot_write(const struct draft *draft, struct analysis *analysis, const struct options *options,
               struct fault *fault);
