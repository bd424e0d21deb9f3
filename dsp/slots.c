/* SPDX-License-Identifier: MIT */
#include "dsp/slots.h"

/* Past this, a stage has run away, and the limiter's own sums would soon overflow. */
#define LARGEST_SAMPLE 1e20f

static const struct stage_type *const types[N_STAGES] = {
#define STAGE(name) &name##_stage,
#include "dsp/table.h"
};

static const enum velour_param first_row[N_STAGES + 1] = {
#define STAGE(name) VELOUR_ROWS_OF_##name,
#define END_OF_STAGES VELOUR_ROWS_AFTER_STAGES
#include "dsp/table.h"
};

static size_t owner_of(enum velour_asset_id id)
{
	size_t n_stages = 0, owner = 0;

	(void)id;
#define STAGE(name) n_stages++;
#define ASSET(name, ...) owner = id == VELOUR_ASSET_##name ? n_stages - 1 : owner;
#include "dsp/table.h"
	return owner < n_stages ? owner : 0;
}

const struct stage_type *stage_of_asset(enum velour_asset_id id)
{
	return types[owner_of(id)];
}

bool stages_are_wanted(const struct controls *controls)
{
	if (!is_on(controls->value, VELOUR_ENABLED))
		return false;
	for (size_t stage = 0; stage < N_STAGES; stage++)
		if (types[stage]->wanted(controls))
			return true;
	return false;
}

uint32_t stages_latency(uint32_t rate, const struct controls *controls)
{
	uint32_t frames = 0;

	for (size_t stage = 0; stage < N_STAGES; stage++)
		if (types[stage]->latency)
			frames += types[stage]->latency(rate, controls);
	return frames;
}

/* The number of channels on the bus that starts at `lane`, or 0 if none starts there. */
static uint32_t bus_width(enum spread spread, const struct velour_layout *layout, uint32_t lane)
{
	uint32_t paired = 2 * layout->pairs, pair = lane < paired && lane % 2 == 0 ? 2 : 0;

	switch (spread) {
	case SPREAD_ALL:
		return lane == 0 ? layout->channels : 0;
	case SPREAD_GROUPS:
		return lane < paired ? pair : 1;
	case SPREAD_PAIRS:
		return pair;
	case SPREAD_PAIRS_OR_MONO:
		return layout->channels == 1 ? 1 : pair;
	case SPREAD_FRONT:
		return lane == 0 ? pair : 0;
	case SPREAD_CENTRE:
		return layout->has_centre && lane == paired;
	}
	return 0;
}

size_t slots_state_bytes(const struct velour_layout *layout)
{
	struct pool states = { 0 };

	for (size_t stage = 0; stage < N_STAGES; stage++)
		for (uint32_t lane = 0; lane < layout->channels; lane++)
			if (bus_width(types[stage]->spread, layout, lane) > 0)
				pool_take(&states, 1, types[stage]->size);
	return states.used;
}

void slots_init(struct slots *slots, float rate, const struct velour_layout *layout, char *states,
                struct pool *pool)
{
	struct pool state_pool = { 0 };

	state_pool.memory = states;
	slots->channels = layout->channels;
	for (size_t stage = 0; stage < N_STAGES; stage++) {
		for (uint32_t lane = 0; lane < layout->channels; lane++) {
			uint32_t width = bus_width(types[stage]->spread, layout, lane);
			uint32_t main =
				lane < layout->main_channels ? layout->main_channels - lane : 0;
			struct setup setup = { rate, width, main < width ? main : width, lane,
				               layout };

			if (width == 0)
				continue;

			void *state = pool_take(&state_pool, 1, types[stage]->size);

			slots->slot[slots->count++] = (struct slot){ .state = state,
				                                     .stage = (uint8_t)stage,
				                                     .first_lane = (uint8_t)lane,
				                                     .channels = (uint8_t)width };
			if (types[stage]->init)
				types[stage]->init(state, &setup, pool);
		}
	}
}

void slots_mark_rows(struct slots *slots, const float *before, const float *after)
{
	for (struct slot *slot = slots->slot; slot < slots->slot + slots->count; slot++)
		for (size_t id = first_row[slot->stage]; id < first_row[slot->stage + 1]; id++)
			slot->changed |= before[id] != after[id];
	slots->any_changed = true;
}

void slots_mark_asset(struct slots *slots, enum velour_asset_id id)
{
	for (struct slot *slot = slots->slot; slot < slots->slot + slots->count; slot++)
		slot->changed |= slot->stage == owner_of(id);
	slots->any_changed = true;
}

