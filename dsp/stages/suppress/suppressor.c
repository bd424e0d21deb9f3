/* SPDX-License-Identifier: MIT */
/*
 * Turns down narrow peaks while they stick out, with no delay.
 *
 *   in -+-> old and new filter -> crossfade -> trim, mix, delta -> out
 *       |            ^
 *       +-> spectrum -> detector -> design        (or from the sidechain)
 *
 * A hop crossfades to a new filter if the cut has moved. Its last ticks work out the next one, a
 * job in each, so that no tick costs much more than the others.
 *
 * A single channel is analysed as two equal ones. So is LFE, whose usual band the low cut spares.
 */
#include "dsp/stages/suppress/suppressor.h"

#define HOP_SECONDS (512.f / 48000)
#define FILTER_SECONDS (512.f / 48000)
#define USUAL_PARTITIONS 8
/* A filter that cuts less than this is skipped. */
#define LEAST_CUT_DB 0.005f
/* The filter stays as it is until the cut has moved this far, which saves most of its cost. */
#define LEAST_STEP_DB 0.3f
/* The network's verdicts on one resonance vary by more than this. */
#define LEAST_LASTING_STEP_DB 0.6f

#define BUSY_TICKS 4
/* More than any filter is long. */
#define LONG_FRAMES (1u << 20)

static uint32_t usual_taps(float rate)
{
	return power_of_two_from(frames_in(FILTER_SECONDS, rate));
}

/* Linear phase takes twice the taps, so it has no room for the finest grid. */
static uint32_t oversampling_of(const float *value)
{
	return (uint32_t)smaller(value[VELOUR_SUPPRESS_OVERSAMPLE],
	                         N_OVERSAMPLINGS - 1 - value[VELOUR_SUPPRESS_PHASE]);
}

static void init(void *state, const struct setup *setup, struct pool *pool)
{
	struct suppressor *self = state;
	float rate = setup->rate;
	uint32_t n_taps = usual_taps(rate);
	uint32_t most_taps = n_taps << (N_OVERSAMPLINGS - 1), block = n_taps / USUAL_PARTITIONS;

	self->is_single = setup->channels == 1;
	for (size_t c = 0; c < CELLS; c++)
		self->hz.at[c] = cell_to_hz((float)c);
	spectrum_init(&self->spectrum, rate, pool);
	statistics_coefs_init(&self->coefs.grid);
	for (size_t i = 0; i < N_OVERSAMPLINGS; i++)
		design_init(&self->design[i], n_taps << i, rate, pool);
	/* A spectrum is used up in the tick that makes it, so the design can work in its place. */
	if (self->spectrum.padded >= most_taps)
		self->space = (struct design_space){ self->spectrum.bins, self->spectrum.scratch };
	else
		self->space = (struct design_space){ split_take(pool, most_taps),
			                             split_take(pool, most_taps) };
	convolver_init(&self->convolver, block > TICK ? block : TICK, most_taps, pool);
	for (size_t c = 0; c < 2; c++) {
		if (c < setup->channels)
			delay_init(
				&self->main[c],
				(uint32_t)larger((float)self->spectrum.length, (float)most_taps) -
					TICK,
				pool);
		else
			self->main[c] = self->main[0];
		delay_init(&self->side[c], self->spectrum.length - TICK, pool);
		self->taps[c] = pool_floats(pool, most_taps);
		for (size_t i = 0; i < 2 && c < setup->channels; i++)
			fir_init(&self->firs[i][c], &self->convolver, pool);
	}
}

static bool wanted(const struct controls *controls)
{
	const float *value = controls->value;

	return is_on(value, VELOUR_SUPPRESS_ENABLED) &&
	       (value[VELOUR_SUPPRESS_MIX] > 0 || is_on(value, VELOUR_SUPPRESS_DELTA));
}

static uint32_t latency(uint32_t rate, const struct controls *controls)
{
	return wanted(controls) && is_on(controls->value, VELOUR_SUPPRESS_PHASE)
	               ? usual_taps((float)rate) << oversampling_of(controls->value)
	               : 0;
}

