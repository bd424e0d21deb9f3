/* SPDX-License-Identifier: MIT */
/* The face of the core: memory, the choice of instruction set, and the caller's float mode. */
#include "dsp/engine.h"

#include <stdlib.h>

#include "dsp/base/denormals.h"
#include "dsp/clock.h"
#include "dsp/engine_internal.h"
#include "dsp/stages/suppress/sensitivity.h"

struct velour {
	struct clock clock;
	clock_run_fn *run;
	uint32_t rate;
	uint32_t latency[2];          /* while effects wait for an action, and while they don't */
	float given[VELOUR_N_PARAMS]; /* before clamping */
};

static bool is_supported(uint32_t rate)
{
	return rate >= VELOUR_MIN_RATE && rate <= VELOUR_MAX_RATE;
}

static clock_run_fn *fastest_run(void)
{
#ifdef VELOUR_HAS_AVX2_COPY
	if (__builtin_cpu_supports("avx2"))
		return velour_clock_run_avx2;
#endif
	return clock_run;
}

/* One block holds the engine, its stages' states, and then their buffers. */
static struct velour *lay_out(uint32_t rate, const struct velour_layout *layout)
{
	size_t fixed = sizeof(struct velour) + slots_state_bytes(layout);
	struct velour *v = pool_allocate(&(struct pool){ NULL, fixed });
	struct pool pool = { NULL, fixed };

	if (!v)
		return NULL;
	chain_init(&v->clock.chain, rate, layout, (char *)(v + 1), &pool);
	free(v);
	v = pool_allocate(&pool);
	if (!v)
		return NULL;
	pool.used = fixed;
	chain_init(&v->clock.chain, rate, layout, (char *)(v + 1), &pool);
	return v;
}

struct velour *velour_new(uint32_t rate, const struct velour_layout *layout)
{
	/* At a rate that we cannot serve, a small engine stays in bypass. */
	struct velour *v = lay_out(is_supported(rate) ? rate : VELOUR_MIN_RATE, layout);
	float defaults[VELOUR_N_PARAMS];

	if (!v)
		return NULL;
	v->run = fastest_run();
	v->rate = rate;
	velour_param_defaults(defaults);
	velour_set(v, defaults);
	velour_reset(v);
	return v;
}

void velour_free(struct velour *v)
{
	for (int id = 0; v && id < VELOUR_N_ASSETS; id++) {
		velour_asset_free(v->clock.chain.assets[id].offered);
		velour_asset_free(v->clock.chain.assets[id].present);
		velour_asset_free(v->clock.chain.assets[id].replaced);
	}
	free(v);
}

uint32_t velour_count_faults(const struct velour *v)
{
	return v->clock.chain.slots.n_faults;
}

bool velour_use_baseline(struct velour *v)
{
	bool other = v->run != clock_run;

	v->run = clock_run;
	return other;
}

static void clamp_all(const float given[VELOUR_N_PARAMS], float value[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		value[id] = velour_param_clamp((enum velour_param)id, given[id]);
}

static uint32_t latency_of(uint32_t rate, const struct controls *controls)
{
	return is_supported(rate) && stages_are_wanted(controls) ? stages_latency(rate, controls)
	                                                         : 0;
}

/* Hosts ask for the latency in every block, so it is worked out here. */
static void mark_changed(struct velour *v)
{
	struct controls controls = chain_controls(&v->clock.chain, v->clock.value);

	for (size_t is_up = 0; is_up < 2; is_up++) {
		controls.action_is_up = is_up;
		v->latency[is_up] = latency_of(v->rate, &controls);
	}
	v->clock.changed = true;
}

void velour_set(struct velour *v, const float values[VELOUR_N_PARAMS])
{
	/* The bits are compared, so that NaN counts as unchanged. */
	if (memcmp((const void *)v->given, (const void *)values, sizeof(v->given)) == 0)
		return;
	memcpy(v->given, values, sizeof(v->given));
	clamp_all(v->given, v->clock.value);
	if (!is_supported(v->rate))
		v->clock.value[VELOUR_ENABLED] = 0;
	if (v->clock.value[VELOUR_CALL_ACTIVE] != 0)
		v->clock.value[VELOUR_ROOM_ENABLED] = v->clock.value[VELOUR_CHORUS_ENABLED] = 0;
	mark_changed(v);
}

void velour_reset(struct velour *v)
{
	velour_rewind(v);
	v->clock.chain.rise = (struct rise){ 0 };
}

void velour_rewind(struct velour *v)
{
	chain_reset(&v->clock.chain);
	v->clock.filled = 0;
	v->clock.changed = true;
}

void velour_skip_actions(struct velour *v, float count)
{
	action_skip_to(&v->clock.chain.action,
	               (uint16_t)velour_param_clamp(VELOUR_ACTION_TRIGGER, count));
}

bool velour_offer_asset(struct velour *v, struct velour_asset *asset)
{
	struct asset_swap *swap = &v->clock.chain.assets[asset->id];

	if (asset->rate != v->rate || swap->offered || swap->replaced)
		return false;
	swap->offered = asset;
	mark_changed(v);
	return true;
}

struct velour_asset *velour_collect_asset(struct velour *v, enum velour_asset_id id)
{
	struct asset_swap *swap = &v->clock.chain.assets[id];
	struct velour_asset *replaced = swap->replaced;

	if (!ramp_rests_at(&swap->fade, 1))
		return NULL;
	swap->replaced = NULL;
	return replaced;
}

void velour_process(struct velour *v, const struct velour_io *io, size_t frames)
{
	uint64_t mode = float_mode_get();

	float_mode_set(mode | FLUSH_DENORMALS);
	v->run(&v->clock, io, frames);
	float_mode_set(mode);
}

uint32_t velour_latency(const struct velour *v)
{
	return v->latency[action_is_up(&v->clock.chain.action, v->clock.value)];
}

uint32_t velour_latency_at(uint32_t rate, const float values[VELOUR_N_PARAMS])
{
	float value[VELOUR_N_PARAMS];
	struct controls controls = { .value = value };

	clamp_all(values, value);
	controls.action_is_up = action_is_up(&(struct action){ 0 }, value);
	return latency_of(rate, &controls);
}

bool velour_idle(const struct velour *v)
{
	return !v->clock.chain.awake;
}

void velour_read_meters(struct velour *v, struct velour_meters *meters)
{
	struct chain *chain = &v->clock.chain;

	*meters = (struct velour_meters){ 0 };
	meters->value[VELOUR_METER_ACTION] = (float)chain->action.level;
	slots_read_meters(&chain->slots, meters->value);
}

struct velour_meters velour_resting_meters(void)
{
	struct velour_meters meters = { 0 };

	for (uint32_t cell = 0; cell < VELOUR_N_CELLS; cell++)
		meters.value[VELOUR_METER_SUPPRESS_HZ + cell] = velour_cell_hz(cell);
	return meters;
}

void velour_know_resonances(struct velour *v, const float heights[VELOUR_N_CELLS])
{
	v->clock.chain.tick.known_resonances = heights;
}

float velour_cell_hz(uint32_t cell)
{
	return cell_to_hz((float)cell);
}

void velour_sensitivity(const float values[VELOUR_N_PARAMS], float db[2][VELOUR_N_CELLS])
{
	float value[VELOUR_N_PARAMS];
	struct cells curve;

	clamp_all(values, value);
	for (size_t c = 0; c < 2; c++) {
		sensitivity_of(value, c, &curve);
		memcpy(db[c], curve.at, sizeof(curve.at));
	}
}
