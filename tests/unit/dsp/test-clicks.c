/* SPDX-License-Identifier: MIT */
/*
 * Under a 100 Hz sine at -12 dBFS, no change may put more than -80 dBFS above 2 kHz. A step in
 * which the limiter works has a bound of its own, since the limiter's attack is as short as its
 * look-ahead.
 */
#include <stdio.h>
#include <string.h>

#include "tests/unit/dsp/rig.h"

#define LOUDEST_CLICK_DB (-80)
#define LOUDEST_LIMITED_CLICK_DB (-65)
#define ALMOST_THE_CEILING 0.98
/* Both are whole cycles. The wait lets the echoes of the sine's own start die. */
#define SETTLING_SECONDS 0.5
#define STEP_SECONDS 0.3

/* The sine is what the suppressor cuts, deeply, so that each of its controls moves the sound. */
#define DEEP_CUT                                                                                   \
	"suppress.enabled=1 suppress.depth=12 suppress.lowcut.frequency=45 "                       \
	"suppress.band1.enabled=1 suppress.band1.gain=-6 "

struct listener {
	struct rig *rig;
	struct audio step, heard;
	double worst_db, worst_limited_db;
	unsigned n_judged, n_limited;
};

static struct listener listen_to(uint32_t rate, const char *settings)
{
	struct rig *rig = rig_new(rate, "%s", settings);
	struct audio start =
		matrixed(sine(rate, SETTLING_SECONDS, 100, from_db(-12)), 1, 0, 0, 0.5);

	for (size_t i = 0; i < rate / 10; i++)
		for (size_t c = 0; c < 2; c++)
			start.ch[c][i] *= (float)pow(sin(5 * M_PI * (double)i / rate), 2);

	struct audio heard = rig_play(rig, start);

	return (struct listener){ rig,
		                  after(start, SETTLING_SECONDS - STEP_SECONDS),
		                  after(heard, SETTLING_SECONDS - 0.02),
		                  -200,
		                  -200,
		                  0,
		                  0 };
}

/* Plays on with the rig's new values. */
static void judge(struct listener *self, double seconds, const char *what)
{
	struct audio both = mixed(silence(self->step.rate, 0.02 + seconds), 1, self->heard);

	rig_play_into(self->rig, between(self->step, 0, seconds), NULL, after(both, 0.02));
	self->heard = after(both, seconds);

	struct audio clicks = after(high_passed(both, 2000, 8), 0.02);
	double click_db = to_db(peak(clicks));
	bool limited =
		peak(both) > ALMOST_THE_CEILING * from_db(self->rig->value[VELOUR_LIMITER_CEILING]);
	double *worst_db = limited ? &self->worst_limited_db : &self->worst_db;

	/* With no look-ahead, limiting is a step in the gain by design. */
	if (limited && self->rig->value[VELOUR_LIMITER_LOOKAHEAD] == 0)
		return;
	if (click_db > (limited ? LOUDEST_LIMITED_CLICK_DB : LOUDEST_CLICK_DB))
		print_message("%s: %.1f dBFS after %zu frames\n", what, click_db,
		              loudest_frame(clicks));
	*worst_db = fmax(*worst_db, click_db);
	self->n_judged += !limited;
	self->n_limited += limited;
}

static void assert_no_clicks(const struct listener *listener)
{
	assert_at_most(listener->worst_db, LOUDEST_CLICK_DB);
	assert_at_most(listener->worst_limited_db, LOUDEST_LIMITED_CLICK_DB);
}

/* Every row of the table whose key starts with `prefix`, to both ends of its range and back. */
static void jump_each_control(uint32_t rate, const char *settings, const char *prefix)
{
	struct listener listener = listen_to(rate, settings);
	unsigned n_rows = 0;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *info = &velour_params[id];
		const float stops[] = { info->min, info->max, info->min, listener.rig->value[id] };

		if (strncmp(info->key, prefix, strlen(prefix)) != 0 || row_repeats(id))
			continue;
		n_rows++;
		for (size_t i = 0; i < COUNT(stops); i++) {
			if (stops[i] == listener.rig->value[id])
				continue;
			rig_set_value(listener.rig, id, stops[i]);
			judge(&listener, STEP_SECONDS, info->key);
		}
	}
	assert_at_least(listener.n_judged, fmax(1.5 * n_rows, 1));
	assert_no_clicks(&listener);
}

TEST(no_control_clicks_from_bypass)
{
	jump_each_control(RATE, "", "");
}

TEST(no_control_clicks_with_all_effects_on)
{
	jump_each_control(RATE, ALL_EFFECTS, "");
}

TEST(no_control_clicks_with_its_own_effect_on)
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		const char *key = velour_params[id].key;
		char settings[64], prefix[64];

		if (velour_param_switch(id) != (int)id)
			continue;
		snprintf(settings, sizeof(settings), "%s=1", key);
		snprintf(prefix, sizeof(prefix), "%.*s.", (int)strcspn(key, "."), key);
		jump_each_control(RATE, settings, prefix);
	}
}

