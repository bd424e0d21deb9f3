/* SPDX-License-Identifier: MIT */
/* The two convolvers, the preset's and the device's: a crossfade between the old and the new. */
#include "dsp/stages/ir/response.h"

struct convolution {
	bool cleared;
	struct response *present; /* valid until the next advance */
};

static void clear(void *state, enum depth depth)
{
	(void)depth;
	*(struct convolution *)state = (struct convolution){ .cleared = true };
}

static bool advance(struct convolution *self, const struct asset_view *view,
                    const struct tick *tick)
{
	bool fading = !ramp_rests_at(view->fade, 1);
	struct response *playing[] = { view->present, fading ? view->replaced : NULL };

	for (size_t i = 0; i < 2; i++) {
		if (playing[i] && self->cleared)
			response_clear(playing[i]);
		if (playing[i])
			response_advance(playing[i], tick->smoothing.ticks == 0);
	}
	*self = (struct convolution){ .present = view->present };
	return view->present || fading;
}

static void render(const struct asset_view *view, const struct bus *bus)
{
	bool fading = !ramp_rests_at(view->fade, 1);
	ALIGNED float old[VELOUR_MAX_CHANNELS][TICK];

	if (fading)
		memcpy(old, bus->ch, bus->channels * sizeof(old[0]));
	if (fading && view->replaced)
		response_render(view->replaced, old);
	if (view->present)
		response_render(view->present, bus->ch);
	for (size_t c = 0; fading && c < bus->channels; c++)
		curve_crossfade(view->fade->curve, old[c], bus->ch[c]);
}

static bool has_tail(const void *state)
{
	const struct convolution *self = state;

	return self->present && response_has_tail(self->present);
}

static void *prepare(enum velour_asset_id id, const struct setup *setup,
                     const struct velour_clip *clip, struct pool *pool)
{
	(void)id;
	return response_prepare(setup, clip, pool);
}

static uint32_t warm_up_ticks(const void *prepared)
{
	return response_warm_up_ticks(prepared);
}

#define DEFINE_CONVOLVER(name, id)                                                                 \
	static bool name##_wanted(const struct controls *controls)                                 \
	{                                                                                          \
		return controls->has_asset[id];                                                    \
	}                                                                                          \
	static bool name##_advance(void *state, const struct tick *tick)                           \
	{                                                                                          \
		return advance(state, &tick->asset[id], tick);                                     \
	}                                                                                          \
	static void name##_render(void *state, const struct tick *tick, const struct bus *bus)     \
	{                                                                                          \
		(void)state;                                                                       \
		render(&tick->asset[id], bus);                                                     \
	}                                                                                          \
	DEFINE_STAGE(name) = {                                                                     \
		.size = sizeof(struct convolution),                                                \
		.spread = SPREAD_ALL,                                                              \
		.wanted = name##_wanted,                                                           \
		.clear = clear,                                                                    \
		.advance = name##_advance,                                                         \
		.render = name##_render,                                                           \
		.has_tail = has_tail,                                                              \
		.prepare = prepare,                                                                \
		.warm_up_ticks = warm_up_ticks,                                                    \
	}

DEFINE_CONVOLVER(ir, VELOUR_ASSET_IR);
DEFINE_CONVOLVER(correction_ir, VELOUR_ASSET_CORRECTION_IR);
