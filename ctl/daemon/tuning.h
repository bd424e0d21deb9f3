/* SPDX-License-Identifier: MIT */
/*
 * The values in force, and where they come from. From weakest to strongest: the table, the config,
 * the ordinary saved values, a device's preset, and the changes made while that device was in use.
 */
#pragma once

#include "ctl/daemon/host.h"
#include "ctl/daemon/timer.h"
#include "settings/preset.h"

struct tuning {
	struct state state;
	float values[VELOUR_N_PARAMS];
	/* What those values were given to. */
	char instance[NAME_BYTES], device[NAME_BYTES];
	char preset_name[NAME_BYTES]; /* empty for none */
	struct preset preset;
	struct timer save_timer;
	struct fault preset_problem, file_problem; /* empty for none */
	void (*changed)(void *data);
	void *data;
};

int tuning_init(struct tuning *tuning, sd_event *loop, void (*changed)(void *data), void *data);
/* Saves what is not yet saved. */
void tuning_free(struct tuning *tuning);

/* Gives a new Velour or device its settings, and takes in changes that others made. */
void tuning_follow(struct tuning *tuning, struct host *host, const struct view *view);

/* These change nothing if they fail. NAN leaves a key alone. */
int tuning_set(struct tuning *tuning, struct host *host, const float values[VELOUR_N_PARAMS],
               struct fault *fault);
int tuning_load_preset(struct tuning *tuning, struct host *host, const char *name,
                       struct fault *fault);
int tuning_save_preset(struct tuning *tuning, const char *name, struct fault *fault);
/* Forgets what was saved for these keys, or for all if `keys` is NULL. */
int tuning_reset(struct tuning *tuning, struct host *host, const bool keys[VELOUR_N_PARAMS],
                 struct fault *fault);
/* Works the values out anew after a change of rules. `host` is NULL if there is no Velour. */
int tuning_refresh(struct tuning *tuning, struct host *host, struct fault *fault);

/* Looks for the present preset's file again. */
void tuning_find_preset(struct tuning *tuning);

/* The file is written once changes pause, so that a held key costs one write. */
void tuning_save_soon(struct tuning *tuning);
int tuning_save_now(struct tuning *tuning, struct fault *fault);
