/* SPDX-License-Identifier: MIT */
/* What a config can do for a device, and the config of its own that each instance is given. */
#pragma once

#include "ctl/daemon/config.h"
#include "ctl/graph/graph.h"

/* How a config's graph gets a device's channels. */
enum spec_graph {
	GRAPH_NATIVE,  /* it has none */
	GRAPH_PLAIN,   /* Velour is its only node, and can take any layout */
	GRAPH_AS_IS,   /* it is written for that many */
	GRAPH_WIDENED, /* it takes the front pair, and the others go straight into Velour's node */
};

struct spec {
	const struct config *config;
	const char *device, *description;
	const char *route; /* the device's, or empty */
	struct channel_map layout;
	uint32_t quantum_limit;  /* the server's, or 0 */
	uint32_t card;           /* the id of our own, or 0 */
	const char *media_class; /* of its sink */
	enum spec_graph graph;
	uint64_t fingerprint; /* the instance's KEY_SPEC */
};

/* The sink that the config ties its sound to, or NULL. */
const char *config_target(const struct config *config);
/* -ENOTSUP, with the reason, if the config is not meant for this device. */
int config_check_device(const struct config *config, struct node *device, struct fault *fault);
/* Whether it has a graph with more than Velour in it. */
bool config_has_graph(const struct config *config);
bool config_is_mono(const struct config *config);

const char *spec_media_class(const struct graph *graph);

/* Sets the last two members. -ENOTSUP, with the reason, if it doesn't fit. */
int spec_complete(struct spec *spec, struct fault *fault);

/* The text for `pipewire -c`, for the caller to free. */
char *spec_format(const struct spec *spec, const struct sound *sound);
