/* SPDX-License-Identifier: MIT */
/* libpipewire-module-velour: puts the native node in front of a device, as a sink. */
#include <pipewire/impl.h>
#include <spa/utils/result.h>

#include "spa-plugin/module/streams.h"

struct module {
	struct pw_impl_module *module;
	struct spa_hook module_listener;
	struct pw_core *core;
	struct spa_hook core_listener, proxy_listener;
	bool leaving;

	struct args args;
	struct effects effects;
	struct helper helper;
	struct streams streams;
};

static void leave(void *data)
{
	struct module *self = data;

	if (!self->leaving)
		pw_impl_module_schedule_destroy(self->module);
	self->leaving = true;
}

/* Removes all that lives on the connection. */
static void forget_core(struct module *self)
{
	streams_clear(&self->streams);
	helper_clear(&self->helper);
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
	effects_clear(&self->effects);
	args_clear(&self->args);
	spa_hook_remove(&self->module_listener);
	free(self);
}

static int connect_core(struct module *self, struct pw_context *context)
{
	static const struct pw_core_events core_events = { .version = PW_VERSION_CORE_EVENTS,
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

	self->streams = (struct streams){
		.effects = &self->effects, .helper = &self->helper, .on_lost = leave, .data = self
	};
	if ((res = args_parse(&self->args, args)) < 0 ||
	    (res = effects_init(&self->effects, context, &self->args)) < 0 ||
	    (res = connect_core(self, context)) < 0 ||
	    (res = helper_init(&self->helper, self->core, self->effects.probe, &self->args)) < 0)
		return res;
	return streams_connect(&self->streams, self->core, &self->args);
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
		  "[ audio.position=<channels> ] [ control=<values> ] "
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
