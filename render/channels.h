/* SPDX-License-Identifier: MIT */
/* Ogg files put the centre between the front pair. Inside the program, the order is WAV's. */
#pragma once

#include <sndfile.h>
#include <stddef.h>

enum channel_way {
	FROM_FILE_ORDER,
	TO_FILE_ORDER,
};

void channels_reorder(const SF_INFO *info, enum channel_way way, float *samples, size_t frames);
