/* SPDX-License-Identifier: MIT */
/* The module's arguments, as conf/templates/parts/native-args shows them. */
#pragma once

#include <pipewire/pipewire.h>

#include "dsp/params.h"
#include "spa-plugin/positions.h"

struct args {
	struct pw_properties *all;
	/* By direction: the sink that apps play into, and the stream to the device. */
	struct pw_properties *stream[2];
	struct positions positions;
	float values[VELOUR_N_PARAMS];
	struct velour_files files;
};

/* Logs what is wrong with them. Call args_clear() whatever it returns. */
int args_parse(struct args *args, const char *text);
void args_clear(struct args *args);
