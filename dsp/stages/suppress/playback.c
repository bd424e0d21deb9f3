/* SPDX-License-Identifier: MIT */
/* Plays a tick through the suppressor's filter, or through the crossfade to it from the last. */
#include "dsp/stages/suppress/suppressor.h"

/*
 * What a cut adds to the input. Filters and the Mid/Side matrix commute, so the matrix comes last.
 */
static void render_cut(const struct cut *cut, const struct convolver *convolver, struct stereo *out)
{
	struct stereo second;

	if (cut->n_firs == 0) {
		zero_tick(out->ch[0]);
		zero_tick(out->ch[1]);
		return;
	}
	fir_render(&cut->fir[0], convolver, out);
	if (cut->n_firs == 1)
		return;

	fir_render(&cut->fir[1], convolver, &second);
	for_each_vec(i) {
		vec left = load(out->ch[0] + i), right = load(second.ch[1] + i);
		vec mid = (left + load(out->ch[1] + i)) * 0.5f;
		vec side = (load(second.ch[0] + i) - right) * 0.5f;

		store(out->ch[0] + i, cut->mid_side ? mid + side : left);
		store(out->ch[1] + i, cut->mid_side ? mid - side : right);
	}
}

/* Its ends are flat, so it makes no click. */
INLINE vec fade_at(const struct suppressor *self, size_t i)
{
	vec t = ((float)self->tick_in_hop + tick_position(i)) * (1 / (float)self->hop_ticks);

	return t * t * t * (10 + t * (6 * t - 15));
}

static void delay_input(struct suppressor *self, const struct tick *tick, const struct bus *bus)
{
	for (size_t c = 0; c < bus->channels; c++) {
		const float *old = delay_tap(&self->main[c], tick->frame, earlier_cut(self)->delay);
		const float *new =
			delay_tap(&self->main[c], tick->frame, cut_in_turn(self, 1)->delay);

		for_each_vec(i)
			store(bus->ch[c] + i, lerp(load(old + i), load(new + i), fade_at(self, i)));
	}
}

INLINE void render_channels(struct suppressor *self, const struct tick *tick, const struct bus *bus,
                            size_t channels)
{
	float(*audio)[TICK] = bus->ch;
	const struct cut *cut = cut_in_turn(self, 1);
	struct stereo old, new;
	const float *from[2] = { channels == 1 ? new.ch[1] : old.ch[0], old.ch[1] };

	self->has_side = bus->side != NULL;
	for (size_t c = 0; c < channels; c++)
		delay_write(&self->main[c], tick->frame, audio[c]);
	for (size_t c = 0; bus->side && c < 2; c++)
		delay_write(&self->side[c], tick->frame, bus->side->ch[c]);
	if (has_filter(self))
		convolver_feed(&self->convolver, audio[0], channels == 2 ? audio[1] : NULL);
	else if (!is_delayed(self) && ramp_rests_at(&self->input_gain, 1))
		return;
	if (channels == 1 && cut->n_firs > 0) {
		fir_render_two(&cut->fir[0], &self->convolver, &new);
	} else {
		render_cut(cut, &self->convolver, &new);
		if (channels == 2 && self->is_fading)
			render_cut(cut_in_turn(self, 0), &self->convolver, &old);
	}

	struct curve input_gain = self->input_gain.curve, removed_gain = self->removed_gain.curve;
	bool is_fading = self->is_fading;
	bool gains_move = curve_moves(&input_gain) || curve_moves(&removed_gain);

	if (is_delayed(self))
		delay_input(self, tick, bus);

	UNROLL
	for_each_vec(i) {
		vec of_input = gains_move ? curve_at(input_gain, i) : splat(input_gain.start);
		vec of_removed = gains_move ? curve_at(removed_gain, i) : splat(removed_gain.start);

		for (size_t c = 0; c < channels; c++) {
			vec removed = load(new.ch[c] + i);

			if (is_fading)
				removed = lerp(load(from[c] + i), removed, fade_at(self, i));
			store(audio[c] + i, load(audio[c] + i) * of_input + removed * of_removed);
		}
	}
}

void suppressor_render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct suppressor *self = state;

	if (self->is_single)
		render_channels(self, tick, bus, 1);
	else
		render_channels(self, tick, bus, 2);
}
