/* SPDX-License-Identifier: MIT */
/* One reading of the meters as lines of text: bars, and the suppressor's cut over a scale. */
#pragma once

#include <json.h>

#include "dsp/params.h"

/* For the caller to free. The meters of effects that `values` has off are left out. */
char *meter_draw(json_object *readings, const float values[VELOUR_N_PARAMS], int columns, int rows);
