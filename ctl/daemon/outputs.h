/* SPDX-License-Identifier: MIT */
/* The settings in force on each device, and keeping its Velour in step with them. */
#pragma once

#include "ctl/daemon/output.h"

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

/* Starts each device's rise to the plain sound. Returns whether one of them needs time for that. */
bool outputs_leave(struct outputs *outputs);
/* Gives them their settings again. */
void outputs_stay(struct outputs *outputs);

/*
 * NAN leaves a key alone. Nothing is remembered, and nothing is sent during an audition. Settings
 * that may need a slow rise are left to the next refresh, which knows all that goes with them.
 */
int outputs_send_values(const struct outputs *outputs, struct output *output,
                        const float values[VELOUR_N_PARAMS], struct fault *fault);
/* Works out each device's values again, and sends those that have changed. */
int outputs_refresh(struct outputs *outputs, struct fault *fault);
/* Plays `sound` in place of the device's own, or that again for NULL. */
int outputs_audition(struct outputs *outputs, struct output *output, const struct sound *sound,
                     struct fault *fault);
