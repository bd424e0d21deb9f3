/* SPDX-License-Identifier: MIT */
#include "spa-plugin/layout.h"

#include <errno.h>

#include <spa/debug/types.h>
#include <spa/param/audio/type-info.h>
#include <spa/utils/json.h>

#define NAME_BYTES 16

static int find(const struct layout *layout, uint32_t position)
{
	for (uint32_t c = 0; c < layout->channels; c++)
		if (layout->position[c] == position)
			return (int)c;
	return -ENOENT;
}

static int add(struct layout *layout, const char *name)
{
	const struct spa_type_info *type = spa_type_audio_channel;

	while (type->name && !spa_streq(spa_debug_type_short_name(type->name), name))
		type++;
	if (!type->name || layout->channels == VELOUR_MAX_CHANNELS || find(layout, type->type) >= 0)
		return -EINVAL;
	layout->position[layout->channels] = type->type;
	layout->name[layout->channels++] = spa_debug_type_short_name(type->name);
	return 0;
}

static void assign_lanes(struct layout *layout)
{
	int left = find(layout, SPA_AUDIO_CHANNEL_FL), right = find(layout, SPA_AUDIO_CHANNEL_FR);
	uint32_t next = 2;

	if (left < 0 || right < 0) {
		left = 0;
		right = 1;
	}
	for (int c = 0; c < (int)layout->channels; c++)
		layout->lane[c] = c == left ? 0 : c == right ? 1 : next++;
}

int layout_parse(struct layout *layout, const char *text)
{
	struct spa_json outer, list;
	char name[NAME_BYTES];
	const char *token;
	int length;

	*layout = (struct layout){ 0 };
	text = text ? text : "FL,FR";
	spa_json_init(&outer, text, strlen(text));
	if (spa_json_enter_array(&outer, &list) <= 0)
		spa_json_init(&list, text, strlen(text));
	while ((length = spa_json_next(&list, &token)) > 0)
		if (spa_json_parse_stringn(token, length, name, sizeof(name)) <= 0 ||
		    add(layout, name) < 0)
			return -EINVAL;
	assign_lanes(layout);
	return length == 0 && layout->channels > 0 ? 0 : -EINVAL;
}
