/* SPDX-License-Identifier: MIT */
/*
 * Sample by sample, a recursive filter waits for its own last result. But it is linear, so GROUP
 * outputs and the state after them are a fixed mix of GROUP inputs and the state before them, and
 * that is vector work. The mix is found by running the plain filter on unit values. While a
 * frequency glides, the plain filter runs on the audio itself.
 */
#include "dsp/base/filter.h"

#define HIGHEST_FRACTION_OF_RATE 0.45f

void filter_append(struct filter *filter, struct section section)
{
	filter->section[filter->n_sections++] = section;
	filter->is_settled = false;
}

void filter_tune_each(struct filter *filter, uint32_t section, const float hz[2], float rate)
{
	for (size_t c = 0; c < 2; c++) {
		/* In double, because the last bit of tanf() differs between architectures. */
		float pitch =
			(float)tan(M_PI * (double)smaller(hz[c] / rate, HIGHEST_FRACTION_OF_RATE));

		filter->is_settled &= pitch == filter->pitch_target[c][section];
		filter->pitch_target[c][section] = pitch;
	}
}

static float *number_of(struct interleaved *numbers, size_t channel, size_t i)
{
	return &numbers->at[i / QUAD][channel][i % QUAD];
}

/* One sample through one section with trapezoidal integrators. */
static double step(const struct section *section, double pitch, double state[2], double in)
{
	double feedback = (double)section->damping + pitch;
	double high = (in - feedback * state[0] - state[1]) * (1 / (1 + feedback * pitch));
	double band = state[0] + pitch * high;
	double low = state[1] + pitch * band;

	state[0] = band + pitch * high;
	state[1] = low + pitch * band;
	return (double)section->low * low + (double)section->band * band +
	       (double)section->high * high;
}

/* The unit value is input `unit`, or state `unit - GROUP`. */
static void find_effect(const struct filter *filter, size_t channel, size_t unit,
                        struct filter_effect *effect)
{
	double state[GROUP];

	for (size_t s = 0; s < GROUP; s++)
		state[s] = GROUP + s == unit;
	for (size_t i = 0; i < GROUP; i++) {
		double x = i == unit;

		for (size_t s = 0; s < filter->n_sections; s++)
			x = step(&filter->section[s], (double)filter->pitch[channel][s].target,
			         &state[2 * s], x);
		*number_of(&effect->output, channel, i) = (float)x;
	}
	/* Kept as the change of state: a float near 1 is too coarse for a pole at 2 Hz. */
	for (size_t s = 0; s < GROUP; s++)
		*number_of(&effect->state, channel, s) = (float)(state[s] - (GROUP + s == unit));
}

void filter_advance(struct filter *filter, struct smoothing smoothing)
{
	if (filter->is_settled)
		return;
	filter->is_settled = true;
	for (size_t c = 0; c < 2; c++) {
		for (size_t s = 0; s < filter->n_sections; s++) {
			ramp_advance(&filter->pitch[c][s], filter->pitch_target[c][s], smoothing);
			filter->is_settled &= filter->pitch[c][s].ticks_left == 0;
		}
	}
	for (size_t c = 0; filter->is_settled && c < 2; c++) {
		for (size_t i = 0; i < GROUP; i++)
			find_effect(filter, c, i, &filter->of_input[i]);
		for (size_t s = 0; s < 2 * (size_t)filter->n_sections; s++)
			find_effect(filter, c, GROUP + s, &filter->of_state[s]);
	}
}

static void render_gliding(const struct filter *filter, struct filter_state *memory, size_t channel,
                           float *audio)
{
	for (size_t s = 0; s < filter->n_sections; s++) {
		const float *now = number_of(&memory->now, channel, 2 * s);
		float *next = number_of(&memory->next, channel, 2 * s);
		double state[2] = { (double)now[0], (double)now[1] };
		float pitch[TICK];

		for_each_vec(i)
			store(pitch + i, curve_at(filter->pitch[channel][s].curve, i));
		for (size_t i = 0; i < TICK; i++)
			audio[i] = (float)step(&filter->section[s], (double)pitch[i], state,
			                       (double)audio[i]);
		next[0] = (float)state[0];
		next[1] = (float)state[1];
	}
}

/* The first `n` of a GROUP of weights, each times its own effect, which starts at `effect`. */
INLINE vec mix(const float *effect, const vec weights[GROUP / QUAD], size_t n)
{
	vec sum[2];

	UNROLL
	for (size_t i = 0; i < n; i++, effect += sizeof(struct filter_effect) / sizeof(float)) {
		vec term = splat_in_quads(weights[i / QUAD], i % QUAD) * load(effect);

		sum[i % 2] = i < 2 ? term : sum[i % 2] + term;
	}
	return sum[0] + sum[1];
}

/* Channel `c` is `first`. A wide vector has room for the next channel, `second`, beside it. */
INLINE void render_groups(const struct filter *filter, size_t n_states, struct filter_state *memory,
                          size_t c, float *first, float *second)
{
	const struct filter_effect *of_input = filter->of_input, *of_state = filter->of_state;
	/* In registers, since each group waits for the state that the last one left. */
	vec state[] = { load(memory->now.at[0][c]), load(memory->now.at[1][c]) };

	for (size_t i = 0; i < TICK; i += GROUP) {
		vec before[] = { state[0], state[1] };
		vec x[] = { load_quads(first + i, second + i),
			    load_quads(first + i + QUAD, second + i + QUAD) };

		UNROLL
		for (size_t q = 0; q * QUAD < n_states; q++)
			state[q] += mix(of_input->state.at[q][c], x, GROUP) +
			            mix(of_state->state.at[q][c], before, n_states);
		UNROLL
		for (size_t q = 0; q < GROUP / QUAD; q++)
			store_quads(first + i + q * QUAD, second + i + q * QUAD,
			            mix(of_input->output.at[q][c], x, (q + 1) * QUAD) +
			                    mix(of_state->output.at[q][c], before, n_states));
	}
	store(memory->next.at[0][c], state[0]);
	store(memory->next.at[1][c], state[1]);
}

void filter_render(const struct filter *filter, struct filter_state *state, float (*audio)[TICK],
                   size_t channels)
{
	for (size_t c = 0; !filter->is_settled && c < channels; c++)
		render_gliding(filter, state, c, audio[c]);
	for (size_t c = 0; filter->is_settled && c < channels; c += LANES / QUAD) {
		if (filter->n_sections == 1)
			render_groups(filter, 2, state, c, audio[c], audio[channels - 1]);
		else if (filter->n_sections == 2)
			render_groups(filter, 4, state, c, audio[c], audio[channels - 1]);
		else
			render_groups(filter, 6, state, c, audio[c], audio[channels - 1]);
	}
}
