/* SPDX-License-Identifier: MIT */
#include "render/channels.h"

#include <string.h>

#define MAX_ORDERED_CHANNELS 8

/* Where each of WAV's channels stands in a Vorbis or Opus frame (Vorbis I, section 4.3.9). */
static const unsigned char ogg_places[MAX_ORDERED_CHANNELS + 1][MAX_ORDERED_CHANNELS] = {
	[3] = { 0, 2, 1 },          [4] = { 0, 1, 2, 3 },          [5] = { 0, 2, 1, 3, 4 },
	[6] = { 0, 2, 1, 5, 3, 4 }, [7] = { 0, 2, 1, 6, 5, 3, 4 }, [8] = { 0, 2, 1, 7, 5, 6, 3, 4 },
};

void channels_reorder(const SF_INFO *info, enum channel_way way, float *samples, size_t frames)
{
	size_t channels = (size_t)info->channels;

	if ((info->format & SF_FORMAT_TYPEMASK) != SF_FORMAT_OGG || channels <= 2 ||
	    channels > MAX_ORDERED_CHANNELS)
		return;
	for (float *frame = samples; frame < samples + frames * channels; frame += channels) {
		float old[MAX_ORDERED_CHANNELS];

		memcpy(old, frame, channels * sizeof(float));
		for (size_t c = 0; c < channels; c++) {
			if (way == FROM_FILE_ORDER)
				frame[c] = old[ogg_places[channels][c]];
			else
				frame[ogg_places[channels][c]] = old[c];
		}
	}
}
