/* SPDX-License-Identifier: MIT */
/* The settings in force on each device, and keeping its Velour in step with them. */
#pragma once

#include "ctl/daemon/host.h"
#include "settings/preset.h"

struct output {
	struct output *next;
	struct device_view view; /* whose sound is what the instance is known to have */
	struct sound sound;
	struct sound foreign_config; /* what a foreign Velour had when it appeared */
	struct sound audition;       /* plays in place of `sound`, and is never saved */
	bool is_auditioning, has_bound;
	struct preset bound;          /* the preset that the device was given */
	char preset_name[NAME_BYTES]; /* the one last loaded, or empty */
	struct preset preset;
	struct fault problem; /* why the device's preset is not in use, or empty */
};

struct outputs {
	const struct context *context;
	struct host *host; /* NULL without a server */
	struct output *first;
	struct output none; /* stands for the default device while there is none */
	const char *engine; /* whose config lies under the saved values, or NULL */
	struct velour_files config_files;
};

/* Which device a change is for. A device that the user names keeps the change to itself. */
struct target {
	struct output *output;
	bool named;
};

#define outputs_for_each(output, outputs)                                                          \
	for (struct output * (output) = (outputs)->first; (output); (output) = (output)->next)

void outputs_init(struct outputs *outputs, const struct context *context);
void outputs_free(struct outputs *outputs);

/* Whether it no longer sounds as the preset that was last loaded for it. */
bool output_is_modified(const struct output *output);

struct output *outputs_find(const struct outputs *outputs, const char *node);
struct output *outputs_default(struct outputs *outputs);

/* Gives a new Velour or device its settings, and takes in changes that others made. */
void outputs_follow(struct outputs *outputs, const struct view *view);
/* Works the values out for another config. They are for its instances, not for those that play. */
void outputs_use_config(struct outputs *outputs, const struct config *config);
/* Gives the keys that are never saved the values of a new config, or their defaults for NAN. */
void outputs_restart(struct outputs *outputs, const float config[VELOUR_N_PARAMS]);
/* Reads the devices' presets again, and brings every instance up to date. */
int outputs_reload(struct outputs *outputs, struct fault *fault);
/* Whether the sound would be louder without Velour on some device. */
bool outputs_attenuate(const struct outputs *outputs);

/* NAN leaves a key alone. */
int outputs_set(struct outputs *outputs, struct target target, const float values[VELOUR_N_PARAMS],
                struct fault *fault);
int outputs_load_preset(struct outputs *outputs, struct target target, const char *name,
                        struct fault *fault);
/* Forgets what was saved for these keys; for NULL, all but the device's correction. */
int outputs_reset(struct outputs *outputs, struct target target, const bool keys[VELOUR_N_PARAMS],
                  struct fault *fault);
/* Records the preset that the values now come from, which may be NULL. */
int outputs_name_preset(struct outputs *outputs, struct target target, const char *name,
                        struct fault *fault);
/* Plays `sound` in place of the device's own, or that again for NULL. */
int outputs_audition(struct outputs *outputs, struct output *output, const struct sound *sound,
                     struct fault *fault);
