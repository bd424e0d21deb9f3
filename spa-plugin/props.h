/* SPDX-License-Identifier: MIT */
/* The parameter table as SPA's PropInfo and Props, in the form that filter-chain uses. */
#pragma once

#include <spa/pod/builder.h>

#include "dsp/params.h"

struct spa_pod *props_build_info(struct spa_pod_builder *b, enum velour_param id);
struct spa_pod *props_build(struct spa_pod_builder *b, const float values[VELOUR_N_PARAMS]);

/* Calls `found` for each name in the `params` of any pod that has a number or a boolean. */
void props_for_each(const struct spa_pod *props,
                    void (*found)(void *data, const char *name, float value), void *data);

/* Takes the controls that `props` names, clamped. Other names may be PipeWire's own. */
void props_parse(const struct spa_pod *props, float values[VELOUR_N_PARAMS]);
