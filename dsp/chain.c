/* SPDX-License-Identifier: MIT */
/*
 *   in -+-> input gain -> suppressor -> bass -> room -> chorus -> limiter -> crossfade -> out
 *       +-----------------------------------------------------------------------^
 *
 * The suppressor is first, so that it neither fights the bass boost nor lets a resonance into the
 * reverb.
 */
#include "dsp/chain.h"

#define RAMP_SECONDS 0.008f

/* How the latency is shared out. The limiter gets what the other two leave. */
#define BASS_SHARE_OF_LOOKAHEAD 0.45f

#define LOUDEST_INPUT 8.f
/* The tails have died when the output stays under this for longer than any gap between echoes. */
#define QUIET_LEVEL 1e-8f
#define QUIET_SECONDS 0.2f

void chain_init(struct chain *chain, uint32_t rate, uint32_t n_channels, struct pool *pool)
{
	uint32_t latency = chain_latency_at(rate);
	uint32_t reach = latency / 2 < TRUE_PEAK_REACH ? latency / 2 : TRUE_PEAK_REACH;
	uint32_t bass_span = (uint32_t)(BASS_SHARE_OF_LOOKAHEAD * (float)(latency - reach));
	float hz = (float)rate;

	chain->n_channels = n_channels;
	chain->latency = latency;
	chain->pace = pace_of(RAMP_SECONDS, hz);
	chain->ticks_to_fill = latency / TICK + 2;
	chain->ticks_to_sleep = ticks_in(QUIET_SECONDS, hz);
	chain->controls.rate = hz;

	suppressor_init(&chain->suppressor, hz, pool);
	bass_init(&chain->bass, hz, bass_span, pool);
	room_init(&chain->room, hz, pool);
	chorus_init(&chain->chorus, hz, pool);
	limiter_init(&chain->limiter, hz, reach, latency - reach - bass_span, pool);
	for (size_t c = 2; c < n_channels; c++)
		delay_init(&chain->others[c - 2], latency, pool);
}

static void fall_asleep(struct chain *chain)
{
	suppressor_stop(&chain->suppressor);
	bass_stop(&chain->bass);
	room_stop(&chain->room);
	chorus_stop(&chain->chorus);
	limiter_stop(&chain->limiter);
	for (size_t c = 2; c < chain->n_channels; c++)
		delay_clear(&chain->others[c - 2]);
	chain->awake = false;
	chain->slept_ticks = 0;
}

/* A pause keeps what the stages have learnt about the music; this doesn't. */
static void forget(struct chain *chain)
{
	fall_asleep(chain);
	suppressor_forget(&chain->suppressor);
	bass_forget(&chain->bass);
}

void chain_reset(struct chain *chain)
{
	forget(chain);
	action_reset(&chain->action);
	chain->controls.frame = 0;
	chain->first_tick = true;
	chain->least_limiter_gain = chain->least_bass_share = 1;
}

bool chain_is_wanted(const float *value, bool action_is_up)
{
	bool scaled_effect = amount_of(value, VELOUR_BASS_ENABLED, VELOUR_BASS_GAIN) > 0 ||
	                     amount_of(value, VELOUR_ROOM_ENABLED, VELOUR_ROOM_MIX) > 0 ||
	                     amount_of(value, VELOUR_CHORUS_ENABLED, VELOUR_CHORUS_AMOUNT) > 0;

	return is_on(value, VELOUR_ENABLED) &&
	       (value[VELOUR_INPUT_GAIN] != 0 || suppressor_is_wanted(value) ||
	        (scaled_effect && action_is_up));
}

static void take_controls(struct chain *chain, const float *value)
{
	struct controls *controls = &chain->controls;

	if (value) {
		memcpy(controls->value, value, sizeof(controls->value));
		chain->input_gain_target = db_to_gain(value[VELOUR_INPUT_GAIN]);
		chain->ceiling_target = db_to_gain(value[VELOUR_LIMITER_CEILING]);
	}

	float action = action_advance(&chain->action, controls->value, controls->rate);

	controls->changed = value || action != controls->action;
	controls->action = action;
	if (controls->changed)
		chain->wanted = chain_is_wanted(controls->value, action > 0);
}

static void advance_stages(struct chain *chain, struct pace pace)
{
	chain->controls.pace = pace;
	suppressor_advance(&chain->suppressor, &chain->controls);
	bass_advance(&chain->bass, &chain->controls);
	room_advance(&chain->room, &chain->controls);
	chorus_advance(&chain->chorus, &chain->controls);
	limiter_advance(&chain->limiter);

	chain->least_bass_share = smaller(chain->least_bass_share, bass_share(&chain->bass));
	chain->least_limiter_gain =
		smaller(chain->least_limiter_gain, 1 - lookahead_reduction(&chain->limiter.gain));
}

