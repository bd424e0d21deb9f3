/* SPDX-License-Identifier: MIT */
/* What the plot shows, gathered in constant memory while a file is rendered. */
#pragma once

#include "dsp/engine.h"
#include "render/spectrum.h"

#define ANALYSIS_MAX_ROWS 128

struct analysis {
	uint32_t rate;
	struct spectrum *before, *after;
	/*
	 * The suppressor's mean cut in dB, on the channel that is cut more. Each row covers
	 * `row_frames`; when the rows are all used, pairs of them are merged.
	 */
	float cut[ANALYSIS_MAX_ROWS][VELOUR_N_CELLS];
	uint64_t row_frames;
	uint64_t n_frames;
};

/* analysis_free() is due whether this succeeds or not. */
int analysis_init(struct analysis *analysis, uint32_t rate, uint32_t block_frames);
void analysis_free(struct analysis *analysis);

/* Counts the engine's present cut for the next `frames`. */
void analysis_add_cut(struct analysis *analysis, struct velour *engine, size_t frames);

size_t analysis_rows(const struct analysis *analysis);
