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
 *
 * A single channel is analysed as two equal ones. So is LFE, whose usual band the low cut spares.
 */
#include "dsp/stages/suppress/suppressor.h"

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

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct suppressor *self = state;
	float rate = setup->rate;
	uint32_t n_taps = power_of_two_from(frames_in(FILTER_SECONDS, rate));
	uint32_t most_taps = n_taps << (N_OVERSAMPLINGS - 1), block = n_taps / USUAL_PARTITIONS;

	self->is_single = setup->channels == 1;
	for (size_t c = 0; c < CELLS; c++)
		self->hz.at[c] = cell_to_hz((float)c);
	spectrum_init(&self->spectrum, rate, pool);
	coefs_init(&self->coefs);
	for (size_t i = 0; i < N_OVERSAMPLINGS; i++)
		design_init(&self->design[i], n_taps << i, rate, pool);
	self->space.bins = split_take(pool, most_taps);
	self->space.scratch = split_take(pool, most_taps);
	convolver_init(&self->convolver, block > TICK ? block : TICK, most_taps, pool);
	for (size_t c = 0; c < 2; c++) {
		if (c < setup->channels)
			delay_init(&self->main[c], self->spectrum.length - TICK, pool);
		else
			self->main[c] = self->main[0];
		delay_init(&self->side[c], self->spectrum.length - TICK, pool);
		self->taps[c] = pool_floats(pool, most_taps);
		for (size_t i = 0; i < 3; i++)
			fir_init(&self->cuts[i].fir[c], &self->convolver, pool);
	}
}

static bool wanted(const struct controls *controls)
{
	const float *value = controls->value;

	return is_on(value, VELOUR_SUPPRESS_ENABLED) &&
	       (value[VELOUR_SUPPRESS_MIX] > 0 || is_on(value, VELOUR_SUPPRESS_DELTA));
}

