/* SPDX-License-Identifier: MIT */
/*
 *   in -+-> the stages of stages.def -> wet gain -> crossfade -> out
 *       +-----------------------------> dry gain -------^
 *
 * Only the side that is wanted follows the controls. The other one fades out as it was, so the
 * crossfade is never louder than both.
 */
#include "dsp/chain.h"

#include "dsp/latency.h"

#define RAMP_SECONDS 0.008f

#define LOUDEST_INPUT 8.f
/* The tails have died when the output stays under this for longer than any gap between echoes. */
#define QUIET_LEVEL 1e-8f
#define QUIET_SECONDS 0.2f

void chain_init(struct chain *chain, uint32_t rate, const struct velour_layout *layout,
                char *states, struct pool *pool)
{
	float hz = (float)rate;

	chain->layout = *layout;
	chain->smoothing = smoothing_of(RAMP_SECONDS, hz);
	chain->ticks_to_sleep = ticks_in(QUIET_SECONDS, hz);
	chain->tick.rate = hz;
	ramp_jump(&chain->dry_gain, 1);
	ramp_jump(&chain->wet_gain, 1);
	for (int id = 0; id < VELOUR_N_ASSETS; id++) {
		ramp_jump(&chain->assets[id].fade, 1);
		chain->tick.asset[id].fade = &chain->assets[id].fade;
	}
	slots_init(&chain->slots, hz, &chain->layout, states, pool);
}

static void fall_asleep(struct chain *chain, enum depth depth)
{
	slots_clear(&chain->slots, depth);
	chain->awake = false;
	chain->slept_ticks = 0;
}

void chain_reset(struct chain *chain)
{
	fall_asleep(chain, CLEAR_ALL);
	action_reset(&chain->action);
	chain->tick.frame = 0;
	chain->first_tick = true;
}

struct controls chain_controls(const struct chain *chain, const float *value)
{
	struct controls controls = { .value = value, .action_is_up = chain->tick.action > 0 };

	for (int id = 0; id < VELOUR_N_ASSETS; id++) {
		const struct asset_swap *swap = &chain->assets[id];
		const struct velour_asset *newest = swap->offered ? swap->offered : swap->present;

		controls.has_asset[id] = newest && newest->prepared;
	}
	return controls;
}

/* An offer waits for its turn, and for the last crossfade to end. While the stages sleep there is
 * none. */
static void advance_asset(struct chain *chain, enum velour_asset_id id)
{
	struct asset_swap *swap = &chain->assets[id];
	struct asset_view *view = &chain->tick.asset[id];

	if (swap->offered && !chain->transition.holds_assets && ramp_rests_at(&swap->fade, 1)) {
		view->replaced = view->present;
		view->present = swap->offered->prepared;
		*swap = (struct asset_swap){ .present = swap->offered,
			                     .replaced = swap->present,
			                     .warming_ticks = swap->offered->warm_up_ticks };
		slots_mark_asset(&chain->slots, id);
	}
	if (chain->awake && swap->warming_ticks > 0) {
		swap->warming_ticks--;
		return;
	}
	swap->warming_ticks = 0;
	ramp_advance(&swap->fade, 1, chain->awake ? chain->smoothing : NO_SMOOTHING);
}

static bool is_moving(const struct chain *chain)
{
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (!ramp_rests_at(&chain->assets[id].fade, 1))
			return true;
	return slots_are_moving(&chain->slots);
}

static struct change_of_values pending_change(struct chain *chain)
{
	struct change_of_values change = { .from = chain->tick.value,
		                           .to = chain->transition.target,
		                           .rate = chain->tick.rate,
		                           .leveller_db = slots_leveller_db(&chain->slots) };

	for (int id = 0; id < VELOUR_N_ASSETS; id++) {
		const struct velour_asset *present = chain->assets[id].present;
		const struct velour_asset *offered = chain->assets[id].offered;

		if (present)
			change.response_seconds +=
				(float)present->warm_up_ticks * tick_seconds(change.rate);
		if (offered)
			change.asset_db[change.n_assets++] =
				offered->energy_db - (present ? present->energy_db : 0);
	}
	return change;
}

/* Gives the stages the rows whose turn has come. */
static void hand_over(struct chain *chain)
{
	struct tick *tick = &chain->tick;
	float value[VELOUR_N_PARAMS];

	transition_values(&chain->transition, tick->value, value);
	slots_mark_rows(&chain->slots, tick->value, value);
	memcpy(tick->value, value, sizeof(tick->value));
	chain->ceiling_target = db_to_gain(value[VELOUR_LIMITER_CEILING]);
}

