/* SPDX-License-Identifier: MIT */
/* The state of a velour.effects node, which node.c, ports.c and plugin.c share. */
#pragma once

#include <spa/node/io.h>
#include <spa/node/node.h>
#include <spa/node/utils.h>
#include <spa/param/latency-utils.h>
#include <spa/support/log.h>
#include <spa/support/loop.h>
#include <spa/support/plugin.h>

#include "spa-plugin/glue.h"
#include "spa-plugin/positions.h"

#define SIDE_PORTS 2
#define MAX_BUFFERS 32

enum {
	NODE_PROP_INFO,
	NODE_PROPS,
	NODE_PROCESS_LATENCY,
	N_NODE_PARAMS
};
enum {
	PORT_ENUM_FORMAT,
	PORT_FORMAT,
	PORT_BUFFERS,
	PORT_IO,
	PORT_LATENCY,
	N_PORT_PARAMS
};

/* What the audio thread reads of a port. */
struct port_link {
	struct spa_io_buffers *io;
	struct spa_buffer *buffers[MAX_BUFFERS];
	uint32_t n_buffers;
};

struct port {
	enum spa_direction direction;
	uint32_t id;
	struct spa_param_info params[N_PORT_PARAMS];
	bool has_format, has_latency;
	struct spa_latency_info latency; /* of what the port is linked to */
	struct port_link link;
	uint32_t last_buffer;
};

struct node {
	struct spa_handle handle;
	struct spa_node node;
	struct spa_hook_list hooks;

	struct spa_log *log;
	struct spa_loop *data_loop;
	struct spa_loop_utils *main_loop;
	struct spa_source *timer;

	struct positions positions;
	uint32_t max_frames;
	struct spa_param_info params[N_NODE_PARAMS];
	/* By direction. The sidechain's ports follow the channels' inputs. */
	struct port ports[2][VELOUR_MAX_CHANNELS + SIDE_PORTS];
	uint32_t n_ports[2];

	_Atomic(struct spa_io_position *) position;
	/* In frames, as last announced. Narrow, since SPA versions differ in its signedness. */
	uint16_t latency;
	struct runner runner;
};

/* Builds one param: 1, or 0 past the last index, or a negative errno. */
typedef int build_param_fn(struct node *node, const struct port *port, uint32_t id, uint32_t index,
                           struct spa_pod_builder *b);

void node_init(struct node *node);
void node_poll(void *data, uint64_t expirations);
int node_emit_params(struct node *node, const struct port *port, build_param_fn *build, int seq,
                     uint32_t id, uint32_t start, uint32_t max, const struct spa_pod *filter);

void ports_init(struct node *node, bool sidechain);
void ports_emit_info(struct node *node);
void ports_announce_latency(struct node *node);

/* The methods of spa_node that concern ports. */
int port_enum_params(void *object, int seq, enum spa_direction direction, uint32_t port_id,
                     uint32_t id, uint32_t start, uint32_t max, const struct spa_pod *filter);
int port_set_param(void *object, enum spa_direction direction, uint32_t port_id, uint32_t id,
                   uint32_t flags, const struct spa_pod *param);
int port_use_buffers(void *object, enum spa_direction direction, uint32_t port_id, uint32_t flags,
                     struct spa_buffer **buffers, uint32_t n_buffers);
int port_set_io(void *object, enum spa_direction direction, uint32_t port_id, uint32_t id,
                void *data, size_t size);
int port_reuse_buffer(void *object, uint32_t port_id, uint32_t buffer_id);
int ports_process(void *object);
