/* SPDX-License-Identifier: MIT */
/* A stage that uses each part of the contract: a long delay of its own, an asset and a meter. */
#include "tests/unit/table/probe.h"

#include "dsp/base/delay.h"
#include "dsp/stage.h"

struct probe {
	uint32_t channels;
	struct delay delay[VELOUR_MAX_CHANNELS];
	bool has_sound, was_told_to_break;
	uint32_t ticks_of_tail;
	float gain, n_changes;
};

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct probe *probe = state;

	probe->channels = setup->channels;
	for (size_t c = 0; c < probe->channels; c++)
		delay_init(&probe->delay[c], PROBE_DELAY_FRAMES, pool);
}

static bool wanted(const struct controls *controls)
{
	return is_on(controls->value, VELOUR_PROBE_ENABLED) ||
	       controls->has_asset[VELOUR_ASSET_PROBE_SCALE];
}

static uint32_t latency(uint32_t rate, const struct controls *controls)
{
	(void)rate;
	return is_on(controls->value, VELOUR_PROBE_ENABLED) ? PROBE_DELAY_FRAMES : 0;
}

static void clear(void *state, enum depth depth)
{
	struct probe *probe = state;

	(void)depth;
	probe->gain = 1;
	for (size_t c = 0; c < probe->channels; c++)
		delay_clear(&probe->delay[c]);
}

static bool advance(void *state, const struct tick *tick)
{
	struct probe *probe = state;
	bool breaks = is_on(tick->value, VELOUR_PROBE_BREAK);

	probe->n_changes += tick->changed ? 1 : 0;
	if (breaks && !probe->was_told_to_break)
		probe->gain = NAN;
	probe->was_told_to_break = breaks;
	if (probe->has_sound)
		probe->ticks_of_tail = PROBE_DELAY_FRAMES / TICK + 2;
	else if (probe->ticks_of_tail > 0)
		probe->ticks_of_tail--;
	return true;
}

static bool has_tail(const void *state)
{
	const struct probe *probe = state;

	return probe->ticks_of_tail > 0;
}

static float scale_of(const float *prepared)
{
	return prepared ? *prepared : 1;
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct probe *probe = state;
	const struct asset_view *scale = &tick->asset[VELOUR_ASSET_PROBE_SCALE];
	uint32_t lag = is_on(tick->value, VELOUR_PROBE_ENABLED) ? PROBE_DELAY_FRAMES : 0;
	float to = scale_of(scale->present),
	      from = ramp_rests_at(scale->fade, 1) ? to : scale_of(scale->replaced);

	probe->has_sound = bus_peak(bus) > 0;
	for (size_t c = 0; c < bus->channels; c++) {
		delay_write(&probe->delay[c], tick->frame, bus->ch[c]);

		const float *late = delay_tap(&probe->delay[c], tick->frame, lag);

		for_each_vec(i)
			store(bus->ch[c] + i, load(late + i) * probe->gain *
			                              lerp(splat(from), splat(to),
			                                   curve_at(scale->fade->curve, i)));
	}
}

static void read_meters(void *state, float *meters)
{
	struct probe *probe = state;

	meters[VELOUR_METER_PROBE_CHANGES] = probe->n_changes;
	probe->n_changes = 0;
}

static void *prepare(enum velour_asset_id id, const struct setup *setup,
                     const struct velour_clip *clip, struct pool *pool)
{
	float *scale = pool_floats(pool, 1);

	(void)id;
	(void)setup;
	if (scale)
		*scale = clip->samples[0];
	return scale;
}

DEFINE_STAGE(probe) = {
	.size = sizeof(struct probe),
	.spread = SPREAD_ALL,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.latency = latency,
	.has_tail = has_tail,
	.read_meters = read_meters,
	.prepare = prepare,
};
