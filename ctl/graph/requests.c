/* SPDX-License-Identifier: MIT */
#include "ctl/graph/requests.h"

#include <inttypes.h>

#include <pipewire/extensions/metadata.h>
#include <spa/param/audio/raw.h>

#include "ctl/common/timer.h"
#include "ctl/common/util.h"
#include "ctl/graph/pods.h"
#include "spa-plugin/props.h"

/* Enough for a PortConfig, or for a Route without its Props. */
#define SMALL_POD_BYTES 512
#define KEY_WAKE "velour.wake"

void registry_set_props(struct registry *registry, const struct node *node,
                        const struct spa_pod *props)
{
	pw_node_set_param((struct pw_node *)node->object.proxy, SPA_PARAM_Props, 0, props);
	registry_await_request(registry);
}

void registry_set_volume(struct registry *registry, const struct node *sink,
                         const struct spa_pod *props)
{
	const struct route *route = sink_route(sink);

	if (!route) {
		registry_set_props(registry, sink, props);
		return;
	}

	uint32_t size = (uint32_t)SPA_POD_SIZE(props) + SMALL_POD_BYTES;
	AUTO_FREE void *buffer = must(malloc(size));
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, size);
	const struct spa_pod *param = pod_route(&builder, route, props);

	pw_device_set_param((struct pw_device *)sink_card(sink)->object.proxy, SPA_PARAM_Route, 0,
	                    param);
	registry_await_request(registry);
}

void registry_suspend(struct registry *registry, const struct node *node)
{
	pw_node_send_command((struct pw_node *)node->object.proxy,
	                     &SPA_NODE_COMMAND_INIT(SPA_NODE_COMMAND_Suspend));
	registry_await_request(registry);
}

/*
 * A client is told of each change to its own properties. A command to its node would not do: the
 * server keeps the error that one may cause, and fails the node's next start with it.
 */
void registry_wake(struct registry *registry, struct object *client)
{
	char now[NAME_BYTES];

	if (!client)
		return;
	registry_bind(registry, client);
	snprintf(now, sizeof(now), "%" PRIu64, timer_now_usec());
	pw_client_update_properties((struct pw_client *)client->proxy,
	                            &SPA_DICT_INIT(&SPA_DICT_ITEM_INIT(KEY_WAKE, now), 1));
	registry_await_request(registry);
}

void registry_set_controls(struct registry *registry, const struct node *sink,
                           const float values[VELOUR_N_PARAMS], const struct velour_files *files)
{
	uint32_t size = PROPS_BYTES_FOR(PREFIX_BYTES);
	AUTO_FREE void *buffer = must(malloc(size));
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, size);
	struct props_writer writer;

	props_begin(&writer, &builder);
	props_add_change(&writer, sink->controls->prefix, sink->controls->sound.values, values);
	if (files)
		props_add_files(&writer, files);
	registry_set_props(registry, sink, props_end(&writer));
}

/* The copy changes at once. No sync covers the echo, and until then we would write again. */
void registry_set_metadata(struct registry *registry, enum store store, uint32_t subject,
                           const char *key, const char *type, const char *value)
{
	const struct object *object = registry->graph.stores[store];

	if (!object)
		return;
	pw_metadata_set_property((struct pw_metadata *)object->proxy, subject, key,
	                         value ? type : NULL, value);
	graph_set_metadata(&registry->graph, store, subject, key, value);
	registry_await_request(registry);
}

void registry_link(struct registry *registry, const struct port *output, const struct port *input,
                   const char *path)
{
	struct pw_properties *props = must(
		pw_properties_new(PW_KEY_OBJECT_LINGER, "true", PW_KEY_OBJECT_PATH, path, NULL));

	pw_properties_setf(props, PW_KEY_LINK_OUTPUT_NODE, "%u", output->node->object.id);
	pw_properties_setf(props, PW_KEY_LINK_OUTPUT_PORT, "%u", output->object.id);
	pw_properties_setf(props, PW_KEY_LINK_INPUT_NODE, "%u", input->node->object.id);
	pw_properties_setf(props, PW_KEY_LINK_INPUT_PORT, "%u", input->object.id);
	/* Before 0.3.68, the server doesn't work this out from the nodes. */
	if (node_flag(output->node, PW_KEY_NODE_PASSIVE) ||
	    node_flag(input->node, PW_KEY_NODE_PASSIVE))
		pw_properties_set(props, PW_KEY_LINK_PASSIVE, "true");
	pw_proxy_destroy(
		must(pw_core_create_object(registry->core, "link-factory", PW_TYPE_INTERFACE_Link,
	                                   REGISTRY_INTERFACE_VERSION, &props->dict, 0)));
	pw_properties_free(props);
	registry_await_request(registry);
}

struct pw_proxy *registry_add_silent_node(struct registry *registry, const char *name)
{
	const struct spa_dict_item props[] = {
		{ PW_KEY_FACTORY_NAME, "support.null-audio-sink" },
		{ PW_KEY_NODE_NAME, name },
		{ PW_KEY_MEDIA_CLASS, "Velour/Silent" },
		{ SPA_KEY_AUDIO_POSITION, "MONO" },
	};
	uint8_t buffer[SMALL_POD_BYTES];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(buffer, sizeof(buffer));
	struct pw_proxy *proxy = must(
		pw_core_create_object(registry->core, "adapter", PW_TYPE_INTERFACE_Node,
	                              REGISTRY_INTERFACE_VERSION, &SPA_DICT_INIT_ARRAY(props), 0));

	pw_node_set_param((struct pw_node *)proxy, SPA_PARAM_PortConfig, 0,
	                  pod_mono_input(&builder));
	registry_await_request(registry);
	return proxy;
}

void registry_unlink(struct registry *registry, const struct link *link)
{
	pw_registry_destroy(registry->proxy, link->object.id);
	registry_await_request(registry);
}
