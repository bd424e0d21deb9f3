/* SPDX-License-Identifier: MIT */
/*
 * Puts the settings of one device together from a layer for each scope. These functions touch no
 * file and keep no state.
 */
#pragma once

#include "dsp/params.h"

/* Some values and assets. NAN and NULL are gaps. The path "" says that there is to be no asset. */
struct layer {
	float values[VELOUR_N_PARAMS];
	const char *assets[VELOUR_ASSET_SLOTS]; /* borrowed */
};

/* Any of them may be NULL. */
struct layers {
	const struct layer *config; /* lies under all the others */
	const struct layer *scope[VELOUR_N_SCOPES];
};

/* Makes every value and asset a gap. */
void layer_clear(struct layer *layer);

/*
 * Each setting comes from the layer of its own scope, else from the config, else from its default.
 * So what a layer holds of other scopes has no effect. The result has no gaps.
 */
void layers_compose(const struct layers *layers, struct layer *result);

/* Copies those settings of `changes` that have this scope, and returns whether `layer` changed. */
bool layer_take(struct layer *layer, enum velour_scope scope, const struct layer *changes);
