/* SPDX-License-Identifier: MIT */
/* What the plot shows, gathered in constant memory while a file is rendered. */
#pragma once

#include "dsp/engine.h"
#include "render/spectrum.h"

#define SURVEY_MAX_ROWS 128

struct survey {
	uint32_t rate;
	struct spectrum *before, *after;
	/*
	 * The suppressor's mean cut in dB, on the channel that is cut more. Each row covers
	 * `row_frames`; when the rows are all used, pairs of them are merged.
	 */
	float cut[SURVEY_MAX_ROWS][VELOUR_N_CELLS];
	uint64_t row_frames;
	uint64_t n_frames;
};

/* survey_free() is due whether this succeeds or not. */
int survey_init(struct survey *survey, uint32_t rate, uint32_t block_frames);
void survey_free(struct survey *survey);

/* Counts the engine's present cut for the next `frames`. */
void survey_add_cut(struct survey *survey, struct velour *engine, size_t frames);

size_t survey_rows(const struct survey *survey);
