/* SPDX-License-Identifier: MIT */
#include "spa-plugin/positions.h"

#include <errno.h>

#include <spa/debug/types.h>
#include <spa/param/audio/type-info.h>
#include <spa/utils/json.h>

#define NAME_BYTES 16

static int set_position(struct positions *positions, uint32_t channel, const char *name)
{
	const struct spa_type_info *type = spa_type_audio_channel;

	while (type->name && !spa_streq(spa_debug_type_short_name(type->name), name))
		type++;
	if (!type->name || channel == VELOUR_MAX_CHANNELS)
		return -EINVAL;
	positions->id[channel] = type->type;
	positions->name[channel] = spa_debug_type_short_name(type->name);
	return 0;
}

bool positions_are_ambiguous(const struct positions *positions)
{
	uint32_t channels = positions->layout.channels, unknown = 0;

	for (uint32_t c = 0; c < channels; c++) {
		if (positions->id[c] < SPA_AUDIO_CHANNEL_MONO ||
		    positions->id[c] >= SPA_AUDIO_CHANNEL_START_Aux) {
			unknown++;
			continue;
		}
		for (uint32_t other = 0; other < c; other++)
			if (positions->id[other] == positions->id[c])
				return true;
	}
	return unknown > 0 && unknown < channels;
}

int positions_parse(struct positions *positions, const char *text)
{
	struct spa_json outer, list;
	char name[NAME_BYTES];
	const char *token;
	uint32_t channels = 0;
	int length;

	*positions = (struct positions){ 0 };
	text = text ? text : "FL,FR";
	spa_json_init(&outer, text, strlen(text));
	if (spa_json_enter_array(&outer, &list) <= 0)
		spa_json_init(&list, text, strlen(text));
	while ((length = spa_json_next(&list, &token)) > 0)
		if (spa_json_parse_stringn(token, length, name, sizeof(name)) <= 0 ||
		    set_position(positions, channels++, name) < 0)
			return -EINVAL;
	return length < 0 ? -EINVAL
	                  : velour_layout_parse(&positions->layout, positions->name, channels);
}
