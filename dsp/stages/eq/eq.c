/* SPDX-License-Identifier: MIT */
/* The two equalisers, the preset's and the device's: a gain, then each band in turn. */
#include "dsp/base/cascade.h"
#include "dsp/equaliser.h"
#include "dsp/stage.h"

_Static_assert(CASCADE_MAX_SECTIONS > EQ_BANDS, "the treble needs a section too");

struct eq {
	bool is_front_pair;
	struct cascade cascade;
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct eq *eq = state;

	(void)pool;
	eq->is_front_pair = setup->first_lane == 0 && setup->channels == 2;
}

static void clear(void *state, enum depth depth)
{
	struct eq *eq = state;

	(void)depth;
	cascade_clear(&eq->cascade);
}

static void take_rows(struct eq *eq, enum eq_layer layer, const float *value)
{
	struct cascade_design design = { 0 };
	struct equaliser rows;

	equaliser_read(&rows, layer, value);
	for (size_t c = 0; c < 2; c++) {
		enum eq_channel channel = !eq->is_front_pair ? EQ_BOTH : c ? EQ_RIGHT : EQ_LEFT;

		design.ch[c].gain_db = equaliser_gain_db(&rows, channel);
		for (size_t band = 0; band < rows.n_bands; band++)
			if (eq_band_is_on(&rows.band[band], channel))
				cascade_append(&design.ch[c], rows.band[band].spec);
	}
	cascade_set(&eq->cascade, &design);
}

static bool advance(struct eq *eq, enum eq_layer layer, const struct tick *tick)
{
	if (tick->changed)
		take_rows(eq, layer, tick->value);
	return cascade_advance(&eq->cascade, tick->rate, tick->smoothing);
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct eq *eq = state;

	(void)tick;
	cascade_render(&eq->cascade, bus->ch, bus->channels);
}

static bool is_moving(const void *state)
{
	return cascade_is_moving(&((const struct eq *)state)->cascade);
}

#define DEFINE_EQUALISER(name, layer)                                                              \
	static bool name##_wanted(const struct controls *controls)                                 \
	{                                                                                          \
		return !equaliser_is_flat(layer, controls->value);                                 \
	}                                                                                          \
	static bool name##_advance(void *state, const struct tick *tick)                           \
	{                                                                                          \
		return advance(state, layer, tick);                                                \
	}                                                                                          \
	DEFINE_STAGE(name) = {                                                                     \
		.size = sizeof(struct eq),                                                         \
		.spread = SPREAD_GROUPS,                                                           \
		.init = init,                                                                      \
		.wanted = name##_wanted,                                                           \
		.clear = clear,                                                                    \
		.advance = name##_advance,                                                         \
		.render = render,                                                                  \
		.is_moving = is_moving,                                                            \
	}

DEFINE_EQUALISER(eq, EQ_OF_PRESET);
DEFINE_EQUALISER(correction, EQ_OF_DEVICE);
