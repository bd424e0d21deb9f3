/* SPDX-License-Identifier: MIT */
/* Impulse responses in files. None of this is for an audio thread. */
#pragma once

#include "base/fault.h"
#include "dsp/engine.h"

#define IR_MAX_FRAMES 524288

struct ir {
	float *samples; /* interleaved */
	size_t frames;
	uint32_t channels, rate;
};

/* Refuses what would give no sound. ir_free() is due whether this succeeds or not. */
int ir_read(struct ir *ir, const char *path, struct fault *fault);
void ir_free(struct ir *ir);

/*
 * Its gain in dB in each of `count` bands, evenly spaced in octaves and centred from `low_hz` to
 * `high_hz`, for music that is the same on both channels or for music that is not, whichever is
 * more. The channel with the higher gain counts.
 */
int ir_spectrum(const struct ir *ir, double low_hz, double high_hz, double *db, size_t count);

/* How much louder it makes pink noise, in dB. NAN without memory. */
double ir_pink_gain(const struct ir *ir);

/* Its highest gain in any twelfth of an octave that can be heard, in dB. NAN without memory. */
double ir_peak_gain(const struct ir *ir);

/* The sum of squares of its strongest path. */
double ir_energy(const struct ir *ir);

/*
 * A file as an engine's asset. The path "" gives the asset that stands for none. So does a file
 * that can't be used, and then `fault` says why; otherwise that is empty. NULL without memory.
 */
struct velour_asset *ir_asset_new(enum velour_asset_id id, const char *path, float gain_db,
                                  uint32_t rate, const struct velour_layout *layout,
                                  struct fault *fault);

/*
 * Gives a new engine the assets of all these files. One that can't be used is left out, and the
 * result is then -EBADMSG, with the first cause in `fault`. -ENOMEM without memory.
 */
int ir_load_all(struct velour *engine, uint32_t rate, const struct velour_layout *layout,
                const float values[VELOUR_N_PARAMS], const struct velour_files *files,
                struct fault *fault);
