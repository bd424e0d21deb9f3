/* SPDX-License-Identifier: MIT */
/*
 * The values in force, and where they come from. From weakest to strongest: the table, the config,
 * the ordinary saved values, a device's preset, and the changes made while that device was in use.
 */
#pragma once

#include "ctl/daemon/host.h"
#include "ctl/daemon/store.h"
#include "settings/preset.h"

struct tuning {
	struct store *store;
	struct state *state;
	float values[VELOUR_N_PARAMS];
	/* What those values were given to. */
	char instance[NAME_BYTES], device[NAME_BYTES];
	char preset_name[NAME_BYTES]; /* empty for none */
	struct preset preset;
	struct fault problem; /* why the device's preset is not in use, or empty */
};

void tuning_init(struct tuning *tuning, struct store *store);

/* Gives a new Velour or device its settings, and takes in changes that others made. */
void tuning_follow(struct tuning *tuning, struct host *host, const struct view *view);

/* These change nothing if they fail. NAN leaves a key alone. */
int tuning_set(struct tuning *tuning, struct host *host, const float values[VELOUR_N_PARAMS],
               struct fault *fault);
int tuning_load_preset(struct tuning *tuning, struct host *host, const char *name,
                       struct fault *fault);
int tuning_save_preset(struct tuning *tuning, const char *name, struct fault *fault);
int tuning_delete_preset(struct tuning *tuning, const char *name, struct fault *fault);
/* Forgets what was saved for these keys, or for all if `keys` is NULL. */
int tuning_reset(struct tuning *tuning, struct host *host, const bool keys[VELOUR_N_PARAMS],
                 struct fault *fault);
/* Works the values out anew after a change of rules. `host` is NULL if there is no Velour. */
int tuning_refresh(struct tuning *tuning, struct host *host, struct fault *fault);