static void clear(void *state, enum depth depth)
{
	struct suppressor *self = state;

	if (self->awake) {
		for (size_t c = 0; c < 2; c++) {
			delay_clear(&self->main[c]);
			delay_clear(&self->side[c]);
			detector_pause(&self->detector[c]);
		}
		convolver_clear(&self->convolver);
	}
	for (size_t i = 0; i < 3; i++) {
		self->cuts[i].n_firs = self->cuts[i].n_taps = 0;
		self->cuts[i].easing = 0;
	}
	ramp_jump(&self->input_gain, 1);
	ramp_jump(&self->removed_gain, 0);
	self->awake = self->has_side = false;
	for (size_t c = 0; depth == CLEAR_ALL && c < 2; c++)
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

static void configure_hop(struct suppressor *self, const struct tick *tick)
{
	const float *value = tick->value;
	float hop_seconds = HOP_SECONDS * exp2f(1 - value[VELOUR_SUPPRESS_RESOLUTION]);
	uint32_t block = convolver_block(&self->convolver);
	uint32_t n_blocks = (uint32_t)lroundf(larger(hop_seconds * tick->rate / (float)block, 1));

	self->hop_ticks = n_blocks * block / TICK;
	coefs_set(&self->coefs, value, (float)self->hop_ticks * tick_seconds(tick->rate));
	self->oversampling = (uint32_t)value[VELOUR_SUPPRESS_OVERSAMPLE];
	self->sidechain = is_on(value, VELOUR_SUPPRESS_SIDECHAIN);
	self->link = fraction(value, VELOUR_SUPPRESS_LINK);

	/* A single channel is all Mid, and half way between left and right. */
	if (self->is_single) {
		struct cells *weight = self->coefs.weight;

		for (size_t c = 0; !is_on(value, VELOUR_SUPPRESS_STEREO) && c < CELLS; c++)
			weight[0].at[c] = (weight[0].at[c] + weight[1].at[c]) / 2;
		weight[1] = weight[0];
	}

	bool alike = self->link == 1 || self->is_single;

	for (size_t c = 0; c < CELLS; c++)
		alike &= self->coefs.weight[0].at[c] == self->coefs.weight[1].at[c];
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

		detector_update(&self->detector[c], &self->coefs, c, &self->heard[c],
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
	/* A single channel keeps its last taps, in the place of a second channel's. */
	if (self->is_single) {
		float *last = self->taps[0];

		self->taps[0] = self->taps[1];
		self->taps[1] = last;
	}
	for (size_t c = 0; c < cut_in_turn(self, 2)->n_firs; c++)
		design_taps(&self->design[self->oversampling], &self->space, &self->detector[c].cut,
		            self->taps[c]);
}

/* For a single channel, a cut's one filter also carries the taps that it fades in from. */
static void load_single(struct suppressor *self, const struct cut *last, struct cut *next)
{
	uint32_t n_taps = next->n_taps > last->n_taps ? next->n_taps : last->n_taps;

	next->n_firs = n_taps > 0;
	if (n_taps == 0)
		return;
	memset(self->taps[0] + next->n_taps, 0, (n_taps - next->n_taps) * sizeof(float));
	memset(self->taps[1] + last->n_taps, 0, (n_taps - last->n_taps) * sizeof(float));
	fir_load_two(&next->fir[0], &self->convolver, self->taps[0], self->taps[1], n_taps);
}

static void load_filters(struct suppressor *self)
{
	uint32_t n_taps = self->design[self->oversampling].n_taps;
	struct cut *next = cut_in_turn(self, 2);

	next->n_taps = next->n_firs > 0 ? n_taps : 0;
	if (self->is_single) {
		load_single(self, cut_in_turn(self, 1), next);
		return;
	}
	for (size_t c = 0; c < next->n_firs; c++)
		fir_load(&next->fir[c], &self->convolver, self->taps[c], n_taps);
}

/* Whether this is the tick for a job that should be done `early` ticks before the hop ends. */
static bool is_due(const struct suppressor *self, uint32_t early)
{
	return self->tick_in_hop == (self->hop_ticks > early ? self->hop_ticks - early : 1);
}

static void advance_hop(struct suppressor *self, const struct tick *tick)
{
	self->tick_in_hop++;
	if (is_due(self, 3))
		analyse(self, tick->frame);
	if (is_due(self, 2))
		detect(self);
	if (is_due(self, 1))
		design(self);
	if (is_due(self, 0)) {
		load_filters(self);
		self->fading_out = (self->fading_out + 1) % 3;
		self->tick_in_hop = 0;
		if (self->stale)
			configure_hop(self, tick);
	}
}

static bool advance(void *state, const struct tick *tick)
{
	struct suppressor *self = state;

	if (tick->changed) {
		set_gains(self, tick->value);
		self->stale = true;
	}
	ramp_advance(&self->input_gain, self->input_target, tick->smoothing);
	ramp_advance(&self->removed_gain, self->removed_target, tick->smoothing);
	if (ramp_rests_at(&self->input_gain, 1) && ramp_rests_at(&self->removed_gain, 0)) {
		if (self->awake)
			clear(self, CLEAR_ALL);
		return false;
	}

	if (self->awake) {
		convolver_advance(&self->convolver);
		advance_hop(self, tick);
	} else {
		configure_hop(self, tick);
		self->tick_in_hop = 0;
		self->awake = true;
	}
	for (uint32_t turn = self->is_single ? 1 : 0; turn < 2; turn++) {
		struct cut *cut = cut_in_turn(self, turn);

		for (size_t c = 0; c < cut->n_firs; c++)
			fir_advance(&cut->fir[c], &self->convolver);
	}
	return true;
}

/* What a cut adds to the input. Filters and the Mid/Side matrix commute, so the matrix comes last.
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
	convolver_feed(&self->convolver, audio[0], channels == 2 ? audio[1] : NULL);
	if (channels == 1 && cut->n_firs > 0) {
		fir_render_two(&cut->fir[0], &self->convolver, &new);
	} else {
		render_cut(cut, &self->convolver, &new);
		if (channels == 2)
			render_cut(cut_in_turn(self, 0), &self->convolver, &old);
	}

	struct curve input_gain = self->input_gain.curve, removed_gain = self->removed_gain.curve;
	float done = (float)self->tick_in_hop, per_tick = 1 / (float)self->hop_ticks;
	vec easing = splat(cut->easing);
	bool gains_move = curve_moves(&input_gain) || curve_moves(&removed_gain);

	UNROLL
	for_each_vec(i) {
		vec t = (done + tick_position(i)) * per_tick;
		vec fade = lerp(t, t * t * t * (10 + t * (6 * t - 15)), easing);
		vec of_input = gains_move ? curve_at(input_gain, i) : splat(input_gain.start);
		vec of_removed = gains_move ? curve_at(removed_gain, i) : splat(removed_gain.start);

		for (size_t c = 0; c < channels; c++)
			store(audio[c] + i,
			      load(audio[c] + i) * of_input +
			              lerp(load(from[c] + i), load(new.ch[c] + i), fade) *
			                      of_removed);
	}
}

static void render(void *state, const struct tick *tick, const struct bus *bus)
{
	struct suppressor *self = state;

	if (self->is_single)
		render_channels(self, tick, bus, 1);
	else
		render_channels(self, tick, bus, 2);
}

static void read_meters(void *state, float *meters)
{
	const struct suppressor *self = state;
	float *curve[2] = { meters + VELOUR_METER_SUPPRESS_FIRST,
		            meters + VELOUR_METER_SUPPRESS_SECOND };

	for (size_t c = 0; c < 2; c++) {
		const struct cells *cut = &self->detector[self->n_channels == 2 ? c : 0].cut;

		for_each_cell_vec(i)
			store(curve[c] + i, vmax(load(curve[c] + i), load(cut->at + i)));
	}
	memcpy(meters + VELOUR_METER_SUPPRESS_HZ, self->hz.at, sizeof(self->hz.at));
}

DEFINE_STAGE(suppress) = {
	.size = sizeof(struct suppressor),
	.spread = SPREAD_GROUPS,
	.init = init,
	.wanted = wanted,
	.clear = clear,
	.advance = advance,
	.render = render,
	.read_meters = read_meters,
};
