/* SPDX-License-Identifier: MIT */
#include "ladspa/labels.h"

#include <errno.h>
#include <stdlib.h>

#define PORTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

const struct ladspa_label ladspa_labels[N_LABELS] = {
	[LABEL_STEREO] = { "velour", "Velour", PORTS("in_l", "in_r"), PORTS("out_l", "out_r"), 2,
	                   false },
	[LABEL_SIDECHAIN] = { "velour_sidechain", "Velour with sidechain",
	                      PORTS("in_l", "in_r", "side_l", "side_r"), PORTS("out_l", "out_r"), 2,
	                      false },
	[LABEL_SURROUND] = { "velour_surround", "Velour for up to eight channels",
	                     PORTS("in_l", "in_r", "in_3", "in_4", "in_5", "in_6", "in_7", "in_8"),
	                     PORTS("out_l", "out_r", "out_3", "out_4", "out_5", "out_6", "out_7",
	                           "out_8"),
	                     8, true },
	[LABEL_MONO] = { "velour_mono", "Velour for one channel", PORTS("in"), PORTS("out"), 1,
	                 false },
};

const char *const ladspa_position_controls[LADSPA_MAX_CHANNELS] = {
	"position_1", "position_2", "position_3", "position_4",
	"position_5", "position_6", "position_7", "position_8",
};

int ladspa_wire(struct ladspa_wiring *wiring, const char *const *positions, uint32_t channels)
{
	struct velour_layout layout;

	if (channels > LADSPA_MAX_CHANNELS || velour_layout_parse(&layout, positions, channels) < 0)
		return -EINVAL;

	bool is_stereo = channels == 2 && layout.pairs == 1;

	*wiring = (struct ladspa_wiring){ .label = &ladspa_labels[LABEL_SURROUND] };
	if (channels == 1 || is_stereo)
		wiring->label = &ladspa_labels[is_stereo ? LABEL_STEREO : LABEL_MONO];
	for (uint8_t c = 0; c < LADSPA_MAX_CHANNELS; c++) {
		wiring->port[c] = is_stereo && c < channels ? layout.lane[c] : c;
		wiring->position[c] =
			c < channels ? (float)(POSITION_FIRST + velour_position_of(positions[c]))
				     : POSITION_UNUSED;
	}
	return 0;
}

static int by_port(const void *a, const void *b)
{
	return (int)velour_params[*(const int *)a].port - (int)velour_params[*(const int *)b].port;
}

/* The positions stand right after `latency`, so that rows can still be appended. */
size_t ladspa_list_controls(const struct ladspa_label *label, int ids[LADSPA_MAX_CONTROLS])
{
	int rows[VELOUR_N_PARAMS];
	size_t count = 0;

	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		rows[id] = id;
	qsort(rows, VELOUR_N_PARAMS, sizeof(rows[0]), by_port);
	for (size_t i = 0; i < VELOUR_N_PARAMS; i++) {
		ids[count++] = rows[i];
		if (!label->has_positions || count != LADSPA_CONTROLS_BEFORE_LATENCY)
			continue;
		for (int c = 0; c < LADSPA_MAX_CHANNELS; c++)
			ids[count++] = VELOUR_N_PARAMS + c;
	}
	return count;
}
