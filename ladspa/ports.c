/* SPDX-License-Identifier: MIT */
#include "ladspa/ports.h"

#include <math.h>

static const char *const input_names[VELOUR_MAX_CHANNELS] = {
	"in_l", "in_r", "in_3", "in_4", "in_5", "in_6", "in_7", "in_8",
};
static const char *const output_names[VELOUR_MAX_CHANNELS] = {
	"out_l", "out_r", "out_3", "out_4", "out_5", "out_6", "out_7", "out_8",
};

static LADSPA_PortRangeHintDescriptor default_hint(const struct velour_param_info *info)
{
	static const LADSPA_PortRangeHintDescriptor by_quarter[] = {
		LADSPA_HINT_DEFAULT_MINIMUM, LADSPA_HINT_DEFAULT_LOW,
		LADSPA_HINT_DEFAULT_MIDDLE,  LADSPA_HINT_DEFAULT_HIGH,
		LADSPA_HINT_DEFAULT_MAXIMUM,
	};

	if (info->def == 0)
		return LADSPA_HINT_DEFAULT_0;
	if (info->def == 1)
		return LADSPA_HINT_DEFAULT_1;
	if (info->def == 100)
		return LADSPA_HINT_DEFAULT_100;
	if (info->def == 440)
		return LADSPA_HINT_DEFAULT_440;

	float along = info->kind == VELOUR_KIND_LOG
	                      ? logf(info->def / info->min) / logf(info->max / info->min)
	                      : (info->def - info->min) / (info->max - info->min);
	return by_quarter[lroundf(4 * along)];
}

/*
 * LADSPA forbids a toggle to claim bounds. It still gets them filled in, because PipeWire 1.6.0 and
 * 1.6.1 clamp to those fields whatever the hint says.
 */
static LADSPA_PortRangeHint range_hint(const struct velour_param_info *info)
{
	enum {
		BOUNDED = LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE
	};
	static const LADSPA_PortRangeHintDescriptor by_kind[] = {
		[VELOUR_KIND_TOGGLE] = LADSPA_HINT_TOGGLED,
		[VELOUR_KIND_CHOICE] = BOUNDED | LADSPA_HINT_INTEGER,
		[VELOUR_KIND_COUNTER] = BOUNDED | LADSPA_HINT_INTEGER,
		[VELOUR_KIND_LINEAR] = BOUNDED,
		[VELOUR_KIND_LOG] = BOUNDED | LADSPA_HINT_LOGARITHMIC,
	};

	return (LADSPA_PortRangeHint){
		.HintDescriptor = by_kind[info->kind] | default_hint(info),
		.LowerBound = info->min,
		.UpperBound = info->max,
	};
}

static uint32_t add(struct ports *ports, uint32_t at, LADSPA_PortDescriptor kind, const char *name)
{
	ports->kinds[at] = kind;
	ports->names[at] = name;
	return at + 1;
}

void ports_init(struct ports *ports, uint32_t channels, bool sidechain)
{
	uint32_t at = 0;

	ports->channels = channels;
	for (uint32_t c = 0; c < channels; c++)
		at = add(ports, at, LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT, input_names[c]);
	for (uint32_t c = 0; c < channels; c++)
		at = add(ports, at, LADSPA_PORT_AUDIO | LADSPA_PORT_OUTPUT, output_names[c]);

	ports->first_side = at;
	if (sidechain) {
		at = add(ports, at, LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT, "side_l");
		at = add(ports, at, LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT, "side_r");
	}

	ports->first_control = at;
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		ports->hints[at] = range_hint(&velour_params[id]);
		at = add(ports, at, LADSPA_PORT_CONTROL | LADSPA_PORT_INPUT, velour_params[id].key);
	}

	/* sox wants a default for every control, outputs included. */
	ports->latency = at;
	ports->hints[at].HintDescriptor = LADSPA_HINT_DEFAULT_0;
	add(ports, at, LADSPA_PORT_CONTROL | LADSPA_PORT_OUTPUT, "latency");
}
