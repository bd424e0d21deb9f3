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
}

void filter_tune(struct filter *filter, uint32_t section, float hz, float rate)
{
	/* In double, because the last bit of tanf() differs between architectures. */
	filter->pitch_target[section] =
		(float)tan(M_PI * (double)smaller(hz / rate, HIGHEST_FRACTION_OF_RATE));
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
static struct filter_effect find_effect(const struct filter *filter, size_t unit)
{
	struct filter_effect effect;
	double state[GROUP];

	for (size_t s = 0; s < GROUP; s++)
		state[s] = GROUP + s == unit;
	for (size_t i = 0; i < GROUP; i++) {
		double x = i == unit;

		for (size_t s = 0; s < filter->n_sections; s++)
			x = step(&filter->section[s], (double)filter->pitch[s].target,
			         &state[2 * s], x);
		effect.output[i] = (float)x;
	}
	/* Kept as the change of state: a float near 1 is too coarse for a pole at 2 Hz. */
	for (size_t s = 0; s < GROUP; s++)
		effect.state[s] = (float)(state[s] - (GROUP + s == unit));
	return effect;
}

void filter_advance(struct filter *filter, struct smoothing smoothing)
{
	filter->gliding = false;
	for (size_t s = 0; s < filter->n_sections; s++) {
		if (ramp_rests_at(&filter->pitch[s], filter->pitch_target[s]))
			continue;
		ramp_advance(&filter->pitch[s], filter->pitch_target[s], smoothing);
		filter->gliding |= filter->pitch[s].ticks_left > 0;
		filter->effects_known = false;
	}
	if (filter->gliding || filter->effects_known)
		return;

	for (size_t i = 0; i < GROUP; i++)
		filter->of_input[i] = find_effect(filter, i);
	for (size_t s = 0; s < 2 * (size_t)filter->n_sections; s++)
		filter->of_state[s] = find_effect(filter, GROUP + s);
	filter->effects_known = true;
}

static void render_gliding(const struct filter *filter, float *states, const float *in, float *out)
{
	for (size_t s = 0; s < filter->n_sections; s++, in = out) {
		double state[2] = { (double)states[2 * s], (double)states[2 * s + 1] };
		float pitch[TICK];

		for_each_vec(i)
			store(pitch + i, curve_at(filter->pitch[s].curve, i));
		for (size_t i = 0; i < TICK; i++)
			out[i] = (float)step(&filter->section[s], (double)pitch[i], state,
			                     (double)in[i]);
		states[2 * s] = (float)state[0];
		states[2 * s + 1] = (float)state[1];
	}
}

/* A vector's worth of the mix of `n` effects, from float `at` of each. */
INLINE vec mix(const struct filter_effect *effect, size_t at, const vec *weight, size_t n)
{
	vec sum[2];

	UNROLL
	for (size_t i = 0; i < n; i++) {
		const float *part =
			at < GROUP ? effect[i].output + at : effect[i].state + (at - GROUP);
		vec term = weight[i] * load(part);

		sum[i % 2] = i < 2 ? term : sum[i % 2] + term;
	}
	return sum[0] + sum[1];
}

INLINE void render_groups(const struct filter *filter, size_t n_states, float *states,
                          const float *in, float *out)
{
	/* In registers, since each group waits for the state that the last one left. */
	vec state[GROUP / LANES];

	memcpy(state, states, sizeof(state));
	for (size_t group = 0; group < TICK; group += GROUP) {
		vec x[GROUP], s[2 * FILTER_MAX_SECTIONS];

		UNROLL
		for (size_t i = 0; i < GROUP; i++)
			x[i] = splat(in[group + i]);
		UNROLL
		for (size_t i = 0; i < n_states; i++)
			s[i] = splat(state[i / LANES][i % LANES]);

		UNROLL
		for (size_t at = 0; at < n_states; at += LANES)
			state[at / LANES] += mix(filter->of_input, GROUP + at, x, GROUP) +
			                     mix(filter->of_state, GROUP + at, s, n_states);
		UNROLL
		for (size_t at = 0; at < GROUP; at += LANES)
			store(out + group + at, mix(filter->of_input, at, x, GROUP) +
			                                mix(filter->of_state, at, s, n_states));
	}
	memcpy(states, state, sizeof(state));
}

void filter_render(const struct filter *filter, struct filter_state *state, const float *in,
                   float *out)
{
	memcpy(state->next, state->now, sizeof(state->next));
	if (filter->gliding)
		render_gliding(filter, state->next, in, out);
	else if (filter->n_sections == 1)
		render_groups(filter, 2, state->next, in, out);
	else if (filter->n_sections == 2)
		render_groups(filter, 4, state->next, in, out);
	else
		render_groups(filter, 6, state->next, in, out);
}
