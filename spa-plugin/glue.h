/* SPDX-License-Identifier: MIT */
/* What the node and the module both do between SPA's structures and the runner. */
#pragma once

#include <spa/buffer/buffer.h>
#include <spa/node/io.h>
#include <spa/pod/builder.h>
#include <spa/pod/pod.h>

#include "spa-plugin/runner.h"

/* Applies Props, or the defaults for NULL. Returns whether any value has changed. */
bool glue_set_props(struct runner *runner, const struct spa_pod *props);

/* The rate of the coming cycle, or 0 if it isn't known yet. */
uint32_t glue_next_rate(const struct spa_io_position *position);

/* The samples in one channel's data, or NULL if there are fewer than `frames`. */
const float *glue_input(const struct spa_data *data, uint32_t frames);

/* Room for `frames` in one channel's data, already marked as filled; or NULL, marked as empty. */
float *glue_output(const struct spa_data *data, uint32_t frames);

/* As runner_init(), for a runner that reads its assets from files. */
int glue_init_runner(struct runner *runner, const struct velour_layout *layout);

/* Loads each file whose path or gain is new. Returns whether anything has changed. */
bool glue_set(struct runner *runner, const float values[VELOUR_N_PARAMS],
              const struct velour_files *files);

/* Why a file is not in use, or "". */
const char *glue_problem(const struct runner *runner);

/* The rows that are in use, the files, and any problem with them. */
struct spa_pod *glue_build_props(const struct runner *runner, struct spa_pod_builder *builder);
