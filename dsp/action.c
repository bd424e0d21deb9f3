/* SPDX-License-Identifier: MIT */
#include "dsp/action.h"

/* What the counts since the last one seen add to the envelope. */
static double fired(const struct action *action, const float *value)
{
	uint16_t counts = (uint16_t)((uint16_t)value[VELOUR_ACTION_TRIGGER] - action->count);

	return action->counting ? counts * (double)fraction(value, VELOUR_ACTION_STEP) : 0;
}

bool action_is_up(const struct action *action, const float *value)
{
	return !is_on(value, VELOUR_ACTION_ENABLED) || is_on(value, VELOUR_ACTION_HOLD) ||
	       (action->peak > 0 && !action->was_reset) || fired(action, value) > 0;
}

float action_advance(struct action *action, const float *value, float rate)
{
	bool enabled = is_on(value, VELOUR_ACTION_ENABLED), hold = is_on(value, VELOUR_ACTION_HOLD);
	double added = enabled ? fired(action, value) : 0;
	bool first_tick = action->was_reset;

	action->count = (uint16_t)value[VELOUR_ACTION_TRIGGER];
	action->counting = true;
	action->was_reset = false;
	if (!enabled || (first_tick && added == 0))
		action->level = action->peak = 0;
	if (!enabled)
		return 1;

	double seconds = (double)tick_seconds(rate);

	if (added > 0 || (hold && action->peak < 1)) {
		action->peak = hold ? 1 : fmin(action->peak + added, 1);
		action->rise_per_tick = (action->peak - action->level) * seconds * 1000 /
		                        (double)value[VELOUR_ACTION_ATTACK];
	}

	if (hold && first_tick)
		action->level = 1;
	else if (action->level < action->peak)
		action->level = fmin(action->level + action->rise_per_tick, action->peak);
	else if (!hold && action->level > 0)
		action->level = action->peak =
			fmax(action->level - seconds / (double)value[VELOUR_ACTION_FADE], 0);
	return (float)action->level;
}
