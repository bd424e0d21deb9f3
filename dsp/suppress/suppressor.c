/* SPDX-License-Identifier: MIT */
/*
 * Turns down narrow peaks while they stick out, with no delay.
 *
 *   in -+-> old and new filter -> crossfade -> trim, mix, delta -> out
 *       |            ^
 *       +-> spectrum -> detector -> design        (or from the sidechain)
 *
 * Each hop crossfades to a new filter. Its last ticks work out the next one, a job in each, so that
 * no tick costs much more than the others.
 */
#include "dsp/suppress/suppressor.h"

#define HOP_SECONDS (512.f / 48000)
#define FILTER_SECONDS (512.f / 48000)
#define USUAL_PARTITIONS 8
/* A filter that cuts less than this is skipped. */
#define LEAST_CUT_DB 0.005f
/*
 * A crossfade with flat ends makes no click, but turns a slow drift into a staircase that is heard
 * as sidebands. So it is a straight line for the smallest steps, and fully eased from this size on.
 */
#define EASED_STEP_DB 0.5f

void suppressor_init(struct suppressor *self, float rate, struct pool *pool)
{
	uint32_t n_taps = power_of_two_from(frames_in(FILTER_SECONDS, rate));
	uint32_t most_taps = n_taps << (N_OVERSAMPLINGS - 1), block = n_taps / USUAL_PARTITIONS;

	spectrum_init(&self->spectrum, rate, pool);
	tuning_init(&self->tuning);
	for (size_t i = 0; i < N_OVERSAMPLINGS; i++)
		design_init(&self->design[i], n_taps << i, rate, pool);
	self->space.bins = split_take(pool, most_taps);
	self->space.scratch = split_take(pool, most_taps);
	convolver_init(&self->convolver, block > TICK ? block : TICK, most_taps, pool);
	for (size_t c = 0; c < 2; c++) {
		delay_init(&self->main[c], self->spectrum.length - TICK, pool);
		delay_init(&self->side[c], self->spectrum.length - TICK, pool);
		self->taps[c] = pool_floats(pool, most_taps);
		for (size_t i = 0; i < 3; i++)
			fir_init(&self->cuts[i].fir[c], &self->convolver, pool);
	}
}

void suppressor_stop(struct suppressor *self)
{
	if (self->awake) {
		for (size_t c = 0; c < 2; c++) {
			delay_clear(&self->main[c]);
			delay_clear(&self->side[c]);
			detector_pause(&self->detector[c]);
		}
		convolver_clear(&self->convolver);
	}
	for (size_t i = 0; i < 3; i++) {
		self->cuts[i].n_firs = 0;
		self->cuts[i].easing = 0;
	}
	ramp_jump(&self->input_gain, 1);
	ramp_jump(&self->removed_gain, 0);
	self->awake = self->has_side = false;
}

void suppressor_forget(struct suppressor *self)
{
	for (size_t c = 0; c < 2; c++)
		detector_reset(&self->detector[c]);
}

static struct cut *cut_in_turn(struct suppressor *self, uint32_t turn)
{
	return &self->cuts[(self->fading_out + turn) % 3];
}

/* With wet = input + removed, the output is input + mix (trim wet - input), or the input less that.
 */
static void set_gains(struct suppressor *self, const float *value)
{
	float mix = amount_of(value, VELOUR_SUPPRESS_ENABLED, VELOUR_SUPPRESS_MIX) / 100;
	float wet = mix * db_to_gain(value[VELOUR_SUPPRESS_TRIM]);
	bool delta = is_on(value, VELOUR_SUPPRESS_ENABLED) && is_on(value, VELOUR_SUPPRESS_DELTA);

	self->input_target = delta ? mix - wet : 1 + (wet - mix);
	self->removed_target = delta ? -wet : wet;
}

static void configure_hop(struct suppressor *self, const struct controls *controls)
{
	const float *value = controls->value;
	float hop_seconds = HOP_SECONDS * exp2f(1 - value[VELOUR_SUPPRESS_RESOLUTION]);
	uint32_t block = convolver_block(&self->convolver);
	uint32_t n_blocks =
		(uint32_t)lroundf(larger(hop_seconds * controls->rate / (float)block, 1));

	self->hop_ticks = n_blocks * block / TICK;
	tuning_set(&self->tuning, value, (float)self->hop_ticks * tick_seconds(controls->rate));
	self->oversampling = (uint32_t)value[VELOUR_SUPPRESS_OVERSAMPLE];
	self->sidechain = is_on(value, VELOUR_SUPPRESS_SIDECHAIN);
	self->link = fraction(value, VELOUR_SUPPRESS_LINK);

	bool alike = self->link == 1;

	for (size_t c = 0; c < CELLS; c++)
		alike &= self->tuning.weight[0].at[c] == self->tuning.weight[1].at[c];
	if (!alike && self->n_channels == 1)
		self->detector[1] = self->detector[0];
	self->n_channels = alike ? 1 : 2;
	self->mid_side = !alike && is_on(value, VELOUR_SUPPRESS_STEREO);
	self->stale = false;
	self->reconfigured = true;
}

static void measure(struct suppressor *self, const struct delay audio[2], uint32_t frame,
                    struct cells power[2])
{
	spectrum_transform(&self->spectrum, audio, frame, self->mid_side);
	if (self->n_channels == 1)
		spectrum_mean(&self->spectrum, power);
	else
		spectrum_each(&self->spectrum, self->link, power);
}

