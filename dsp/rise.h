/* SPDX-License-Identifier: MIT */
/*
 * rise.trigger. A controller counts it up in the write that makes the sound louder. The engine then
 * takes as much off, and gives it back slowly, so the rise ends whatever becomes of the controller.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RISE_SECONDS 3.f
#define RISE_COUNTS_PER_DB 10
/* A longer step is a counter that has been put back. */
#define RISE_MOST_DB 100

struct rise {
	bool has_count; /* the first count that an engine sees is only where it starts */
	uint16_t count;
	float db, db_per_second;
};

static inline void rise_take(struct rise *rise, float count)
{
	uint16_t step = (uint16_t)((uint16_t)count - rise->count);

	if (rise->has_count && step > 0 && step <= RISE_MOST_DB * RISE_COUNTS_PER_DB) {
		rise->db -= (float)step / RISE_COUNTS_PER_DB;
		rise->db = rise->db < -RISE_MOST_DB ? -RISE_MOST_DB : rise->db;
		rise->db_per_second = -rise->db / RISE_SECONDS;
	}
	rise->count = (uint16_t)count;
	rise->has_count = true;
}

static inline void rise_advance(struct rise *rise, float seconds)
{
	float db = rise->db + rise->db_per_second * seconds;

	rise->db = db < 0 ? db : 0;
}
