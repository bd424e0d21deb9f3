/* SPDX-License-Identifier: MIT */
/*
 * A user turns the volume up to make up for a device's own settings. These functions work out what
 * keeps the level when those settings are bypassed or taken away.
 */
#pragma once

#include "ctl/daemon/output.h"

/* A smaller step is not worth a slow rise, or a word. */
#define LEAST_RISE_DB 1

/* For bypass.gain: what the device's own part of `sound` takes off the midrange. */
float jumps_bypass_db(const struct outputs *outputs, const struct output *output,
                      const struct sound *sound);

/* How much louder the device would be without its Velour. */
float jumps_without_velour_db(const struct output *output);

/* Whether a change to these values, which are NAN elsewhere, may need a slow rise. */
bool jumps_may_rise(const struct output *output, const float changes[VELOUR_N_PARAMS]);

/*
 * If a write to the device's Velour would take its own attenuation away, adds a slow rise to it,
 * and notes that in `output->rise`. `files` is NULL if they stay as they are.
 */
void jumps_soften(struct output *output, float changes[VELOUR_N_PARAMS],
                  const struct velour_files *files);

/* The write that slowly takes the device to its level without Velour. False if none is needed. */
bool jumps_leave(struct output *output, float changes[VELOUR_N_PARAMS]);
