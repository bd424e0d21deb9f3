/* SPDX-License-Identifier: MIT */
/* A private velour.effects node, wired so that it works straight on two streams' buffers. */
#pragma once

#include <pipewire/pipewire.h>
#include <spa/node/io.h>
#include <spa/node/node.h>

#include "spa-plugin/interface.h"
#include "spa-plugin/module/args.h"

/* A port's only buffer, which points into the stream's buffer of the moment. */
struct window {
	struct spa_buffer buffer;
	struct spa_data data;
	struct spa_io_buffers io;
};

struct effects {
	struct spa_handle *handle;
	struct spa_node *node;
	struct probe *probe;
	uint32_t channels;
	struct window windows[2][VELOUR_MAX_CHANNELS]; /* by direction */
};

/* Call effects_clear() whatever it returns. */
int effects_init(struct effects *effects, struct pw_context *context, const struct args *args);
void effects_clear(struct effects *effects);

int effects_set_running(struct effects *effects, bool running);

/* For the audio thread. Without `in`, the input is silence. */
void effects_process(struct effects *effects, const struct spa_buffer *in,
                     const struct spa_buffer *out);
