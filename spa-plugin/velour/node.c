/* SPDX-License-Identifier: MIT */
/* The node's own methods: its params, its commands, and the main thread's share of the work. */
#include "spa-plugin/velour/node.h"

#include <spa/pod/filter.h>
#include <spa/utils/result.h>

#include "spa-plugin/props.h"

static void emit_info(struct node *node)
{
	static const struct spa_dict_item items[] = { { "media.type", "Audio" },
		                                      { "media.role", "DSP" } };
	struct spa_node_info info = {
		.max_input_ports = node->n_ports[SPA_DIRECTION_INPUT],
		.max_output_ports = node->n_ports[SPA_DIRECTION_OUTPUT],
		.change_mask = SPA_NODE_CHANGE_MASK_FLAGS | SPA_NODE_CHANGE_MASK_PROPS |
		               SPA_NODE_CHANGE_MASK_PARAMS,
		.flags = SPA_NODE_FLAG_RT,
		.props = &SPA_DICT_INIT_ARRAY(items),
		.params = node->params,
		.n_params = N_NODE_PARAMS,
	};

	spa_node_emit_info(&node->hooks, &info);
}

/* Readers fetch a param again only if its flags have changed. */
static void announce(struct node *node, int param)
{
	node->params[param].flags ^= SPA_PARAM_INFO_SERIAL;
	emit_info(node);
}

static void update_latency(struct node *node)
{
	uint16_t latency = (uint16_t)runner_latency(&node->runner);

	if (latency == node->latency)
		return;
	node->latency = latency;
	announce(node, NODE_PROCESS_LATENCY);
	ports_announce_latency(node);
}

void node_poll(void *data, uint64_t expirations SPA_UNUSED)
{
	struct node *node = data;
	int res = runner_poll(&node->runner);

	if (res < 0)
		spa_log_error(node->log, "velour: cannot follow the rate: %s", spa_strerror(res));
	update_latency(node);
}

static void set_polling(struct node *node, bool on)
{
	struct timespec period = { .tv_nsec = on ? RUNNER_POLL_MS * SPA_NSEC_PER_MSEC : 0 };

	if (node->timer)
		spa_loop_utils_update_timer(node->main_loop, node->timer, &period, &period, false);
}

static int add_listener(void *object, struct spa_hook *listener,
                        const struct spa_node_events *events, void *data)
{
	struct node *node = object;
	struct spa_hook_list others;

	spa_hook_list_isolate(&node->hooks, &others, listener, events, data);
	emit_info(node);
	ports_emit_info(node);
	spa_hook_list_join(&node->hooks, &others);
	return 0;
}

/* The node neither drives the graph nor works asynchronously, so it has nothing to call back. */
static int set_callbacks(void *object SPA_UNUSED,
                         const struct spa_node_callbacks *callbacks SPA_UNUSED,
                         void *data SPA_UNUSED)
{
	return 0;
}

static int sync_results(void *object, int seq)
{
	struct node *node = object;

	spa_node_emit_result(&node->hooks, seq, 0, 0, NULL);
	return 0;
}

int node_emit_params(struct node *node, const struct port *port, build_param_fn *build, int seq,
                     uint32_t id, uint32_t start, uint32_t max, const struct spa_pod *filter)
{
	/* The param, then its filtered copy. */
	uint64_t buffer[2 * PROPS_BYTES / sizeof(uint64_t)];
	struct spa_result_node_params result = { .id = id, .next = start };

	for (uint32_t count = 0; count < max;) {
		struct spa_pod_builder b = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
		int res;

		result.index = result.next++;
		if ((res = build(node, port, id, result.index, &b)) <= 0)
			return res;
		if (spa_pod_filter(&b, &result.param, (const struct spa_pod *)buffer, filter) < 0)
			continue;
		spa_node_emit_result(&node->hooks, seq, 0, SPA_RESULT_TYPE_NODE_PARAMS, &result);
		count++;
	}
	return 0;
}

static int build_param(struct node *node, const struct port *port SPA_UNUSED, uint32_t id,
                       uint32_t index, struct spa_pod_builder *b)
{
	struct spa_process_latency_info latency = { .rate = node->latency };

	switch (id) {
	case SPA_PARAM_PropInfo:
		return index < VELOUR_N_PARAMS && props_build_info(b, index);
	case SPA_PARAM_Props:
		return index == 0 && glue_build_props(&node->runner, b);
	case SPA_PARAM_ProcessLatency:
		return index == 0 && spa_process_latency_build(b, id, &latency);
	default:
		return -ENOENT;
	}
}

static int enum_params(void *object, int seq, uint32_t id, uint32_t start, uint32_t max,
                       const struct spa_pod *filter)
{
	return node_emit_params(object, NULL, build_param, seq, id, start, max, filter);
}

static int set_param(void *object, uint32_t id, uint32_t flags SPA_UNUSED,
                     const struct spa_pod *param)
{
	struct node *node = object;

	if (id != SPA_PARAM_Props)
		return -ENOENT;
	if (glue_set_props(&node->runner, param)) {
		announce(node, NODE_PROPS);
		update_latency(node);
	}
	return 0;
}

static int set_io(void *object, uint32_t id, void *data, size_t size SPA_UNUSED)
{
	struct node *node = object;

	if (id != SPA_IO_Position)
		return -ENOENT;
	node->position = data;
	return 0;
}

static int send_command(void *object, const struct spa_command *command)
{
	struct node *node = object;
	int res = 0;

	switch (SPA_NODE_COMMAND_ID(command)) {
	case SPA_NODE_COMMAND_Start:
		res = runner_start(&node->runner, glue_next_rate(node->position));
		break;
	case SPA_NODE_COMMAND_Pause:
	case SPA_NODE_COMMAND_Suspend:
		runner_stop(&node->runner);
		break;
	default:
		return -ENOTSUP;
	}
	set_polling(node, node->runner.main.started);
	update_latency(node);
	return res;
}

void node_init(struct node *node)
{
	static const struct spa_node_methods methods = {
		.version = SPA_VERSION_NODE_METHODS,
		.add_listener = add_listener,
		.set_callbacks = set_callbacks,
		.sync = sync_results,
		.enum_params = enum_params,
		.set_param = set_param,
		.set_io = set_io,
		.send_command = send_command,
		.port_enum_params = port_enum_params,
		.port_set_param = port_set_param,
		.port_use_buffers = port_use_buffers,
		.port_set_io = port_set_io,
		.port_reuse_buffer = port_reuse_buffer,
		.process = ports_process,
	};

	node->node.iface =
		SPA_INTERFACE_INIT(SPA_TYPE_INTERFACE_Node, SPA_VERSION_NODE, &methods, node);
	spa_hook_list_init(&node->hooks);
	node->params[NODE_PROP_INFO] = SPA_PARAM_INFO(SPA_PARAM_PropInfo, SPA_PARAM_INFO_READ);
	node->params[NODE_PROPS] = SPA_PARAM_INFO(SPA_PARAM_Props, SPA_PARAM_INFO_READWRITE);
	node->params[NODE_PROCESS_LATENCY] =
		SPA_PARAM_INFO(SPA_PARAM_ProcessLatency, SPA_PARAM_INFO_READ);
	node->latency = (uint16_t)runner_latency(&node->runner);
}
