/* SPDX-License-Identifier: MIT */
/* Loads a trial's module, and takes the few steps that a session manager would to play it. */
#include <errno.h>
#include <stdlib.h>

#include <spa/node/node.h>
#include <spa/param/audio/format-utils.h>
#include <spa/param/props.h>

#include "ctl/lint/checks.h"
#include "ctl/lint/trial-server.h"
#include "ctl/lint/trial-signal.h"
#include "spa-plugin/props.h"

#define STALL_MSEC 10
#define POD_BYTES 2048

struct stream {
	struct session *session;
	struct trial_layout *layout;
	uint32_t id;
	struct pw_node *node;
	struct spa_hook listener;
	bool running;
};

struct port {
	uint32_t id, node, index;
	enum pw_direction direction;
};

struct session {
	const struct trial_plan *plan;
	struct trial_result *result;
	struct trial_server server;
	struct pw_registry *registry;
	struct spa_hook registry_listener;
	struct stream capture, playback;
	struct pw_array ports;    /* of struct port */
	struct pw_array controls; /* of char *: "NODE:CONTROL" */
	struct trial_signal signal;
};

static void on_ended(void *data, uint64_t count)
{
	(void)count;
	server_finish(data, TRIAL_DONE, "");
}

static void on_node_info(void *data, const struct pw_node_info *info)
{
	struct stream *stream = data;

	if (info->state == PW_NODE_STATE_ERROR)
		server_finish(&stream->session->server, TRIAL_NOT_STARTED,
		              info->error ? info->error : "");
	stream->running = info->state == PW_NODE_STATE_RUNNING;
}

static void read_layout(struct stream *stream, const struct spa_pod *param)
{
	struct spa_pod *format = spa_pod_copy(param);
	struct spa_audio_info_raw info = { 0 };

	server_require(&stream->session->server, format);
	spa_pod_fixate(format);
	spa_format_audio_raw_parse(format, &info);
	free(format);
	stream->layout->channels = SPA_MIN(info.channels, (uint32_t)TRIAL_MAX_CHANNELS);
	memcpy(stream->layout->position, info.position, sizeof(stream->layout->position));
}

/* Props has the same names as PropInfo, in one message instead of one for each. */
static void read_controls(struct session *session, const struct spa_pod *param)
{
	struct props_reader reader = props_open(param);

	for (struct prop prop; props_next(&reader, &prop);) {
		char **slot = pw_array_add(&session->controls, sizeof(*slot));

		server_require(&session->server, slot && (*slot = strdup(prop.name)));
	}
}

static void on_node_param(void *data, int seq, uint32_t id, uint32_t index, uint32_t next,
                          const struct spa_pod *param)
{
	struct stream *stream = data;

	(void)seq, (void)index, (void)next;
	if (id == SPA_PARAM_EnumFormat && stream->layout->channels == 0)
		read_layout(stream, param);
	else if (id == SPA_PARAM_Props)
		read_controls(stream->session, param);
}

static void add_node(struct session *session, uint32_t id, const char *class)
{
	static const struct pw_node_events events = {
		.version = PW_VERSION_NODE_EVENTS,
		.info = on_node_info,
		.param = on_node_param,
	};
	bool captures = strstr(class, "Sink") || strstr(class, "Input");
	struct stream *stream = captures ? &session->capture : &session->playback;

	if (stream->node || !(captures || strstr(class, "Source") || strstr(class, "Output")))
		return;
	stream->id = id;
	stream->session = session;
	stream->layout = captures ? &session->result->input : &session->result->output;
	stream->node =
		pw_registry_bind(session->registry, id, PW_TYPE_INTERFACE_Node, PW_VERSION_NODE, 0);
	server_require(&session->server, stream->node);
	pw_node_add_listener(stream->node, &stream->listener, &events, stream);
}

static void add_port(struct session *session, uint32_t id, const struct spa_dict *props)
{
	struct port *port = pw_array_add(&session->ports, sizeof(*port));
	bool is_input = spa_streq(spa_dict_lookup(props, PW_KEY_PORT_DIRECTION), "in");

	server_require(&session->server, port);
	*port = (struct port){ id, SPA_ID_INVALID, SPA_ID_INVALID,
		               is_input ? PW_DIRECTION_INPUT : PW_DIRECTION_OUTPUT };
	spa_atou32(spa_dict_lookup(props, PW_KEY_NODE_ID), &port->node, 10);
	spa_atou32(spa_dict_lookup(props, PW_KEY_PORT_ID), &port->index, 10);
}