static void clear_slot(struct slot *slot, enum depth depth)
{
	types[slot->stage]->clear(slot->state, slot->faulty ? CLEAR_ALL : depth);
	slot->changed = true;
	slot->faulty = false;
}

void slots_clear(struct slots *slots, enum depth depth)
{
	for (struct slot *slot = slots->slot; slot < slots->slot + slots->count; slot++)
		clear_slot(slot, depth);
	slots->any_changed = true;
}

void slots_advance(struct slots *slots, struct tick *tick)
{
	bool action_moved = tick->action != slots->action;
	bool visits_all = slots->any_changed || action_moved;
	size_t count = visits_all ? slots->count : slots->n_active;
	uint32_t n_active = 0;

	slots->action = tick->action;
	slots->any_changed = false;
	for (size_t i = 0; i < count; i++) {
		struct slot *slot = visits_all ? &slots->slot[i] : slots->active[i];

		if (slot->faulty)
			clear_slot(slot, CLEAR_ALL);
		if (!slot->active && !slot->changed && !action_moved)
			continue;
		tick->changed = slot->changed;
		slot->changed = false;
		slot->active = types[slot->stage]->advance(slot->state, tick);
		if (slot->active)
			slots->active[n_active++] = slot;
	}
	slots->n_active = n_active;
}

/* A sum keeps NaN and infinity, and takes one instruction for each vector. */
INLINE bool is_finite(const float *samples, size_t channels)
{
	vec sum[2] = { 0 };

	for (size_t c = 0; c < channels; c++) {
		UNROLL
		for_each_vec(i)
			sum[i / LANES % 2] += load(samples + c * TICK + i);
	}
	return !any_lane(~(vabs(sum[0]) + vabs(sum[1]) < LARGEST_SAMPLE));
}

INLINE void render_slot(const struct slot *slot, const struct tick *tick, const struct stereo *side,
                        struct frames *audio)
{
	struct bus bus = { audio->ch + slot->first_lane, slot->channels, side };

	types[slot->stage]->render(slot->state, tick, &bus);
}

/* Renders the tick again, up to the limiter, and silences each stage whose output is not finite. */
static void render_with_checks(struct slots *slots, const struct tick *tick,
                               const struct frames *in, const struct stereo *side,
                               struct frames *out)
{
	memcpy(out->ch, in->ch, slots->channels * sizeof(out->ch[0]));
	for (size_t i = 0; i + 1 < slots->n_active; i++) {
		struct slot *slot = slots->active[i];

		render_slot(slot, tick, side, out);
		if (is_finite((const float *)(out->ch + slot->first_lane), slot->channels))
			continue;
		memset(out->ch + slot->first_lane, 0, slot->channels * sizeof(out->ch[0]));
		slots->n_faults += !slot->faulty;
		slot->faulty = true;
	}
}

/* The limiter would turn NaN into DC at the ceiling, so what goes into it is checked. */
void slots_render(struct slots *slots, const struct tick *tick, const struct frames *in,
                  const struct stereo *side, struct frames *out)
{
	size_t limiter = slots->n_active - 1;

	for (size_t i = 0; i < limiter; i++)
		render_slot(slots->active[i], tick, side, out);
	if (!is_finite((const float *)out->ch, slots->channels))
		render_with_checks(slots, tick, in, side, out);
	render_slot(slots->active[limiter], tick, side, out);
}

bool slots_have_tail(const struct slots *slots)
{
	for (const struct slot *slot = slots->slot; slot < slots->slot + slots->count; slot++)
		if (types[slot->stage]->has_tail && types[slot->stage]->has_tail(slot->state))
			return true;
	return false;
}

bool slots_are_moving(const struct slots *slots)
{
	for (size_t i = 0; i < slots->n_active; i++) {
		const struct slot *slot = slots->active[i];

		if (types[slot->stage]->is_moving && types[slot->stage]->is_moving(slot->state))
			return true;
	}
	return false;
}

float slots_leveller_db(struct slots *slots)
{
	float meters[VELOUR_N_METER_VALUES] = { 0 };

	for (struct slot *slot = slots->slot; slot < slots->slot + slots->count; slot++)
		if (slot->stage == STAGE_level)
			level_stage.read_meters(slot->state, meters);
	return meters[VELOUR_METER_LEVEL_BOOST] - meters[VELOUR_METER_LEVEL_CUT];
}

void slots_read_meters(struct slots *slots, float *meters)
{
	for (struct slot *slot = slots->slot; slot < slots->slot + slots->count; slot++)
		if (types[slot->stage]->read_meters)
			types[slot->stage]->read_meters(slot->state, meters);
}