static void analyse(struct suppressor *self, uint32_t frame)
{
	measure(self, self->main, frame, self->played);
	if (self->sidechain && self->has_side)
		measure(self, self->side, frame, self->heard);
	else
		memcpy(self->heard, self->played, self->n_channels * sizeof(self->heard[0]));
}

static void detect(struct suppressor *self)
{
	struct cut *next = cut_in_turn(self, 2);

	next->n_firs = 0;
	next->mid_side = self->mid_side;
	next->easing = self->reconfigured ? 1 : 0;
	self->reconfigured = false;
	for (size_t c = 0; c < self->n_channels; c++) {
		struct cells *cut = &self->detector[c].cut, step = *cut;

		detector_update(&self->detector[c], &self->tuning, c, &self->heard[c],
		                &self->played[c]);
		design_fit(&self->design[self->oversampling], cut);
		if (peak_of(cut->at, CELLS) >= LEAST_CUT_DB)
			next->n_firs = self->n_channels;

		for_each_cell_vec(i)
			store(step.at + i, load(step.at + i) - load(cut->at + i));
		next->easing =
			larger(next->easing, smaller(peak_of(step.at, CELLS) / EASED_STEP_DB, 1));
	}
}

static void design(struct suppressor *self)
{
	for (size_t c = 0; c < cut_in_turn(self, 2)->n_firs; c++)
		design_taps(&self->design[self->oversampling], &self->space, &self->detector[c].cut,
		            self->taps[c]);
}

static void load_filters(struct suppressor *self)
{
	uint32_t n_taps = self->design[self->oversampling].n_taps;
	struct cut *next = cut_in_turn(self, 2);

	for (size_t c = 0; c < next->n_firs; c++)
		fir_load(&next->fir[c], &self->convolver, self->taps[c], n_taps);
}

/* Whether this is the tick for a job that should be done `early` ticks before the hop ends. */
static bool is_due(const struct suppressor *self, uint32_t early)
{
	return self->tick_in_hop == (self->hop_ticks > early ? self->hop_ticks - early : 1);
}

static void advance_hop(struct suppressor *self, const struct controls *controls)
{
	self->tick_in_hop++;
	if (is_due(self, 3))
		analyse(self, controls->frame);
	if (is_due(self, 2))
		detect(self);
	if (is_due(self, 1))
		design(self);
	if (is_due(self, 0)) {
		load_filters(self);
		self->fading_out = (self->fading_out + 1) % 3;
		self->tick_in_hop = 0;
		if (self->stale)
			configure_hop(self, controls);
	}
}

void suppressor_advance(struct suppressor *self, const struct controls *controls)
{
	if (controls->changed) {
		set_gains(self, controls->value);
		self->stale = true;
	}
	ramp_advance(&self->input_gain, self->input_target, controls->pace);
	ramp_advance(&self->removed_gain, self->removed_target, controls->pace);
	if (ramp_rests_at(&self->input_gain, 1) && ramp_rests_at(&self->removed_gain, 0)) {
		if (self->awake) {
			suppressor_stop(self);
			suppressor_forget(self);
		}
		return;
	}

	if (self->awake) {
		convolver_advance(&self->convolver);
		advance_hop(self, controls);
	} else {
		configure_hop(self, controls);
		self->tick_in_hop = 0;
		self->awake = true;
	}
	for (uint32_t turn = 0; turn < 2; turn++) {
		struct cut *cut = cut_in_turn(self, turn);

		for (size_t c = 0; c < cut->n_firs; c++)
			fir_advance(&cut->fir[c], &self->convolver);
	}
}

/* What a cut adds to the input. Filters and the Mid/Side matrix commute, so the matrix comes last.
 */
static void render_cut(const struct cut *cut, const struct convolver *convolver, struct stereo *out)
{
	struct stereo second;

	if (cut->n_firs == 0) {
		*out = (struct stereo){ 0 };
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

void suppressor_render(struct suppressor *self, const struct controls *controls,
                       const struct stereo *side, struct stereo *audio)
{
	struct stereo old, new;

	if (!self->awake)
		return;

	self->has_side = side != NULL;
	for (size_t c = 0; c < 2; c++) {
		delay_write(&self->main[c], controls->frame, audio->ch[c]);
		if (side)
			delay_write(&self->side[c], controls->frame, side->ch[c]);
	}
	convolver_feed(&self->convolver, audio);
	render_cut(cut_in_turn(self, 0), &self->convolver, &old);
	render_cut(cut_in_turn(self, 1), &self->convolver, &new);

	struct curve input_gain = self->input_gain.curve, removed_gain = self->removed_gain.curve;
	float done = (float)self->tick_in_hop, per_tick = 1 / (float)self->hop_ticks;
	vec easing = splat(cut_in_turn(self, 1)->easing);

	for_each_vec(i) {
		vec t = (done + tick_position(i)) * per_tick;
		vec fade = lerp(t, t * t * t * (10 + t * (6 * t - 15)), easing);
		vec of_input = curve_at(input_gain, i), of_removed = curve_at(removed_gain, i);

		for (size_t c = 0; c < 2; c++)
			store(audio->ch[c] + i,
			      load(audio->ch[c] + i) * of_input +
			              lerp(load(old.ch[c] + i), load(new.ch[c] + i), fade) *
			                      of_removed);
	}
}
