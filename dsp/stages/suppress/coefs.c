/* SPDX-License-Identifier: MIT */
#include "dsp/stages/suppress/coefs.h"

#include "dsp/stage.h"
#include "dsp/stages/suppress/sensitivity.h"

/* At 1 kHz with the controls at 5. */
#define FAST_SECONDS 0.04f
#define ATTACK_SECONDS 0.01f
#define RELEASE_SECONDS 0.06f
/* At every frequency. */
#define SLOW_SECONDS 0.1f
#define GATE_SECONDS 0.08f
#define LOUDNESS_SECONDS 0.05f

/* From the middle of a control to either end, in doublings of time. */
#define CUT_OCTAVES 4.f
#define FAST_OCTAVES 2.f

/* A control's effect at evenly spaced settings, joined by straight lines. */
#define ALONG(points, position) along(points, sizeof(points) / sizeof((points)[0]), position)

/* The thresholds of prominence in dB, at octaves from 125 Hz to 8 kHz. */
#define FIRST_OCTAVE_HZ 125.f
#define N_OCTAVES 6.f
static const float FAST_THRESHOLD[] = { 11.7f, 11.3f, 10.6f, 10, 10.9f, 11.7f, 12.5f };

/* Depth -18, -12, ... 18. The first is added to the thresholds, and the next two are log odds. */
static const float DEPTH_FAST[] = { 4, 3, 2, 1, 0, -2, -7 };
static const float DEPTH_SLOW[] = { 5, 4.5f, 4, 3.6f, 2.1f, 0.9f, -1 };
static const float DEPTH_GATE[] = { 3, 2.3f, 1.6f, 1, 0, 0, 0 };
/*
 * The share of the fast path that the network cannot hold back, so that a whistle can be cut too.
 */
static const float DEPTH_UNGATED[] = { 0, 0, 0, 0, 0, 1, 1 };
static const float DEPTH_SCALE[] = { 0, 0.35f, 0.7f, 1, 1, 1, 1.5f };
static const float DEPTH_CAP[] = { 3, 6, 10, 15, 16.5f, 18, DEEPEST_CUT_DB };
/* The reciprocal of the loudness that may be lost, so that the guard can fade away. */
static const float DEPTH_GUARD[] = { 4, 3, 2, 1, 1.f / 3, 1.f / 6, 0 };

/* Selectivity 0, 5, 10, added to the thresholds. */
static const float SELECTIVITY_FAST[] = { -14, 0, 12 };
static const float SELECTIVITY_SLOW[] = { -4, 0, 2 };
static const float SELECTIVITY_HEIGHT[] = { 0, 0, 18 };
static const float SELECTIVITY_UNGATED[] = { 1, 0, 0 };

/* Sharpness 0, 5, 10. */
static const float SHARPNESS_SCALE[] = { 0.6f, 1, 1.25f };
static const float ALLOWANCE[] = { 1, 2.5f, 4 };
static const float THINNING[] = { 0, 0, 1.5f };
static const float SKIRT[] = { 0.985f, 0.85f, 0.4f };
#define LEAST_SKIRT 0.3f

static float along(const float *points, size_t count, float position)
{
	float x = position * (float)(count - 1);
	size_t i = (size_t)smaller(x, (float)(count - 2));

	return points[i] + (points[i + 1] - points[i]) * (x - (float)i);
}

/* Where a control stands in its range, from 0 to 1. */
static float position(const float *value, enum velour_param id)
{
	return (value[id] - velour_params[id].min) /
	       (velour_params[id].max - velour_params[id].min);
}

/* Times shrink with the fourth root of frequency. */
static void set_steps(struct cells *step, float hop_seconds, float seconds_at_1k)
{
	for_each_cell_vec(c) {
		vec speed = vexp2(vlog2(vmax(cells_hz(c), splat(100)) / 1000) / 4);

		store(step->at + c,
		      1 - vexp2(vmax(speed * (-hop_seconds / seconds_at_1k / LN2), splat(-60))));
	}
}

