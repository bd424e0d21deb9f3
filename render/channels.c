/* SPDX-License-Identifier: MIT */
#include "render/channels.h"

#include <libavutil/common.h>

#define NAME_BYTES 16

AVChannelLayout channels_usual(size_t channels)
{
	/* Vorbis I, section 4.3.9. */
	static const uint64_t masks[MAX_USUAL_CHANNELS + 1] = {
		[1] = AV_CH_LAYOUT_MONO,         [2] = AV_CH_LAYOUT_STEREO,
		[3] = AV_CH_LAYOUT_SURROUND,     [4] = AV_CH_LAYOUT_QUAD,
		[5] = AV_CH_LAYOUT_5POINT0_BACK, [6] = AV_CH_LAYOUT_5POINT1_BACK,
		[7] = AV_CH_LAYOUT_6POINT1,      [8] = AV_CH_LAYOUT_7POINT1,
	};
	AVChannelLayout layout = { .nb_channels = (int)channels };

	if (channels <= MAX_USUAL_CHANNELS)
		av_channel_layout_from_mask(&layout, masks[channels]);
	return layout;
}

struct velour_layout channels_roles(const AVChannelLayout *layout)
{
	const AVChannelLayout usual = channels_usual((size_t)layout->nb_channels);
	uint32_t count = (uint32_t)FFMIN(layout->nb_channels, VELOUR_MAX_CHANNELS);
	enum velour_position positions[VELOUR_MAX_CHANNELS];
	struct velour_layout roles = VELOUR_STEREO;

	if (layout->order == AV_CHANNEL_ORDER_UNSPEC || count <= 2)
		layout = &usual;
	for (uint32_t c = 0; c < count; c++) {
		char name[NAME_BYTES] = "";

		av_channel_name(name, sizeof(name),
		                av_channel_layout_channel_from_index(layout, c));
		positions[c] = velour_position_of(name);
	}
	velour_layout_init(&roles, positions, count);
	return roles;
}
