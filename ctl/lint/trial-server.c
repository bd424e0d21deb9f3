/* SPDX-License-Identifier: MIT */
#include "ctl/lint/trial-server.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctl/lint/checks.h"

/* Large blocks cost the least. */
#define QUANTUM "4096"

void server_finish(struct trial_server *server, enum trial_outcome outcome, const char *error)
{
	fault_set(&server->result->error, 0, "%s", error);
	server->result->outcome = outcome;
	_exit(EXIT_SUCCESS);
}

void server_require(struct trial_server *server, bool succeeded)
{
	if (!succeeded)
		server_finish(server, TRIAL_NO_SERVER, strerror(errno));
}

void server_iterate(struct trial_server *server)
{
	pw_loop_iterate(server->loop, -1);
}

void server_settle(struct trial_server *server)
{
	while (pw_loop_iterate(server->loop, 0) != 0)
		continue;
}

/* A request of ours has failed, such as one for a link. */
static void on_core_error(void *data, uint32_t id, int seq, int res, const char *message)
{
	struct trial_server *server = data;

	(void)id, (void)seq, (void)res;
	if (!server->requests_may_fail)
		server_finish(server, TRIAL_NOT_STARTED, message);
}

/* A stream whose graph can't start tells the server so, and its node's state doesn't change. */
static void on_resource_error(void *data, int seq, int res, const char *message)
{
	(void)seq, (void)res;
	server_finish(data, TRIAL_NOT_STARTED, message);
}

static struct spa_hook *new_hook(struct trial_server *server)
{
	struct spa_hook *hook = calloc(1, sizeof(*hook));

	server_require(server, hook);
	return hook;
}

static void on_resource_added(void *data, struct pw_resource *resource)
{
	static const struct pw_resource_events events = {
		.version = PW_VERSION_RESOURCE_EVENTS,
		.error = on_resource_error,
	};

	pw_resource_add_listener(resource, new_hook(data), &events, data);
}

static void on_global_added(void *data, struct pw_global *global)
{
	static const struct pw_impl_client_events events = {
		.version = PW_VERSION_IMPL_CLIENT_EVENTS,
		.resource_added = on_resource_added,
	};

	if (pw_global_is_type(global, PW_TYPE_INTERFACE_Client))
		pw_impl_client_add_listener(pw_global_get_object(global), new_hook(data), &events,
		                            data);
}

static void create_context(struct trial_server *server, const struct tree *libraries)
{
	pw_init(NULL, NULL);
	server->loop = pw_loop_new(NULL);
	server_require(server, server->loop);
	pw_loop_enter(server->loop);
	/* With this intention, every connection is to ourselves, whatever remote it names. */
	server->context = pw_context_new(
		server->loop,
		pw_properties_new(PW_KEY_REMOTE_INTENTION, "internal", "support.dbus", "false",
	                          "mem.allow-mlock", "false", "default.clock.rate",
	                          SPA_STRINGIFY(TRIAL_RATE), "default.clock.quantum", QUANTUM,
	                          "default.clock.min-quantum", QUANTUM, "default.clock.max-quantum",
	                          QUANTUM, NULL),
		0);
	server_require(server, server->context);
	if (!libraries)
		pw_context_add_spa_lib(server->context, "audio.convert.*", CONVERTER);
	tree_for_each(library, libraries)
		if (library->key && library->text)
			pw_context_add_spa_lib(server->context, library->key, library->text);
	for (const char *const *name =
	             NAMES(MODULE_PREFIX "protocol-native", MODULE_PREFIX "client-node",
	                   MODULE_PREFIX "adapter", MODULE_PREFIX "link-factory",
	                   MODULE_PREFIX "spa-node-factory");
	     *name; name++)
		server_require(server, pw_context_load_module(server->context, *name, NULL, NULL));
}

void server_start(struct trial_server *server, const struct trial_plan *plan)
{
	static const struct pw_context_events context_events = {
		.version = PW_VERSION_CONTEXT_EVENTS,
		.global_added = on_global_added,
	};
	static const struct pw_core_events core_events = {
		.version = PW_VERSION_CORE_EVENTS,
		.error = on_core_error,
	};

	create_context(server, plan->libraries);
	pw_context_add_listener(server->context, &server->context_listener, &context_events,
	                        server);
	server->core = pw_context_connect_self(server->context, NULL, 0);
	server_require(server, server->core);
	pw_core_add_listener(server->core, &server->core_listener, &core_events, server);
}

struct pw_proxy *server_create(struct trial_server *server, const char *factory, const char *type,
                               struct pw_properties *props)
{
	server_require(server, props);

	struct pw_proxy *proxy =
		pw_core_create_object(server->core, factory, type, 0, &props->dict, 0);

	server_require(server, proxy);
	pw_properties_free(props);
	return proxy;
}

struct spa_node *server_find_node(struct trial_server *server, uint32_t id)
{
	struct pw_global *global = pw_context_find_global(server->context, id);

	if (!global || !pw_global_is_type(global, PW_TYPE_INTERFACE_Node))
		server_finish(server, TRIAL_NOT_STARTED, "a node went away");
	return pw_impl_node_get_implementation(pw_global_get_object(global));
}

struct spa_node *server_add_driver(struct trial_server *server)
{
	struct pw_proxy *proxy = server_create(
		server, "spa-node-factory", PW_TYPE_INTERFACE_Node,
		pw_properties_new(SPA_KEY_FACTORY_NAME, "support.node.driver", SPA_KEY_LIBRARY_NAME,
	                          "support/libspa-support", PW_KEY_NODE_GROUP, TRIAL_GROUP,
	                          PW_KEY_PRIORITY_DRIVER, "1", "node.freewheel", "true", NULL));

	while (pw_proxy_get_bound_id(proxy) == SPA_ID_INVALID)
		server_iterate(server);
	return server_find_node(server, pw_proxy_get_bound_id(proxy));
}
