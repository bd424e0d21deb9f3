/* SPDX-License-Identifier: MIT */
/* What each cell has done over the last seconds. None of it depends on the volume. */
#pragma once

#include "dsp/stages/suppress/cells.h"

/* The time between the spectra that the statistics take. The weights were trained for it. */
#define STATISTICS_SECONDS (1024.f / 48000)
#define MEMORY_SECONDS 5.f

#define N_FEATURES 32
#define N_MEANS 31

struct statistics {
	struct cells mean[N_MEANS];
	struct cells last_level;
	float last_loudest_db;
	/* From 0 to 1, for the long and the short memory. */
	float fullness, short_fullness;
	/* The sum of the squares of the long memory's weights: 1 for one spectrum, and falling. */
	float uncertainty;
};

struct statistics_coefs {
	struct cells tilt;                   /* flattens pink noise */
	struct cells loudness;               /* turns a cell's mean power into K-weighted energy */
	struct cells octave_up, octave_down; /* the cell at twice and at half its frequency */
};

void statistics_coefs_init(struct statistics_coefs *coefs) PER_ISA(statistics_coefs_init);

/* Takes a spectrum that is not silent, `seconds` after the last. All zeros is a new state. */
void statistics_add(struct statistics *self, const struct statistics_coefs *coefs,
                    const struct cells *power, float seconds, float memory_seconds)
	PER_ISA(statistics_add);

/* How far each cell usually stands over its neighbours, in dB. */
const struct cells *statistics_contrast(const struct statistics *self) PER_ISA(statistics_contrast);

/* The network's inputs for one slice of the cells, each of about unit size. */
#define SLICE 32
void statistics_read(const struct statistics *self, const struct statistics_coefs *coefs,
                     size_t first_cell, float features[N_FEATURES][SLICE]) PER_ISA(statistics_read);
