/* SPDX-License-Identifier: MIT */
/* The changes that a command makes to the settings. Each is remembered, and sent to the devices. */
#pragma once

#include "ctl/daemon/output.h"

/* NAN leaves a key alone. */
int edit_values(struct outputs *outputs, struct target target, const float values[VELOUR_N_PARAMS],
                struct fault *fault);
int edit_load_preset(struct outputs *outputs, struct target target, const char *name,
                     struct fault *fault);
/*
 * Gives the device with this id a preset, or for NULL the ordinary settings. It keeps its loudness.
 * This changes only the state, since the device may be unplugged.
 */
int edit_binding(struct outputs *outputs, const char *device, const char *name,
                 struct fault *fault);
/* Forgets what was saved for these keys; for NULL, all that does not belong to the device. */
int edit_reset(struct outputs *outputs, struct target target, const bool keys[VELOUR_N_PARAMS],
               struct fault *fault);
/* Records the preset that the values now come from, which may be NULL. */
int edit_preset_name(struct outputs *outputs, struct target target, const char *name,
                     struct fault *fault);