/* Half of a write can leave the stages with nothing to do, so the way to bypass waits too. */
static void start_change(struct chain *chain)
{
	struct transition *transition = &chain->transition;
	struct change_of_values change = pending_change(chain);

	if (chain->wanted) {
		transition_plan(transition, &change);
		hand_over(chain);
		return;
	}
	transition_hold(transition);
	if (is_on(transition->target, VELOUR_ENABLED) && ramp_rests_at(&chain->wet, 1) &&
	    transition_lifts(&change))
		chain->filling_ticks = ticks_in(GATHER_SECONDS, chain->tick.rate);
}

/* Stages that are stopped take a change at once, and those that are fading out don't take it. */
static void follow_target(struct chain *chain, bool is_new)
{
	struct transition *transition = &chain->transition;

	if (!chain->awake && (is_new || transition_is_under_way(transition))) {
		transition_skip(transition);
		hand_over(chain);
	} else if (is_new) {
		start_change(chain);
	} else if (chain->wanted && transition_is_under_way(transition) &&
	           transition_advance(transition, tick_seconds(chain->tick.rate),
	                              is_moving(chain))) {
		hand_over(chain);
	}
}

static bool has_assets(const struct chain *chain)
{
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (chain->tick.asset[id].present)
			return true;
	return false;
}

/* Stages that start beside the bypass come from a gain of 1, which may be more than either side. */
static void enter(struct chain *chain)
{
	chain->is_entering = transition_enter(&chain->transition, chain->tick.rate,
	                                      chain->dry_db < 0, has_assets(chain));
}

static void take_controls(struct chain *chain, const float *value)
{
	struct transition *transition = &chain->transition;
	struct tick *tick = &chain->tick;
	bool action_was_up = tick->action > 0, was_bypassed = chain_is_bypassed(chain);

	if (value)
		memcpy(transition->target, value, sizeof(transition->target));
	tick->action = action_advance(&chain->action, transition->target, tick->rate);

	bool is_new = value;

	if (value || action_was_up != (tick->action > 0)) {
		struct controls controls = chain_controls(chain, transition->target);
		bool was_wanted = chain->wanted;

		chain->wanted = stages_are_wanted(&controls);
		is_new |= chain->wanted && !was_wanted;
		chain->is_changing = true;
	}
	if (chain->is_changing)
		follow_target(chain, is_new);
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		advance_asset(chain, (enum velour_asset_id)id);
	if (was_bypassed && chain->wanted && !chain->first_tick)
		enter(chain);
}

static void follow_gain(struct ramp *gain, float *last_db, float db, struct smoothing smoothing)
{
	ramp_advance(gain, db == *last_db ? gain->target : db_to_gain(db), smoothing);
	*last_db = db;
}

/* A side that is not heard jumps to its gain. */
static void advance_gains(struct chain *chain, bool is_new)
{
	const struct transition *transition = &chain->transition;
	const float *target = transition->target;
	float dry_db = chain->dry_db, wet_db = chain->wet_db;

	if (is_new)
		rise_take(&chain->rise, target[VELOUR_RISE_TRIGGER]);
	if (!chain->wanted || !transition->is_pending)
		rise_advance(&chain->rise, tick_seconds(chain->tick.rate));
	if (chain->wanted)
		wet_db = chain->rise.db + chain->tick.value[VELOUR_AUDITION_GAIN] -
		         transition->duck_db;
	else
		dry_db = chain->rise.db + target[VELOUR_AUDITION_GAIN] +
		         (is_on(target, VELOUR_ENABLED) ? 0 : target[VELOUR_BYPASS_GAIN]);
	follow_gain(&chain->dry_gain, &chain->dry_db, dry_db,
	            chain->first_tick || ramp_rests_at(&chain->wet, 1) ? NO_SMOOTHING
	                                                               : chain->smoothing);
	follow_gain(&chain->wet_gain, &chain->wet_db, wet_db,
	            !chain->awake ? NO_SMOOTHING : chain->smoothing);
	chain->is_entering &= transition_is_under_way(transition);
	chain->is_changing = transition_is_under_way(transition) || chain->rise.db < 0 ||
	                     chain->dry_gain.ticks_left > 0 || chain->wet_gain.ticks_left > 0;
}

/* The look-ahead counts even while it is off, since it may come on at any time. */
static uint32_t ticks_to_fill(const struct chain *chain)
{
	struct controls controls = chain_controls(chain, chain->tick.value);
	uint32_t rate = (uint32_t)chain->tick.rate, frames = stages_latency(rate, &controls);

	if (!is_on(controls.value, VELOUR_LIMITER_LOOKAHEAD))
		frames += lookahead_frames_at(rate);
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (chain->assets[id].present)
			frames += chain->assets[id].present->warm_up_ticks * TICK;
	return frames / TICK + 2;
}