TEST(no_control_clicks_with_effects_at_their_most)
{
	jump_each_control(RATE, "bass.enabled=1 bass.gain=20", "");
	jump_each_control(RATE,
	                  "room.enabled=1 room.mix=100 room.size=100 chorus.enabled=1 "
	                  "chorus.amount=100 chorus.rate=2.4",
	                  "");
}

TEST(no_action_clicks)
{
	jump_each_control(RATE,
	                  ALL_EFFECTS "suppress.enabled=0 bass.gain=20 action.enabled=1 "
	                              "action.attack=10 action.fade=0.3",
	                  "action.");
}

TEST(no_suppressor_control_clicks)
{
	jump_each_control(RATE, DEEP_CUT, "suppress.");
	jump_each_control(RATE,
	                  DEEP_CUT "suppress.link=0 suppress.balance=50 suppress.resolution=3 "
	                           "suppress.attack=0 suppress.release=0",
	                  "suppress.");
}

TEST(gain_and_ceiling_drive_the_limiter_without_a_click)
{
	static const char *const steps[] = { "input.gain=12",      "limiter.ceiling=-4",
		                             "limiter.ceiling=0",  "limiter.ceiling=-4",
		                             "limiter.ceiling=-1", "input.gain=0" };

	for (int always = 0; always < 2; always++) {
		struct listener listener = listen_to(RATE, always ? "limiter.always=1" : "");

		for (size_t i = 0; i < COUNT(steps); i++) {
			rig_set(listener.rig, "%s", steps[i]);
			judge(&listener, STEP_SECONDS, steps[i]);
		}
		assert_at_least(listener.n_limited, 4);
		assert_at_most(fmax(listener.worst_db, listener.worst_limited_db),
		               LOUDEST_CLICK_DB);
	}
}

TEST(no_change_of_preset_clicks)
{
	struct listener listener = listen_to(RATE, "");
	uint64_t seed = 5;

	for (int preset = 0; preset < 60; preset++) {
		char name[32];

		for (int id = VELOUR_INPUT_GAIN; id < VELOUR_N_PARAMS; id++) {
			const struct velour_param_info *info = &velour_params[id];

			/* They would bury the sine or blow it up. test-eq.c has their changes. */
			if (row_is_of_equaliser(id))
				continue;

			double along = random_unit(&seed);
			double high = id == VELOUR_INPUT_GAIN || id == VELOUR_SUPPRESS_TRIM
			                      ? 0
			                      : info->max;

			rig_set_value(listener.rig, id,
			              info->kind == VELOUR_KIND_TOGGLE
			                      ? roundf((float)along)
			                      : (float)(info->min + (high - info->min) * along));
		}
		snprintf(name, sizeof(name), "preset %d", preset);
		judge(&listener, STEP_SECONDS, name);
	}
	assert_at_least(listener.n_judged, 50);
	assert_no_clicks(&listener);
}

TEST(toggles_in_the_middle_of_their_ramps_do_not_click)
{
	static const int toggles[] = { VELOUR_ENABLED,          VELOUR_BASS_ENABLED,
		                       VELOUR_ROOM_ENABLED,     VELOUR_CHORUS_ENABLED,
		                       VELOUR_SUPPRESS_ENABLED, VELOUR_LIMITER_LOOKAHEAD };
	struct listener listener = listen_to(RATE, ALL_EFFECTS);
	uint64_t seed = 9;

	for (int i = 0; i < 300; i++) {
		int id = toggles[(size_t)(random_unit(&seed) * 1e6) % COUNT(toggles)];

		rig_set_value(listener.rig, id, 1 - listener.rig->value[id]);
		judge(&listener, 0.01 * ceil(random_unit(&seed) * 10), velour_params[id].key);
	}
	assert_int_equal(listener.n_judged, 300);
	assert_at_most(listener.worst_db, LOUDEST_CLICK_DB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AT_USUAL_RATES(no_control_clicks_from_bypass),
		AT_USUAL_RATES(no_control_clicks_with_all_effects_on),
		AT(no_control_clicks_with_all_effects_on, 16000),
		AT_USUAL_RATES(no_control_clicks_with_effects_at_their_most),
		AT(no_control_clicks_with_its_own_effect_on, 48000),
		AT_USUAL_RATES(no_action_clicks),
		AT_USUAL_RATES(gain_and_ceiling_drive_the_limiter_without_a_click),
		AT_USUAL_RATES(no_suppressor_control_clicks),
		AT_USUAL_RATES(no_change_of_preset_clicks),
		AT_USUAL_RATES(toggles_in_the_middle_of_their_ramps_do_not_click),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
