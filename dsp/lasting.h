/* SPDX-License-Identifier: MIT */
/* Names the peaks of the meter suppress.lasting. */
#pragma once

#include <stddef.h>

#include "dsp/params.h"

struct resonance {
	float hz, db;
};

#define MAX_RESONANCES 16

/* Gives the number of those that it has found, lowest first. `hz` is the meter suppress.hz. */
static inline size_t resonances_list(const float db[VELOUR_N_CELLS], const float hz[VELOUR_N_CELLS],
                                     struct resonance found[MAX_RESONANCES])
{
	const float least_db = 3;
	size_t count = 0;

	for (size_t c = 0; c < VELOUR_N_CELLS && count < MAX_RESONANCES; c++) {
		float top = 0, weight = 0, moment = 0;

		for (; c < VELOUR_N_CELLS && db[c] >= least_db; c++) {
			top = db[c] > top ? db[c] : top;
			weight += db[c] * db[c];
			moment += db[c] * db[c] * hz[c];
		}
		if (top > 0)
			found[count++] = (struct resonance){ moment / weight, top };
	}
	return count;
}
