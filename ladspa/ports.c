/* SPDX-License-Identifier: MIT */
#include "ladspa/ports.h"

#include <math.h>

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

static uint32_t add(struct ports *ports, LADSPA_PortDescriptor kind, const char *name)
{
	ports->kinds[ports->count] = kind;
	ports->names[ports->count] = name;
	ports->row[ports->count] = -1;
	return ports->count++;
}

static void add_control(struct ports *ports, int id)
{
	struct velour_param_info info = { .kind = VELOUR_KIND_CHOICE,
		                          .min = POSITION_UNUSED,
		                          .def = POSITION_USUAL,
		                          .max = POSITION_HIGHEST };

	if (id < VELOUR_N_PARAMS)
		info = velour_params[id];
	else
		info.key = ladspa_position_controls[id - VELOUR_N_PARAMS];
	ports->hints[ports->count] = range_hint(&info);

	uint32_t port = add(ports, LADSPA_PORT_CONTROL | LADSPA_PORT_INPUT, info.key);

	if (id < VELOUR_N_PARAMS)
		ports->row[port] = id;
	else if (id == VELOUR_N_PARAMS)
		ports->first_position = port;
}

void ports_init(struct ports *ports, const struct ladspa_label *label)
{
	int ids[LADSPA_MAX_CONTROLS];
	size_t n_controls = ladspa_list_controls(label, ids);

	ports->label = label;
	for (uint32_t c = 0; c < label->channels; c++)
		add(ports, LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT, label->inputs[c]);
	for (uint32_t c = 0; c < label->channels; c++)
		add(ports, LADSPA_PORT_AUDIO | LADSPA_PORT_OUTPUT, label->outputs[c]);

	ports->first_side = ports->count;
	for (uint32_t c = label->channels; label->inputs[c]; c++)
		add(ports, LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT, label->inputs[c]);

	ports->first_control = ports->count;
	for (size_t i = 0; i < n_controls; i++) {
		if (i == LADSPA_CONTROLS_BEFORE_LATENCY)
			ports->latency =
				add(ports, LADSPA_PORT_CONTROL | LADSPA_PORT_OUTPUT, "latency");
		add_control(ports, ids[i]);
	}
	/* sox wants a default for every control, outputs included. */
	ports->hints[ports->latency].HintDescriptor = LADSPA_HINT_DEFAULT_0;
}