static void set_times(struct coefs *coefs, const float *value, float hop)
{
	float attack = 2 * position(value, VELOUR_SUPPRESS_ATTACK) - 1;
	float release = 2 * position(value, VELOUR_SUPPRESS_RELEASE) - 1;

	/*
	 * The fast level only gets quicker: slower, it would smear a moving peak until none is
	 * left.
	 */
	set_steps(&coefs->fast.rise, hop, FAST_SECONDS * exp2f(FAST_OCTAVES * smaller(attack, 0)));
	set_steps(&coefs->fast.fall, hop, FAST_SECONDS * exp2f(FAST_OCTAVES * smaller(release, 0)));
	coefs->slow_rise = one_pole(hop, SLOW_SECONDS * exp2f(CUT_OCTAVES * attack));
	coefs->slow_fall = one_pole(hop, SLOW_SECONDS * exp2f(CUT_OCTAVES * release));
	coefs->memory_seconds = MEMORY_SECONDS * exp2f(attack + release);
	coefs->hop_seconds = hop;
	set_steps(&coefs->cut.rise, hop, ATTACK_SECONDS * exp2f(CUT_OCTAVES * attack));
	set_steps(&coefs->cut.fall, hop, RELEASE_SECONDS * exp2f(CUT_OCTAVES * release));
	coefs->gate_step = one_pole(hop, GATE_SECONDS);
	coefs->loudness_step = one_pole(hop, LOUDNESS_SECONDS);
}

static void set_thresholds(struct coefs *coefs, float depth, float selectivity)
{
	float fast = ALONG(DEPTH_FAST, depth) + ALONG(SELECTIVITY_FAST, selectivity);

	coefs->slow_threshold = ALONG(DEPTH_SLOW, depth) + ALONG(SELECTIVITY_SLOW, selectivity);
	coefs->least_height = ALONG(SELECTIVITY_HEIGHT, selectivity);
	coefs->gate_threshold = ALONG(DEPTH_GATE, depth);
	coefs->ungated =
		larger(ALONG(DEPTH_UNGATED, depth), ALONG(SELECTIVITY_UNGATED, selectivity));
	for_each_cell_vec(c) {
		vec octaves = vlog2(vmax(cells_hz(c) / FIRST_OCTAVE_HZ, splat(1)));

		for (size_t lane = 0; lane < LANES; lane++) {
			float place = smaller(octaves[lane] / N_OCTAVES, 1);

			coefs->fast_threshold.at[c + lane] = ALONG(FAST_THRESHOLD, place) + fast;
		}
	}
}

/* A bell curve, cut off where it gets small. */
static void set_skirt(struct coefs *coefs, float nearest)
{
	for (coefs->skirt_cells = 0; coefs->skirt_cells < WIDEST_SKIRT; coefs->skirt_cells++) {
		float distance = (float)coefs->skirt_cells + 1;

		coefs->skirt[coefs->skirt_cells] = powf(nearest, distance * distance);
		if (coefs->skirt[coefs->skirt_cells] < LEAST_SKIRT)
			break;
	}
}

static void set_weight(struct cells *weight, const float *value, size_t channel)
{
	float share = balance_share(value[VELOUR_SUPPRESS_BALANCE], channel);

	sensitivity_of(value, channel, weight);
	for_each_cell_vec(c) {
		vec doublings = load(weight->at + c) / (2 * DB_PER_DOUBLING);

		store(weight->at + c, share * vexp2(vmax(doublings, splat(-30))));
	}
}

void coefs_set(struct coefs *coefs, const float *value, float hop_seconds)
{
	float depth = position(value, VELOUR_SUPPRESS_DEPTH);
	float sharpness = position(value, VELOUR_SUPPRESS_SHARPNESS);
	float guard = ALONG(DEPTH_GUARD, depth);

	coefs->hard = is_on(value, VELOUR_SUPPRESS_MODE);
	coefs->may_skip_spectra =
		!coefs->hard && position(value, VELOUR_SUPPRESS_ATTACK) >= 0.5f &&
		value[VELOUR_SUPPRESS_RESOLUTION] <= velour_params[VELOUR_SUPPRESS_RESOLUTION].def;
	coefs->input_trim = value[VELOUR_SUPPRESS_INPUT_TRIM];
	coefs->allowance = ALONG(ALLOWANCE, sharpness);
	coefs->thinning = ALONG(THINNING, sharpness);
	coefs->scale = ALONG(DEPTH_SCALE, depth) * ALONG(SHARPNESS_SCALE, sharpness);
	coefs->cap = ALONG(DEPTH_CAP, depth) * ALONG(SHARPNESS_SCALE, sharpness);
	coefs->most_loudness_loss = guard > 0 && !coefs->hard ? 1 / guard : 0;

	set_thresholds(coefs, depth, position(value, VELOUR_SUPPRESS_SELECTIVITY));
	set_times(coefs, value, hop_seconds);
	set_skirt(coefs, ALONG(SKIRT, sharpness));
	for (size_t channel = 0; channel < 2; channel++)
		set_weight(&coefs->weight[channel], value, channel);
}
