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

struct profile {
	char *preset; /* the last one loaded, or NULL */
	float values[VELOUR_N_PARAMS];
};

struct device_rule {
	char *id;    /* names a device and its route */
	char *bound; /* the preset that it was given */
	struct profile profile;
};

struct app_rule {
	char *name;
	bool excluded; /* false keeps the effects on an app that would go around them by default */
};

struct state {
	char *engine; /* NULL until one is chosen */
	char *output; /* the user's device while Velour is the default sink, or NULL */
	struct profile ordinary;
	float config[VELOUR_N_PARAMS]; /* the config's values when last seen */
	struct device_rule *devices;
	size_t n_devices;
	struct app_rule *apps;
	size_t n_apps;
	bool keep_file; /* the file could be neither read nor set aside, so saves are refused */
};

/*
 * Always leaves a state to use and to free. With no file it is empty, and the result is 0. After
 * an error it is empty too, and a damaged file has been renamed: `fault` says to what.
 */
int state_load(struct state *state, struct fault *fault);

/* Leaves out the keys that are never saved. After an error the old file is whole. */
int state_save(const struct state *state, struct fault *fault);

void state_init(struct state *state);
void state_free(struct state *state);

/* The text of its file, for the caller to free; NULL without memory. */
char *state_format(const struct state *state);

/* Reads a file's contents; -EBADMSG, and an empty state, if they are damaged. */
int state_parse(const char *text, size_t length, struct state *state, struct fault *fault);

/* Replaces one of the state's strings with a copy of `text`, which may be NULL. */
int state_set_text(char **field, const char *text);

/* Pointers to rules last until a rule is added or removed. */
struct device_rule *state_find_device(const struct state *state, const char *id);
/* The device's rule, made empty if there was none; NULL without memory. */
struct device_rule *state_add_device(struct state *state, const char *id);
void state_remove_device(struct state *state, struct device_rule *rule);

struct app_rule *state_find_app(const struct state *state, const char *name);
int state_set_app(struct state *state, const char *name, bool excluded);
void state_remove_app(struct state *state, struct app_rule *rule);

/*
 * Takes note of a config's values. A key that was edited since the last call loses its saved value
 * in every profile, so that the edit wins; one that was never seen loses nothing. Returns whether
 * the state changed.
 */
bool state_see_config(struct state *state, const float config[VELOUR_N_PARAMS]);
