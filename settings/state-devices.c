/* SPDX-License-Identifier: MIT */
/*
 * The devices' rules and corrections. A device that has none uses those of the same output in
 * another profile, and gets a copy of them with its first change.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "settings/kinship.h"
#include "settings/state.h"
#include "settings/value.h"

/* The id of a list's entry, or NULL if that has nothing to lend. */
typedef const char *lender_at(const struct state *state, size_t index);

/* The index of the nearest entry of another device, or `count` for none. */
static size_t find_lender(const struct state *state, size_t count, lender_at *at, const char *id)
{
	enum kinship best = KIN_OTHER_SOCKET;
	size_t found = count;
	bool has_other_socket = false;

	for (size_t i = 0; i < count; i++) {
		const char *other = at(state, i);
		enum kinship kinship =
			other && strcmp(other, id) != 0 ? kinship_of(id, other) : KIN_NONE;

		has_other_socket |= kinship == KIN_OTHER_SOCKET;
		if (kinship > best) {
			best = kinship;
			found = i;
		}
	}
	/* What a profile with no sockets has may well have been meant for that other one. */
	return best == KIN_LIKELY && has_other_socket ? count : found;
}

static bool copy_profile(struct profile *to, const struct profile *from)
{
	bool done = state_set_text(&to->preset, from->preset) == 0;

	memcpy(to->values, from->values, sizeof(to->values));
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		done &= state_set_text(&to->files[id], from->files[id]) == 0;
	return done;
}

static const char *rule_at(const struct state *state, size_t index)
{
	return state->devices[index].is_ordinary ? NULL : state->devices[index].id;
}

static struct device_rule *own_rule(const struct state *state, const char *id)
{
	for (size_t i = 0; i < state->n_devices; i++)
		if (strcmp(state->devices[i].id, id) == 0)
			return &state->devices[i];
	return NULL;
}

static struct device_rule *lent_rule(const struct state *state, const char *id)
{
	size_t index = find_lender(state, state->n_devices, rule_at, id);

	return index < state->n_devices ? &state->devices[index] : NULL;
}

struct device_rule *state_find_device(const struct state *state, const char *id)
{
	struct device_rule *rule = own_rule(state, id);

	if (!rule)
		return lent_rule(state, id);
	return rule->is_ordinary ? NULL : rule;
}

struct device_rule *state_put_device(struct state *state, const char *id)
{
	struct device_rule *rule = own_rule(state, id);

	if (rule)
		return rule;
	rule = reallocarray(state->devices, state->n_devices + 1, sizeof(*rule));
	if (!rule)
		return NULL;
	state->devices = rule;
	rule += state->n_devices;
	*rule = (struct device_rule){ .id = strdup(id) };
	if (!rule->id)
		return NULL;
	values_clear(rule->profile.values);
	state->n_devices++;
	return rule;
}

struct device_rule *state_add_device(struct state *state, const char *id)
{
	bool is_new = !own_rule(state, id);
	struct device_rule *rule = state_put_device(state, id);
	const struct device_rule *lent = rule && is_new ? lent_rule(state, id) : NULL;

	if (!rule || (lent && (state_set_text(&rule->bound, lent->bound) < 0 ||
	                       !copy_profile(&rule->profile, &lent->profile))))
		return NULL;
	rule->is_ordinary = false;
	return rule;
}

static void drop_rule(struct state *state, size_t index)
{
	struct device_rule *rule = &state->devices[index];

	free(rule->id);
	free(rule->bound);
	profile_clear(&rule->profile);
	memmove(rule, rule + 1, (--state->n_devices - index) * sizeof(*rule));
}

int state_remove_device(struct state *state, const char *id)
{
	struct device_rule *rule = state_put_device(state, id);

	if (!rule)
		return -ENOMEM;
	state_set_text(&rule->bound, NULL);
	profile_clear(&rule->profile);
	rule->is_ordinary = true;
	for (size_t i = state->n_devices; i-- > 0;)
		if (state->devices[i].is_ordinary &&
		    find_lender(state, state->n_devices, rule_at, state->devices[i].id) ==
		            state->n_devices)
			drop_rule(state, i);
	return 0;
}

bool correction_is_empty(const struct correction *correction)
{
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (!isnan(correction->profile.values[id]) &&
		    !velour_param_is_unused(id, correction->profile.values[id]))
			return false;
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (correction->profile.files[id] && correction->profile.files[id][0])
			return false;
	return true;
}

static const char *correction_at(const struct state *state, size_t index)
{
	const struct correction *correction = &state->corrections[index];

	return correction_is_empty(correction) ? NULL : correction->id;
}

static struct correction *own_correction(const struct state *state, const char *id)
{
	for (size_t i = 0; i < state->n_corrections; i++)
		if (strcmp(state->corrections[i].id, id) == 0)
			return &state->corrections[i];
	return NULL;
}

static struct correction *lent_correction(const struct state *state, const char *id)
{
	size_t index = find_lender(state, state->n_corrections, correction_at, id);

	return index < state->n_corrections ? &state->corrections[index] : NULL;
}

struct correction *state_find_correction(const struct state *state, const char *id)
{
	struct correction *correction = own_correction(state, id);

	return correction ? correction : lent_correction(state, id);
}

bool state_needs_correction(const struct state *state, const struct correction *correction)
{
	return !correction_is_empty(correction) ||
	       find_lender(state, state->n_corrections, correction_at, correction->id) <
	               state->n_corrections;
}

struct correction *state_put_correction(struct state *state, const char *id)
{
	struct correction *correction = own_correction(state, id);

	if (correction)
		return correction;
	correction =
		reallocarray(state->corrections, state->n_corrections + 1, sizeof(*correction));
	if (!correction)
		return NULL;
	state->corrections = correction;
	correction += state->n_corrections;
	*correction = (struct correction){ .id = strdup(id) };
	if (!correction->id)
		return NULL;
	values_clear(correction->profile.values);
	state->n_corrections++;
	return correction;
}

static void drop_correction(struct state *state, size_t index)
{
	struct correction *correction = &state->corrections[index];

	free(correction->id);
	free(correction->eq_source);
	free(correction->ir_source);
	profile_clear(&correction->profile);
	memmove(correction, correction + 1, (--state->n_corrections - index) * sizeof(*correction));
}

struct correction *state_add_correction(struct state *state, const char *id)
{
	/* One that the file leaves out must not keep away what is about to be set. */
	for (size_t i = state->n_corrections; i-- > 0;)
		if (!state_needs_correction(state, &state->corrections[i]))
			drop_correction(state, i);

	bool is_new = !own_correction(state, id);
	struct correction *correction = state_put_correction(state, id);
	const struct correction *lent = correction && is_new ? lent_correction(state, id) : NULL;

	if (lent && (state_set_text(&correction->eq_source, lent->eq_source) < 0 ||
	             state_set_text(&correction->ir_source, lent->ir_source) < 0 ||
	             !copy_profile(&correction->profile, &lent->profile)))
		return NULL;
	return correction;
}

void state_free_devices(struct state *state)
{
	while (state->n_devices > 0)
		drop_rule(state, state->n_devices - 1);
	while (state->n_corrections > 0)
		drop_correction(state, state->n_corrections - 1);
	free(state->devices);
	free(state->corrections);
	state->devices = NULL;
	state->corrections = NULL;
}