static void advance_ramps(struct chain *chain, bool was_bypassed)
{
	struct tick *tick = &chain->tick;
	struct smoothing smoothing =
		chain->first_tick || was_bypassed ? NO_SMOOTHING : chain->smoothing;

	ramp_advance(&tick->ceiling, chain->ceiling_target, smoothing);
	ramp_advance(&tick->lookahead, tick->value[VELOUR_LIMITER_LOOKAHEAD], smoothing);

	/* Out of bypass, the crossfade waits until the start of the sound has left the delay. */
	if (chain->first_tick)
		chain->filling_ticks = 0;
	else if (was_bypassed)
		chain->filling_ticks = ticks_to_fill(chain);
	if (chain->filling_ticks > 0)
		chain->filling_ticks--;
	else if (!chain->wanted || !chain->is_entering)
		ramp_advance(&chain->wet, chain->wanted ? 1 : 0, smoothing);
}

static void advance_stages(struct chain *chain, struct smoothing smoothing, uint32_t slept_ticks)
{
	chain->tick.smoothing = smoothing;
	chain->tick.slept_seconds = (float)slept_ticks * tick_seconds(chain->tick.rate);
	slots_advance(&chain->slots, &chain->tick);
}

void chain_advance(struct chain *chain, const float *value)
{
	bool was_bypassed = !chain->first_tick && chain_is_bypassed(chain);

	take_controls(chain, value);
	if (chain->is_changing)
		advance_gains(chain, value);
	if (was_bypassed && !chain->wanted)
		return;

	advance_ramps(chain, was_bypassed);
	chain->first_tick = false;
	chain->tick.frame += TICK;

	if (chain_is_bypassed(chain)) {
		fall_asleep(chain, CLEAR_ALL);
		return;
	}
	if (!chain->awake) {
		chain->slept_ticks += chain->slept_ticks < UINT32_MAX;
		return;
	}
	chain->quiet_ticks = chain->quiet ? chain->quiet_ticks + 1 : 0;
	if (chain->quiet_ticks < chain->ticks_to_sleep || slots_have_tail(&chain->slots))
		advance_stages(chain, chain->smoothing, 0);
	else
		fall_asleep(chain, CLEAR_AUDIO);
}

/* The stages' part of advancing, made up for when a tick turns out to hold sound. */
static void wake(struct chain *chain)
{
	chain->awake = true;
	chain->quiet_ticks = 0;
	/* While the bypass still plays, the sound was there before, and the stages must fade in. */
	advance_stages(chain, ramp_rests_at(&chain->wet, 1) ? NO_SMOOTHING : chain->smoothing,
	               chain->slept_ticks);
}

/* Zeroes what isn't finite and clamps the rest, in place and into `copy`. False if all is zero. */
INLINE bool make_safe(float (*ch)[TICK], float (*copy)[TICK], size_t channels)
{
	ivec any = { 0 };

	for (size_t c = 0; c < channels; c++) {
		UNROLL
		for_each_vec(i) {
			vec x = load(ch[c] + i);

			x = vclamp(pick(vabs(x) < INFINITY, x, splat(0)), -LOUDEST_INPUT,
			           LOUDEST_INPUT);
			store(ch[c] + i, x);
			store(copy[c] + i, x);
			any |= x != 0;
		}
	}
	return any_lane(any);
}

void chain_render(struct chain *chain, struct frames *in, struct stereo *side, struct frames *out)
{
	uint32_t channels = chain->layout.channels;
	bool sound = make_safe(in->ch, out->ch, channels);

	if (!chain->awake && !sound) {
		for (size_t c = 0; c < channels; c++)
			zero_tick(out->ch[c]);
		return;
	}
	if (!chain->awake)
		wake(chain);

	if (side)
		make_safe(side->ch, side->ch, 2);
	slots_render(&chain->slots, &chain->tick, in, side, out);
	chain->quiet = !sound && bus_peak(&(struct bus){ out->ch, channels, NULL }) < QUIET_LEVEL;

	for (size_t c = 0; !ramp_rests_at(&chain->wet_gain, 1) && c < channels; c++)
		curve_scale(chain->wet_gain.curve, out->ch[c], out->ch[c]);
	for (size_t c = 0; !ramp_rests_at(&chain->wet, 1) && c < channels; c++) {
		ALIGNED float dry[TICK];

		curve_scale(chain->dry_gain.curve, in->ch[c], dry);
		curve_crossfade(chain->wet.curve, dry, out->ch[c]);
	}
}
