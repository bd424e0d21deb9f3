/* SPDX-License-Identifier: MIT */
/*
 * Makes up for the bass and treble that the ear loses as the device is turned down.
 *
 *   in -> lower all by the bass's boost -> low shelf -> high shelf -> out
 *
 * The volume acts after Velour, so there is no room for a boost. The deepest bass therefore keeps
 * its level, and the rest is lowered.
 */
#include "dsp/base/cascade.h"
#include "dsp/gains.h"
#include "dsp/stage.h"

struct loudness {
	struct cascade cascade;
	float boost_db;
};

/* Also while there is nothing to add, so that a volume key never changes the latency. */
static bool wanted(const struct controls *controls)
{
	return is_on(controls->value, VELOUR_LOUDNESS_ENABLED);
}

static void clear(void *state, enum depth depth)
{
	struct loudness *self = state;

	(void)depth;
	cascade_clear(&self->cascade);
}

static bool advance(void *state, const struct tick *tick)
{
	struct loudness *self = state;

	if (tick->changed) {
		struct biquad_pair contour = biquad_contour(loudness_turned_down_db(tick->value));
		struct cascade_design design = { 0 };

		self->boost_db = contour.spec[0].db;
		for (size_t c = 0; c < 2; c++) {
			design.ch[c].gain_db = 0 - self->boost_db;
			cascade_append(&design.ch[c], contour.spec[0]);
			cascade_append(&design.ch[c], contour.spec[1]);
		}
		cascade_set(&self->cascade, &design);
	}
	return cascade_advance(&self->cascade, tick->rate, tick->smoothing);
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct loudness *self = state;

	(void)tick;
	cascade_render(&self->cascade, bus->ch, bus->channels);
}

static bool is_moving(const void *state)
{
	return cascade_is_moving(&((const struct loudness *)state)->cascade);
}

static void read_meters(void *state, float *meters)
{
	meters[VELOUR_METER_LOUDNESS] = ((struct loudness *)state)->boost_db;
}

DEFINE_STAGE(loudness) = {
	.size = sizeof(struct loudness),
	.spread = SPREAD_GROUPS,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.is_moving = is_moving,
	.read_meters = read_meters,
};
