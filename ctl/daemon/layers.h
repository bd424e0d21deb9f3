/* SPDX-License-Identifier: MIT */
/*
 * Where a device's settings come from. From weakest to strongest: the table, the user's config, the
 * ordinary saved values, the device's preset, and its own changes. Its correction and its
 * loudness lie on top, where no preset reaches them.
 */
#pragma once

#include "ctl/daemon/output.h"

/* Reads the device's preset, and the one that was last loaded for it. */
void layers_read_presets(const struct outputs *outputs, struct output *output);
/* The keys of the moment keep what they have. */
void layers_compose(const struct outputs *outputs, const struct output *output,
                    struct sound *sound);
/* The same without layers_drop_makeup(). */
void layers_compose_saved(const struct outputs *outputs, const struct output *output,
                          struct sound *sound);
/*
 * On an engine with no convolver, takes away the gain that made up for these responses. The native
 * engine does that itself for a file that it cannot read.
 */
void layers_drop_makeup(const struct outputs *outputs, const struct output *output,
                        const struct velour_files *files, float values[VELOUR_N_PARAMS]);

/* Each saves a change in the layer where it belongs. NAN and NULL take a saved one away. */
void layers_set_value(struct outputs *outputs, struct target target, enum velour_param id,
                      float value);
void layers_set_file(struct outputs *outputs, struct target target, enum velour_asset_id id,
                     const char *path);
void layers_set_preset_name(struct outputs *outputs, struct target target, const char *name);

/* Takes a key back to the config's value, or the default. */
void layers_reset_value(struct outputs *outputs, struct target target, enum velour_param id);
/* Saves this value of `loudness` for the device, unless its layers give it that already. */
void layers_keep_loudness(struct outputs *outputs, struct target target, enum velour_param id,
                          float value);