static void on_global(void *data, uint32_t id, uint32_t permissions, const char *type,
                      uint32_t version, const struct spa_dict *props)
{
	const char *class = props ? spa_dict_lookup(props, PW_KEY_MEDIA_CLASS) : NULL;

	(void)permissions, (void)version;
	if (class && spa_streq(type, PW_TYPE_INTERFACE_Node))
		add_node(data, id, class);
	else if (props && spa_streq(type, PW_TYPE_INTERFACE_Port))
		add_port(data, id, props);
}

static void watch_registry(struct session *session)
{
	static const struct pw_registry_events events = {
		.version = PW_VERSION_REGISTRY_EVENTS,
		.global = on_global,
	};

	session->registry = pw_core_get_registry(session->server.core, PW_VERSION_REGISTRY, 0);
	server_require(&session->server, session->registry);
	pw_registry_add_listener(session->registry, &session->registry_listener, &events, session);
}

static void load_module(struct session *session)
{
	const struct tree *module = session->plan->module;
	const struct tree *args = tree_find(module, "args");
	char *text = NULL;

	if (args) {
		text = args->text ? strdup(args->text)
		                  : strndup(session->plan->text + args->span.start,
		                            args->span.end - args->span.start);
		server_require(&session->server, text);
	}
	if (!pw_context_load_module(session->server.context, tree_text(module, "name"), text, NULL))
		server_finish(&session->server, TRIAL_NOT_LOADED, strerror(errno));
	free(text);
}

static void find_streams(struct session *session)
{
	server_settle(&session->server);
	if (!session->capture.node || !session->playback.node)
		server_finish(&session->server, TRIAL_NO_STREAMS, "");
	pw_node_enum_params(session->capture.node, 0, SPA_PARAM_EnumFormat, 0, 1, NULL);
	pw_node_enum_params(session->playback.node, 0, SPA_PARAM_EnumFormat, 0, 1, NULL);
	server_settle(&session->server);
	if (session->result->input.channels == 0 || session->result->output.channels == 0)
		server_finish(&session->server, TRIAL_NO_STREAMS, "");
}

/*
 * Not through the proxy: the server would pause our connection, and can't resume an internal one.
 */
static void set_param(const struct stream *stream, uint32_t id, const struct spa_pod *param)
{
	spa_node_set_param(server_find_node(&stream->session->server, stream->id), id, 0, param);
}