static void advance_ramps(struct chain *chain, bool was_bypassed)
{
	struct controls *controls = &chain->controls;
	struct pace pace = chain->first_tick || was_bypassed ? PACE_JUMP : chain->pace;

	ramp_advance(&chain->input_gain, chain->input_gain_target, pace);
	ramp_advance(&controls->ceiling, chain->ceiling_target, pace);
	ramp_advance(&controls->lookahead, controls->value[VELOUR_LIMITER_LOOKAHEAD], pace);

	/* Out of bypass, the crossfade waits until the start of the sound has left the delay. */
	if (chain->first_tick)
		chain->filling_ticks = 0;
	else if (was_bypassed)
		chain->filling_ticks = chain->ticks_to_fill;
	if (chain->filling_ticks > 0)
		chain->filling_ticks--;
	else
		ramp_advance(&chain->wet, chain->wanted ? 1 : 0, pace);
}

void chain_advance(struct chain *chain, const float *value)
{
	bool was_bypassed = !chain->first_tick && chain_is_bypassed(chain);

	take_controls(chain, value);
	if (was_bypassed && !chain->wanted)
		return;

	advance_ramps(chain, was_bypassed);
	chain->first_tick = false;
	chain->controls.frame += TICK;

	if (chain_is_bypassed(chain)) {
		forget(chain);
	} else if (!chain->awake) {
		chain->slept_ticks += chain->slept_ticks < UINT32_MAX;
	} else {
		chain->quiet_ticks = chain->quiet ? chain->quiet_ticks + 1 : 0;
		if (chain->quiet_ticks < chain->ticks_to_sleep)
			advance_stages(chain, chain->pace);
		else
			fall_asleep(chain);
	}
}

/* The stages' part of advancing, made up for when a tick turns out to hold sound. */
static void wake(struct chain *chain)
{
	bass_rest(&chain->bass, (float)chain->slept_ticks * tick_seconds(chain->controls.rate));
	chain->awake = chain->controls.changed = true;
	chain->quiet_ticks = 0;
	/* While the bypass still plays, the sound was there before, and the stages must fade in. */
	advance_stages(chain, ramp_rests_at(&chain->wet, 1) ? PACE_JUMP : chain->pace);
}

/* Zeroes what isn't finite, clamps the rest, and returns whether anything is left. */
static bool make_safe(float *tick)
{
	ivec any = { 0 };

	for_each_vec(i) {
		vec x = load(tick + i);

		x = vclamp(pick(vabs(x) < INFINITY, x, splat(0)), -LOUDEST_INPUT, LOUDEST_INPUT);
		store(tick + i, x);
		any |= x != 0;
	}
	return largest_lane(to_float(-any)) > 0;
}

static void render_stages(struct chain *chain, const union frames *in, const struct stereo *side,
                          union frames *out)
{
	const struct controls *controls = &chain->controls;

	for (size_t c = 0; c < 2; c++)
		curve_scale(chain->input_gain.curve, in->ch[c], out->ch[c]);
	suppressor_render(&chain->suppressor, controls, side, &out->front);
	bass_render(&chain->bass, controls, &out->front);
	room_render(&chain->room, controls, &out->front);
	chorus_render(&chain->chorus, controls, &out->front);
	limiter_render(&chain->limiter, controls, &out->front);

	for (size_t c = 2; c < chain->n_channels; c++) {
		delay_write(&chain->others[c - 2], controls->frame, in->ch[c]);
		memcpy(out->ch[c],
		       delay_tap(&chain->others[c - 2], controls->frame, chain->latency),
		       sizeof(out->ch[c]));
		if (!ramp_rests_at(&controls->lookahead, 1))
			curve_crossfade(controls->lookahead.curve, in->ch[c], out->ch[c]);
	}
}

void chain_render(struct chain *chain, union frames *in, struct stereo *side, union frames *out)
{
	bool sound = false;

	for (size_t c = 0; c < chain->n_channels; c++)
		sound |= make_safe(in->ch[c]);
	if (!chain->awake && !sound) {
		for (size_t c = 0; c < chain->n_channels; c++)
			for_each_vec(i)
				store(out->ch[c] + i, splat(0));
		return;
	}
	if (!chain->awake)
		wake(chain);

	for (size_t c = 0; side && c < 2; c++)
		make_safe(side->ch[c]);
	render_stages(chain, in, side, out);
	chain->quiet = !sound && stereo_peak(&out->front) < QUIET_LEVEL;

	for (size_t c = 0; c < chain->n_channels; c++) {
		if (!ramp_rests_at(&chain->wet, 1))
			curve_crossfade(chain->wet.curve, in->ch[c], out->ch[c]);
		/* A zero's sign can depend on later samples of the tick; adding 0 makes it +0. */
		for_each_vec(i)
			store(out->ch[c] + i, load(out->ch[c] + i) + 0.f);
	}
}
