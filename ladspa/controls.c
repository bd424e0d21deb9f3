/* SPDX-License-Identifier: MIT */
#include "ladspa/controls.h"

#include <string.h>

#include "dsp/equaliser.h"

void controls_connect(struct control_ports *controls, enum velour_param id, const float *port)
{
	const float *source = port ? port : &velour_params[id].def;

	controls->is_stale |= source != controls->port[id];
	controls->port[id] = source;
}

/* Bits are compared, so that NaN counts as unchanged. */
static inline uint32_t bits_of(const float *value)
{
	uint32_t bits;

	memcpy(&bits, value, sizeof(bits));
	return bits;
}

static bool has_changed(const struct control_ports *controls)
{
	uint32_t difference = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < controls->n_watched; i++)
		difference |= bits_of(controls->watched[i]) ^ controls->last_bits[i];
	return difference != 0;
}

static bool is_of_unused_band(const float *values, size_t id)
{
	enum eq_layer layer = id < EQ_OF_DEVICE ? EQ_OF_PRESET : EQ_OF_DEVICE;

	if (id < eq_band_row(layer, 0) || id >= eq_band_row(layer, EQ_BANDS))
		return false;

	size_t row = (id - eq_band_row(layer, 0)) % EQ_ROWS_PER_BAND;

	return row != EQ_ROW_TYPE && values[id - row + EQ_ROW_TYPE] == BIQUAD_OFF;
}

/* Each value is taken from its port once, since hosts write them from other threads. */
bool controls_read(struct control_ports *controls)
{
	if (!controls->is_stale && !has_changed(controls))
		return false;
	controls->is_stale = false;
	controls->n_watched = 0;
	for (size_t id = 0; id < VELOUR_N_PARAMS; id++) {
		controls->values[id] = *controls->port[id];
		if (is_of_unused_band(controls->values, id))
			continue;
		controls->watched[controls->n_watched] = controls->port[id];
		controls->last_bits[controls->n_watched++] = bits_of(&controls->values[id]);
	}
	return true;
}