static void clear(void *state, enum depth depth)
{
	struct suppressor *self = state;

	if (self->awake) {
		for (size_t c = 0; c < 2; c++) {
			delay_clear(&self->main[c]);
			delay_clear(&self->side[c]);
			detector_pause(&self->detector[c]);
			self->held[c] = (struct cells){ 0 };
		}
		convolver_stop(&self->convolver);
	}
	memset(self->cuts, 0, sizeof(self->cuts));
	ramp_jump(&self->input_gain, 1);
	ramp_jump(&self->removed_gain, 0);
	self->awake = self->has_side = self->is_fading = false;
	self->filled_frames = 0;
	for (size_t c = 0; depth == CLEAR_ALL && c < 2; c++)
		detector_reset(&self->detector[c]);
}

/*
 * With wet = input + removed, the output is input + mix (trim wet - input), or the input less that.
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
	self->oversampling = oversampling_of(value);
	self->delay = latency((uint32_t)tick->rate, &(struct controls){ .value = value });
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
	for (size_t c = 0; c < self->n_channels; c++)
		resonances_weigh(&self->detector[c].resonances, &self->coefs);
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

/* While no passing peak comes near being cut, only the spectra for the statistics are needed. */
static bool needs_spectrum(const struct suppressor *self)
{
	bool needed = self->reconfigured;

	for (size_t c = 0; c < self->n_channels; c++)
		needed |= !self->detector[c].is_calm ||
		          resonances_are_due(&self->detector[c].resonances, &self->coefs);
	return needed;
}

static void analyse(struct suppressor *self, uint32_t frame)
{
	self->has_spectrum = needs_spectrum(self);
	if (!self->has_spectrum)
		return;
	measure(self, self->main, frame, self->played);
	self->coefs.sidechain = self->sidechain && self->has_side;
	if (self->coefs.sidechain)
		measure(self, self->side, frame, self->heard);
	else
		memcpy(self->heard, self->played, self->n_channels * sizeof(self->heard[0]));
}

/* Takes the detector's cut if it is worth a new filter, and returns whether it is. */
static bool adopt(struct cells *held, const struct cells *cut, float least_db)
{
	bool ends = peak_of(cut->at, CELLS) < LEAST_CUT_DB,
	     had_ended = peak_of(held->at, CELLS) < LEAST_CUT_DB;
	struct cells step;

	for_each_cell_vec(i)
		store(step.at + i, load(cut->at + i) - load(held->at + i));
	if (ends ? had_ended : peak_of(step.at, CELLS) <= least_db)
		return false;
	*held = *cut;
	return true;
}

static float least_step_db(const struct suppressor *self, const struct detector *detector)
{
	if (self->reconfigured)
		return 0;
	return detector->is_calm ? LEAST_LASTING_STEP_DB : LEAST_STEP_DB;
}

/* The first cut of a sound is made before any of it is heard. */
static void detect(struct suppressor *self, const float *known, bool is_first)
{
	const struct cut *last = cut_in_turn(self, 1);
	struct cut *next = cut_in_turn(self, 2);

	next->n_firs = 0;
	next->mid_side = self->mid_side;
	next->delay = self->filled_frames >= 2 * self->delay ? self->delay : last->delay;
	self->has_next = self->reconfigured || next->delay != last->delay;
	for (size_t c = 0; c < self->n_channels; c++) {
		struct detector *detector = &self->detector[c];

		if (!is_first)
			detector_update(detector, &self->coefs, c, &self->heard[c],
			                &self->played[c], known, self->has_spectrum);
		else if (known)
			detector_start_with(detector, &self->coefs, c, known);
		design_fit(&self->design[self->oversampling], &detector->cut);
		self->has_next |=
			adopt(&self->held[c], &detector->cut, least_step_db(self, detector));
		if (next->delay == self->delay && peak_of(self->held[c].at, CELLS) >= LEAST_CUT_DB)
			next->n_firs = self->n_channels;
	}
	self->reconfigured = false;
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
		(self->delay > 0 ? design_linear_taps
		                 : design_taps)(&self->design[self->oversampling], &self->space,
		                                &self->held[c], self->taps[c]);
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
	uint32_t n_taps = self->design[self->oversampling].n_taps + self->delay;
	struct cut *next = cut_in_turn(self, 2);

	next->fir = self->firs[cut_in_turn(self, 1)->fir == self->firs[0]];
	next->n_taps = next->n_firs > 0 ? n_taps : 0;
	if (self->is_single) {
		load_single(self, cut_in_turn(self, 1), next);
		return;
	}
	for (size_t c = 0; c < next->n_firs; c++)
		fir_load(&next->fir[c], &self->convolver, self->taps[c], n_taps);
}

