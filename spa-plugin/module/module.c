/* SPDX-License-Identifier: MIT */
/* libpipewire-module-velour: puts the engine in front of a device, as a sink. */
#include <pipewire/impl.h>
#include <spa/utils/result.h>

#include "spa-plugin/module/streams.h"

#define KEY_QUANTUM_LIMIT "default.clock.quantum-limit"
#define USUAL_QUANTUM_LIMIT 8192

struct module {
	struct pw_impl_module *module;
	struct spa_hook module_listener;
	struct pw_core *core;
	struct spa_hook core_listener, proxy_listener;
	bool leaving;
	uint32_t quantum_limit; /* that the streams were made with */

	struct args args;
	struct runner runner;
	struct meter_node meter_node;
	struct streams streams;
};

static void leave(void *data)
{
	struct module *self = data;

	if (!self->leaving)
		pw_impl_module_schedule_destroy(self->module);
	self->leaving = true;
}

static int connect_streams(struct module *self)
{
	self->streams = (struct streams){ .runner = &self->runner,
		                          .meter_node = &self->meter_node,
		                          .on_lost = leave,
		                          .data = self };
	return streams_connect(&self->streams, self->core, &self->args);
}

/* Removes all that lives on the connection. */
static void forget_core(struct module *self)
{
	streams_clear(&self->streams);
	meter_node_clear(&self->meter_node);
	spa_hook_remove(&self->core_listener);
	spa_hook_remove(&self->proxy_listener);
	self->core = NULL;
}

static void on_core_error(void *data, uint32_t id, int seq SPA_UNUSED, int res, const char *message)
{
	/* -ENOENT only says that something went before we asked it to. */
	if (res != -ENOENT)
		pw_log_warn("velour: %s (%s)", message, spa_strerror(res));
	if (id == PW_ID_CORE && res == -EPIPE)
		leave(data);
}

/*
 * A stream's converter takes its longest cycle from the config of its own process. If the server
 * allows longer ones, the streams are made again, before anything has played.
 */
static void on_core_info(void *data, const struct pw_core_info *info)
{
	struct module *self = data;
	struct pw_context *context = pw_impl_module_get_context(self->module);
	const char *limit = info->props ? spa_dict_lookup(info->props, KEY_QUANTUM_LIMIT) : NULL;
	struct spa_dict_item item = { KEY_QUANTUM_LIMIT, limit };
	uint32_t servers = 0;

	if (!spa_atou32(limit, &servers, 10) || servers <= self->quantum_limit)
		return;
	self->quantum_limit = servers;
	pw_context_update_properties(context, &SPA_DICT_INIT(&item, 1));
	streams_clear(&self->streams);
	if (connect_streams(self) < 0)
		leave(self);
}

/* When the process ends, its context closes our connection before it unloads us. */
static void on_core_removed(void *data)
{
	leave(data);
	forget_core(data);
}

static void destroy(void *data)
{
	struct module *self = data;
	struct pw_core *core = self->core;

	self->leaving = true;
	if (core) {
		forget_core(self);
		pw_core_disconnect(core);
	}
	runner_clear(&self->runner);
	args_clear(&self->args);
	spa_hook_remove(&self->module_listener);
	free(self);
}

static int connect_core(struct module *self, struct pw_context *context)
{
	static const struct pw_core_events core_events = { .version = PW_VERSION_CORE_EVENTS,
		                                           .info = on_core_info,
		                                           .error = on_core_error };
	static const struct pw_proxy_events proxy_events = { .version = PW_VERSION_PROXY_EVENTS,
		                                             .removed = on_core_removed };
	const char *remote = pw_properties_get(self->args.all, PW_KEY_REMOTE_NAME);

	self->core =
		pw_context_connect(context, pw_properties_new(PW_KEY_REMOTE_NAME, remote, NULL), 0);
	if (!self->core) {
		int res = -errno;

		pw_log_error("velour: cannot connect to PipeWire: %s", spa_strerror(res));
		return res;
	}
	pw_core_add_listener(self->core, &self->core_listener, &core_events, self);
	pw_proxy_add_listener((struct pw_proxy *)self->core, &self->proxy_listener, &proxy_events,
	                      self);
	return 0;
}

/* All that a config can get wrong comes before the connection, so that a dry run finds it. */
static int start(struct module *self, const char *args)
{
	struct pw_context *context = pw_impl_module_get_context(self->module);
	int res;

	if ((res = args_parse(&self->args, args)) < 0)
		return res;
	if ((res = glue_init_runner(&self->runner, &self->args.positions.layout)) < 0)
		return res;
	glue_set(&self->runner, self->args.values, &self->args.files);
	if (glue_problem(&self->runner)[0])
		pw_log_warn("velour: %s; the sound goes on without it",
		            glue_problem(&self->runner));
	self->quantum_limit = pw_properties_get_uint32(pw_context_get_properties(context),
	                                               KEY_QUANTUM_LIMIT, USUAL_QUANTUM_LIMIT);
	if ((res = connect_core(self, context)) < 0)
		return res;
	if ((res = meter_node_init(&self->meter_node, self->core, &self->runner, &self->args)) < 0)
		return res;
	return connect_streams(self);
}

SPA_EXPORT int pipewire__module_init(struct pw_impl_module *module, const char *args);

int pipewire__module_init(struct pw_impl_module *module, const char *args)
{
	static const struct pw_impl_module_events events = {
		.version = PW_VERSION_IMPL_MODULE_EVENTS,
		.destroy = destroy,
	};
	static const struct spa_dict_item about[] = {
		{ PW_KEY_MODULE_DESCRIPTION, "Velour's audio effects, as a sink" },
		{ PW_KEY_MODULE_USAGE,
		  "[ audio.position=<channels> ] [ control=<values> ] [ files=<paths> ] "
		  "[ capture.props=<properties> ] [ playback.props=<properties> ]" },
		{ PW_KEY_MODULE_VERSION, VELOUR_VERSION },
	};
	struct module *self = calloc(1, sizeof(*self));
	int res;

	if (!self)
		return -ENOMEM;
	self->module = module;
	pw_impl_module_add_listener(module, &self->module_listener, &events, self);
	pw_impl_module_update_properties(module, &SPA_DICT_INIT_ARRAY(about));
	if ((res = start(self, args)) < 0)
		destroy(self);
	return res;
}
