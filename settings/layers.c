/* SPDX-License-Identifier: MIT */
#include "settings/layers.h"

#include <math.h>
#include <string.h>

void layer_clear(struct layer *layer)
{
	*layer = (struct layer){ 0 };
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		layer->values[id] = NAN;
}

bool layer_take(struct layer *layer, enum velour_scope scope, const struct layer *changes)
{
	bool changed = false;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		if (isnan(changes->values[id]) || velour_scope_of(velour_params[id].flags) != scope)
			continue;
		changed |= layer->values[id] != changes->values[id];
		layer->values[id] = changes->values[id];
	}
	for (int id = 0; id < VELOUR_N_ASSETS; id++) {
		if (!changes->assets[id] || velour_scope_of(velour_assets[id].flags) != scope)
			continue;
		changed |=
			!layer->assets[id] || strcmp(layer->assets[id], changes->assets[id]) != 0;
		layer->assets[id] = changes->assets[id];
	}
	return changed;
}

void layers_compose(const struct layers *layers, struct layer *result)
{
	velour_param_defaults(result->values);
	for (int id = 0; id < VELOUR_ASSET_SLOTS; id++)
		result->assets[id] = "";
	for (enum velour_scope scope = 0; scope < VELOUR_N_SCOPES; scope++) {
		if (layers->config)
			layer_take(result, scope, layers->config);
		if (layers->scope[scope])
			layer_take(result, scope, layers->scope[scope]);
	}
}