static void start_hop(struct suppressor *self, uint32_t frame)
{
	self->tick_in_hop = 0;
	self->is_fading = self->has_next;
	if (self->has_next) {
		load_filters(self);
		self->fading_out = (self->fading_out + 1) % 3;
	}

	struct cut *cut = cut_in_turn(self, 1);

	/* A single channel's filter may have held nothing but the taps that have now faded out. */
	if (!self->is_fading && cut->n_taps == 0)
		cut->n_firs = 0;
	if (has_filter(self))
		convolver_recall(&self->convolver, &self->main[0],
		                 self->is_single ? NULL : &self->main[1], frame, cut->n_taps);
	else
		convolver_stop(&self->convolver);
}

/* After silence, the delay and any known cut are in force from the first sample. */
static void wake(struct suppressor *self, const struct tick *tick)
{
	bool after_silence = tick->smoothing.ticks == 0;

	configure_hop(self, tick);
	self->tick_in_hop = 0;
	self->awake = true;
	self->filled_frames = after_silence ? LONG_FRAMES : 0;
	if (!after_silence || (self->delay == 0 && !tick->known_resonances))
		return;
	detect(self, tick->known_resonances, true);
	design(self);
	start_hop(self, tick->frame);
	self->is_fading = false;
}

/* Whether this is the tick for a job that should be done `early` ticks before the hop ends. */
static bool is_due(const struct suppressor *self, uint32_t early)
{
	return self->tick_in_hop == (self->hop_ticks > early ? self->hop_ticks - early : 1);
}

/*
 * The slow path works in the ticks that have no other job. A short hop has none, and shares it out.
 */
static uint32_t spare_jobs(const struct suppressor *self)
{
	if (self->hop_ticks <= BUSY_TICKS)
		return BUSY_TICKS / self->hop_ticks;
	return self->tick_in_hop <= self->hop_ticks - BUSY_TICKS;
}

static void advance_hop(struct suppressor *self, const struct tick *tick)
{
	self->tick_in_hop++;
	for (uint32_t job = 0; job < spare_jobs(self); job++)
		for (size_t c = 0; c < self->n_channels; c++)
			resonances_work(&self->detector[c].resonances, &self->coefs);
	if (is_due(self, 3))
		analyse(self, tick->frame);
	if (is_due(self, 2))
		detect(self, tick->known_resonances, false);
	if (is_due(self, 1) && self->has_next)
		design(self);
	if (is_due(self, 0)) {
		start_hop(self, tick->frame);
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
	if (ramp_rests_at(&self->input_gain, 1) && ramp_rests_at(&self->removed_gain, 0) &&
	    !is_delayed(self)) {
		if (self->awake)
			clear(self, CLEAR_ALL);
		return false;
	}

	if (self->awake) {
		self->filled_frames += self->filled_frames < LONG_FRAMES ? TICK : 0;
		if (has_filter(self))
			convolver_advance(&self->convolver);
		advance_hop(self, tick);
	} else {
		wake(self, tick);
	}
	for (uint32_t turn = self->is_single || !self->is_fading ? 1 : 0; turn < 2; turn++) {
		struct cut *cut = cut_in_turn(self, turn);

		for (size_t c = 0; c < cut->n_firs; c++)
			fir_advance(&cut->fir[c], &self->convolver);
	}
	return true;
}

static void read_meters(void *state, float *meters)
{
	const struct suppressor *self = state;
	float *curve[2] = { meters + VELOUR_METER_SUPPRESS_FIRST,
		            meters + VELOUR_METER_SUPPRESS_SECOND };

	for (size_t c = 0; c < 2; c++) {
		const struct detector *detector = &self->detector[self->n_channels == 2 ? c : 0];
		float *lasting = meters + VELOUR_METER_SUPPRESS_LASTING;

		for_each_cell_vec(i) {
			store(curve[c] + i, vmax(load(curve[c] + i), load(detector->cut.at + i)));
			store(lasting + i, vmax(load(lasting + i), load(detector->slow.at + i)));
		}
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
	.render = suppressor_render,
	.latency = latency,
	.read_meters = read_meters,
};