/* Velour's settings may be quiet on purpose, and its reverb would fill a channel that is lost. */
static void bypass_velour(struct session *session, const char *node_name)
{
	uint64_t memory[POD_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	struct props_writer writer;
	char name[POD_BYTES / 2];

	snprintf(name, sizeof(name), "%s%s%s", node_name, *node_name ? ":" : "",
	         velour_params[VELOUR_ENABLED].key);
	props_begin(&writer, &b);
	props_add_float(&writer, name, 0);
	set_param(&session->capture, SPA_PARAM_Props, props_end(&writer));
}

static void check_graph_controls(struct session *session, const struct tree *graph)
{
	/* PipeWire can't list the controls of a graph of hundreds of nodes, but it can play one. */
	session->server.requests_may_fail = true;
	pw_node_enum_params(session->capture.node, 0, SPA_PARAM_Props, 0, UINT32_MAX, NULL);
	server_settle(&session->server);
	session->server.requests_may_fail = false;
	check_control_names(&session->result->controls, graph, session->controls.data,
	                    pw_array_get_len(&session->controls, char *));
}

static void use_controls(struct session *session)
{
	const struct tree *graph =
		tree_find(tree_find(session->plan->module, "args"), "filter.graph");

	if (!graph) {
		bypass_velour(session, "velour");
		return;
	}
	check_graph_controls(session, graph);
	tree_for_each(node, tree_find(graph, "nodes"))
		if (node_is_velour(node))
			bypass_velour(session, tree_text(node, "name"));
}

static void configure_ports(const struct stream *stream, enum spa_direction direction)
{
	uint64_t memory[POD_BYTES / sizeof(uint64_t)];
	struct spa_pod_builder b = SPA_POD_BUILDER_INIT(memory, sizeof(memory));
	struct spa_audio_info_raw info = { .format = SPA_AUDIO_FORMAT_F32P,
		                           .rate = TRIAL_RATE,
		                           .channels = stream->layout->channels };

	memcpy(info.position, stream->layout->position, sizeof(stream->layout->position));

	const struct spa_pod *format = spa_format_audio_raw_build(&b, SPA_PARAM_Format, &info);

	set_param(stream, SPA_PARAM_PortConfig,
	          spa_pod_builder_add_object(&b, SPA_TYPE_OBJECT_ParamPortConfig,
	                                     SPA_PARAM_PortConfig, SPA_PARAM_PORT_CONFIG_direction,
	                                     SPA_POD_Id(direction), SPA_PARAM_PORT_CONFIG_mode,
	                                     SPA_POD_Id(SPA_PARAM_PORT_CONFIG_MODE_dsp),
	                                     SPA_PARAM_PORT_CONFIG_format, SPA_POD_Pod(format)));
}

static uint32_t await_port(struct session *session, uint32_t node, enum pw_direction direction,
                           uint32_t index)
{
	for (size_t i = 0;; i++) {
		while (i == pw_array_get_len(&session->ports, struct port))
			server_iterate(&session->server);

		const struct port *port = (const struct port *)session->ports.data + i;

		if (port->node == node && port->direction == direction && port->index == index)
			return port->id;
	}
}

static uint32_t await_node(struct session *session, const struct signal_node *node)
{
	while (pw_filter_get_node_id(node->filter) == SPA_ID_INVALID)
		server_iterate(&session->server);
	return pw_filter_get_node_id(node->filter);
}

static void link_nodes(struct session *session, uint32_t from, uint32_t to, uint32_t channels)
{
	for (uint32_t c = 0; c < channels; c++) {
		struct pw_properties *props = pw_properties_new(PW_KEY_LINK_PASSIVE, "false", NULL);

		server_require(&session->server, props);
		pw_properties_setf(props, PW_KEY_LINK_OUTPUT_PORT, "%u",
		                   await_port(session, from, PW_DIRECTION_OUTPUT, c));
		pw_properties_setf(props, PW_KEY_LINK_INPUT_PORT, "%u",
		                   await_port(session, to, PW_DIRECTION_INPUT, c));
		server_create(&session->server, "link-factory", PW_TYPE_INTERFACE_Link, props);
	}
}

static int count_unready_link(void *data, struct pw_global *global)
{
	if (pw_global_is_type(global, PW_TYPE_INTERFACE_Link))
		*(uint32_t *)data += pw_impl_link_get_info(pw_global_get_object(global))->state !=
		                     PW_LINK_STATE_ACTIVE;
	return 0;
}

static bool is_running(struct session *session)
{
	uint32_t unready = 0;

	pw_context_for_each_global(session->server.context, count_unready_link, &unready);
	return unready == 0 && session->capture.running && session->playback.running;
}

/*
 * A freewheeling driver starts a cycle when the last has ended, but a change of links can lose one.
 * The wait doubles, so that a graph that is only slow still gets through its cycle.
 */
static _Noreturn void keep_driving(struct session *session, struct spa_node *driver)
{
	for (int wait_msec = STALL_MSEC;;) {
		uint64_t frames = session->signal.frames;

		if (pw_loop_iterate(session->server.loop, wait_msec) != 0)
			continue;
		if (session->signal.frames != frames) {
			wait_msec = STALL_MSEC;
			continue;
		}
		spa_node_process(driver);
		wait_msec *= 2;
	}
}

static _Noreturn void play(struct session *session)
{
	struct trial_signal *signal = &session->signal;

	signal->plan = session->plan;
	signal->result = session->result;
	signal->loop = session->server.loop;
	signal->ended = pw_loop_add_event(session->server.loop, on_ended, &session->server);
	server_require(&session->server,
	               signal->ended && trial_signal_connect(signal, session->server.core) >= 0);
	configure_ports(&session->capture, SPA_DIRECTION_INPUT);
	configure_ports(&session->playback, SPA_DIRECTION_OUTPUT);
	link_nodes(session, await_node(session, &signal->noise), session->capture.id,
	           session->result->input.channels);
	link_nodes(session, session->playback.id, await_node(session, &signal->meter),
	           session->result->output.channels);
	server_settle(&session->server);
	struct spa_node *driver = server_add_driver(&session->server);

	while (!is_running(session))
		server_iterate(&session->server);
	server_settle(&session->server);
	signal->measuring = true;
	keep_driving(session, driver);
}

void trial_serve(const struct trial_plan *plan, struct trial_result *result)
{
	struct session session = { .plan = plan, .result = result };

	pw_array_init(&session.ports, 1024);
	pw_array_init(&session.controls, 1024);
	session.server.result = result;
	server_start(&session.server, plan);
	watch_registry(&session);
	load_module(&session);
	if (plan->load_only)
		server_finish(&session.server, TRIAL_DONE, "");
	find_streams(&session);
	use_controls(&session);
	play(&session);
}
