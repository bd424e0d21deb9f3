/* SPDX-License-Identifier: MIT */
/* The face of the core: memory, the choice of instruction set, and the caller's float mode. */
#include "dsp/engine.h"

#include <stdlib.h>

#include "dsp/base/denormals.h"
#include "dsp/clock.h"
#include "dsp/engine_internal.h"
#include "dsp/suppress/sensitivity.h"

struct velour {
	struct clock clock;
	clock_run_fn *run;
	uint32_t rate;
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

/* Lays an engine out behind `v`, and returns its whole size. With no `memory` it only counts. */
static size_t lay_out(struct velour *v, char *memory, uint32_t rate, uint32_t channels)
{
	struct pool pool = { memory, sizeof(*v) };

	/* At a rate that we cannot serve, a small engine stays in bypass. */
	chain_init(&v->clock.chain, is_supported(rate) ? rate : VELOUR_MIN_RATE, channels, &pool);
	return pool.used;
}

/* explicit_bzero() also touches every page, so that the audio thread takes no page faults. */
static struct velour *allocate(size_t size)
{
	struct velour *v = aligned_alloc(POOL_ALIGNMENT, size);

	if (v)
		explicit_bzero(v, size);
	return v;
}

struct velour *velour_new(uint32_t rate, uint32_t channels)
{
	struct velour *v =
		channels >= 2 && channels <= VELOUR_MAX_CHANNELS ? allocate(sizeof(*v)) : NULL;
	float defaults[VELOUR_N_PARAMS];

	if (!v)
		return NULL;

	size_t size = lay_out(v, NULL, rate, channels);

	free(v);
	v = allocate(size);
	if (!v)
		return NULL;
	lay_out(v, (char *)v, rate, channels);
	v->run = fastest_run();
	v->rate = rate;
	velour_param_defaults(defaults);
	velour_set(v, defaults);
	velour_reset(v);
	return v;
}

void velour_free(struct velour *v)
{
	free(v);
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

void velour_set(struct velour *v, const float values[VELOUR_N_PARAMS])
{
	/* Hosts call this for every block. The bits are compared, so that NaN counts as unchanged.
	 */
	if (memcmp((const void *)v->given, (const void *)values, sizeof(v->given)) == 0)
		return;
	memcpy(v->given, values, sizeof(v->given));
	clamp_all(v->given, v->clock.value);
	if (!is_supported(v->rate))
		v->clock.value[VELOUR_ENABLED] = 0;
	v->clock.changed = true;
}

void velour_reset(struct velour *v)
{
	chain_reset(&v->clock.chain);
	v->clock.filled = 0;
	v->clock.changed = true;
}

void velour_process(struct velour *v, const struct velour_io *io, size_t frames)
{
	uint64_t mode = float_mode_get();

	float_mode_set(mode | FLUSH_DENORMALS);
	v->run(&v->clock, io, frames);
	float_mode_set(mode);
}

static uint32_t latency_of(uint32_t rate, const float *value, const struct action *action)
{
	bool delayed = is_supported(rate) && is_on(value, VELOUR_LIMITER_LOOKAHEAD) &&
	               chain_is_wanted(value, action_is_up(action, value));

	return delayed ? chain_latency_at(rate) : 0;
}

uint32_t velour_latency(const struct velour *v)
{
	return latency_of(v->rate, v->clock.value, &v->clock.chain.action);
}

uint32_t velour_latency_at(uint32_t rate, const float values[VELOUR_N_PARAMS])
{
	float value[VELOUR_N_PARAMS];

	clamp_all(values, value);
	return latency_of(rate, value, &(struct action){ 0 });
}

bool velour_idle(const struct velour *v)
{
	return !v->clock.chain.awake;
}

static float reduction_db(float *least_gain)
{
	float db = -20 * log10f(larger(*least_gain, 1e-6f));

	*least_gain = 1;
	return larger(db, 0);
}

void velour_read_meters(struct velour *v, struct velour_meters *meters)
{
	struct chain *chain = &v->clock.chain;

	meters->limiter_db = reduction_db(&chain->least_limiter_gain);
	meters->bass_db = reduction_db(&chain->least_bass_share);
	meters->action = (float)chain->action.level;
	for (size_t c = 0; c < 2; c++)
		memcpy(meters->suppress_db[c], suppressor_cut(&chain->suppressor, c),
		       sizeof(meters->suppress_db[c]));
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
