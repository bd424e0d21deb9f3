/* SPDX-License-Identifier: MIT */
/*
 * What velourd remembers, in $XDG_STATE_HOME/velour/state.json.
 *
 * Strings belong to the state and may be any text. In a set of values, NAN means "not saved".
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/fault.h"
#include "dsp/params.h"
#include "settings/apps.h"

struct profile {
	char *preset; /* the last one loaded, or NULL */
	float values[VELOUR_N_PARAMS];
	char *files[VELOUR_ASSET_SLOTS]; /* NULL is not saved, and "" is no file */
};

/* The settings of the device's scope. Nothing but a change to them touches them. */
struct correction {
	char *id;
	char *eq_source, *ir_source; /* the names of the files that they came from, or NULL */
	struct profile profile;
};

struct device_rule {
	char *id;         /* names a device and its route */
	char *bound;      /* the preset that it was given, or NULL */
	bool is_ordinary; /* it holds nothing, and only keeps another profile's rule away */
	struct profile profile;
};

/* What the user's config for an engine set when it was last taken. NAN stands for the default. */
struct config_values {
	bool seen;
	float values[VELOUR_N_PARAMS];
};

enum {
	N_ENGINES = 2
};

/* "filter-chain" and "native" */
extern const char *const state_engines[N_ENGINES];

struct state {
	char *engine; /* NULL until one is chosen */
	char *output; /* the user's device while Velour is PulseAudio's default sink, or NULL */
	struct profile ordinary;
	struct config_values configs[N_ENGINES];
	struct device_rule *devices;
	size_t n_devices;
	struct correction *corrections;
	size_t n_corrections;
	struct app_rules apps;
	bool keep_file; /* the file could be neither read nor set aside, so saves are refused */
};

/*
 * Always leaves a state to use and to free. With no file it is empty, and the result is 0. After
 * an error it is empty too, and a damaged file has been renamed: `fault` says to what. If only some
 * values were damaged, the result is 1, `fault` names one, and the state has all the others.
 */
int state_load(struct state *state, struct fault *fault);

/* Leaves out the keys that are never saved. After an error the old file is whole. */
int state_save(const struct state *state, struct fault *fault);

void state_init(struct state *state);
void state_free(struct state *state);

/* The text of its file, for the caller to free; NULL without memory. */
char *state_format(const struct state *state);

/* The same with only what shapes the sound: profiles, bindings and corrections. */
char *state_format_sound(const struct state *state);
/* Exchanges just those, and leaves the master switch as it is. */
void state_swap_sound(struct state *state, struct state *other);

/* Reads a file's contents. The result is as for state_load(), with -EBADMSG for damage. */
int state_parse(const char *text, size_t length, struct state *state, struct fault *fault);

/* Replaces one of the state's strings with a copy of `text`, which may be NULL. */
int state_set_text(char **field, const char *text);

/*
 * The rule in force on a device: its own, or else that of the same output in another profile, as
 * its `id` tells. NULL for none. Pointers to rules last until a rule is added or removed.
 */
struct device_rule *state_find_device(const struct state *state, const char *id);
/* The device's own rule, to be changed. It starts as the one in force. NULL without memory. */
struct device_rule *state_add_device(struct state *state, const char *id);
/* Gives it the ordinary settings, whatever its other profiles have. */
int state_remove_device(struct state *state, const char *id);

/* The same for corrections. */
struct correction *state_find_correction(const struct state *state, const char *id);
struct correction *state_add_correction(struct state *state, const char *id);
bool correction_is_empty(const struct correction *correction);
/* An empty one is worth saving only if it keeps another profile's away. */
bool state_needs_correction(const struct state *state, const struct correction *correction);

/* For reading a file: the device's own, which start empty. */
struct device_rule *state_put_device(struct state *state, const char *id);
struct correction *state_put_correction(struct state *state, const char *id);
/* Frees all rules and corrections. */
void state_free_devices(struct state *state);

/* Makes it save nothing. */
void profile_clear(struct profile *profile);

/* No profile is said to come from this preset any more. Their values stay. */
void state_forget_preset(struct state *state, const char *name);

/* The engine that the user has picked, or whose config they have, or else the default one. */
const char *state_engine(const struct state *state);

struct config_values *state_config(struct state *state, const char *engine);

/*
 * Takes note of the user's config for an engine: its values, or NULL if they have none. A key that
 * they have edited since the last call loses its saved value in every profile, so that the edit
 * wins. With `is_switch`, a file that has never been seen is no edit. Returns whether the state
 * changed.
 */
bool state_see_config(struct state *state, const char *engine, const float *values, bool is_switch);
