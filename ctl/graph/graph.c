/* SPDX-License-Identifier: MIT */
#include "ctl/graph/graph.h"

#include <fnmatch.h>

#include <pipewire/extensions/metadata.h>
#include <spa/utils/string.h>

#include "ctl/common/util.h"

#define DSP_AUDIO "32 bit float mono audio"

static uint32_t number_in(const struct spa_dict *props, const char *key)
{
	uint32_t number = 0;

	spa_atou32(spa_dict_lookup(props, key), &number, 10);
	return number;
}

static struct object **slot_of(const struct graph *graph, uint32_t id)
{
	struct object **slots = graph->objects.data;

	return id < graph->objects.size / sizeof(struct object *) ? &slots[id] : NULL;
}

struct object *graph_find(const struct graph *graph, uint32_t id, enum object_kind kind)
{
	struct object **slot = slot_of(graph, id);

	return slot && *slot && (*slot)->kind == kind ? *slot : NULL;
}

static struct object *find_by_key(const struct graph *graph, const struct spa_dict *props,
                                  const char *key, enum object_kind kind)
{
	return graph_find(graph, number_in(props, key), kind);
}

static void *new_object(struct graph *graph, uint32_t id, enum object_kind kind, size_t size,
                        const struct spa_dict *props)
{
	while (!slot_of(graph, id)) {
		struct object **slot = pw_array_add(&graph->objects, sizeof(struct object *));

		if (!slot)
			abort();
		*slot = NULL;
	}

	struct object *object = must(calloc(1, size));

	*object = (struct object){ .kind = kind, .id = id, .graph = graph };
	spa_atou64(spa_dict_lookup(props, PW_KEY_OBJECT_SERIAL), &object->serial, 10);
	if (kind != OBJECT_PORT && kind != OBJECT_LINK)
		object->props = must(pw_properties_new_dict(props));
	*slot_of(graph, id) = object;
	return object;
}

static enum node_role role_of(const char *media_class)
{
	static const struct {
		const char *pattern;
		enum node_role role;
	} roles[] = {
		{ "Audio/Sink", NODE_SINK },
		{ "Audio/Duplex", NODE_SINK },
		{ "Audio/Sink/*", NODE_HIDDEN_SINK },
		{ "Stream/Output/Audio*", NODE_PLAYBACK },
		{ "Stream/Input/Audio*", NODE_CAPTURE },
	};

	for (size_t i = 0; media_class && i < N_ITEMS(roles); i++)
		if (fnmatch(roles[i].pattern, media_class, 0) == 0)
			return roles[i].role;
	return NODE_OTHER;
}

static void set_membership(struct spa_list *list, struct spa_list *member, bool belongs)
{
	if (belongs && spa_list_is_empty(member)) {
		spa_list_append(list, member);
	} else if (!belongs) {
		spa_list_remove(member);
		spa_list_init(member);
	}
}

void node_touch(struct node *node)
{
	node->idle_plans = 0;
	set_membership(&node->object.graph->touched, &node->in_touched, true);
}

void node_settle(struct node *node)
{
	set_membership(&node->object.graph->touched, &node->in_touched, false);
}

void graph_touch(struct graph *graph)
{
	struct node *node;

	graph_for_each_node(node, graph)
		node_touch(node);
}

/* What happens to an app's stream bears on no other stream. */
static bool is_app_stream(const struct node *node)
{
	return (node->role == NODE_PLAYBACK || node->role == NODE_CAPTURE) && !node->group;
}

static void mark_change(struct node *node)
{
	node_touch(node);
	if (!is_app_stream(node))
		graph_touch(node->object.graph);
}

/* After a link has been put on its nodes' lists, or taken off them. */
static void touch_link(const struct link *link)
{
	struct node *input = link->node[SPA_DIRECTION_INPUT];

	set_membership(&link->object.graph->fed, &input->in_fed,
	               !spa_list_is_empty(&input->links[SPA_DIRECTION_INPUT]));
	node_touch(link->node[0]);
	node_touch(link->node[1]);
	if (!is_app_stream(link->node[0]) && !is_app_stream(link->node[1]))
		graph_touch(link->object.graph);
}

static void classify(struct node *node)
{
	struct graph *graph = node->object.graph;

	node->role = role_of(node_get(node, PW_KEY_MEDIA_CLASS));
	node->name = or_else(node_get(node, PW_KEY_NODE_NAME), "");
	node->group = node_get(node, PW_KEY_NODE_LINK_GROUP);
	set_membership(&graph->sinks, &node->in_sinks, node->role == NODE_SINK);
	set_membership(&graph->grouped, &node->in_grouped, node->group);
	mark_change(node);
}

void node_describe(struct node *node, const struct spa_dict *props)
{
	mark_change(node);
	pw_properties_update(node->object.props, props);
	node->described = true;
	classify(node);
}

void node_set_state(struct node *node, enum pw_node_state state)
{
	node->state = state;
	node_touch(node);
}

void link_set_state(struct link *link, enum pw_link_state state)
{
	link->state = state;
	node_touch(link->node[SPA_DIRECTION_OUTPUT]);
}

static struct object *add_node(struct graph *graph, uint32_t id, const struct spa_dict *props)
{
	struct node *node = new_object(graph, id, OBJECT_NODE, sizeof(*node), props);

	for (int side = 0; side < 2; side++) {
		spa_list_init(&node->ports[side]);
		spa_list_init(&node->links[side]);
	}
	spa_list_init(&node->in_sinks);
	spa_list_init(&node->in_grouped);
	spa_list_init(&node->in_fed);
	spa_list_init(&node->in_touched);
	spa_list_append(&graph->nodes, &node->in_graph);
	classify(node);
	return &node->object;
}

static struct object *add_port(struct graph *graph, uint32_t id, const struct spa_dict *props)
{
	struct node *node = (struct node *)find_by_key(graph, props, PW_KEY_NODE_ID, OBJECT_NODE);

	if (!node || !same(spa_dict_lookup(props, PW_KEY_FORMAT_DSP), DSP_AUDIO))
		return NULL;

	struct port *port = new_object(graph, id, OBJECT_PORT, sizeof(*port), props), *next;

	port->node = node;
	port->direction = same(spa_dict_lookup(props, PW_KEY_PORT_DIRECTION), "in")
	                          ? SPA_DIRECTION_INPUT
	                          : SPA_DIRECTION_OUTPUT;
	port->number = number_in(props, PW_KEY_PORT_ID);
	COPY_TEXT(port->position, or_else(spa_dict_lookup(props, PW_KEY_AUDIO_CHANNEL), "UNK"));
	node_for_each_port(next, node, port->direction)
		if (next->number > port->number)
			break;
	spa_list_append(&next->in_node, &port->in_node);
	mark_change(node);
	return &port->object;
}

static struct object *add_link(struct graph *graph, uint32_t id, const struct spa_dict *props)
{
	static const char *const node_keys[] = { PW_KEY_LINK_INPUT_NODE, PW_KEY_LINK_OUTPUT_NODE };
	static const char *const port_keys[] = { PW_KEY_LINK_INPUT_PORT, PW_KEY_LINK_OUTPUT_PORT };

	for (int side = 0; side < 2; side++)
		if (!find_by_key(graph, props, node_keys[side], OBJECT_NODE))
			return NULL;

	struct link *link = new_object(graph, id, OBJECT_LINK, sizeof(*link), props);

	for (int side = 0; side < 2; side++) {
		link->node[side] =
			(struct node *)find_by_key(graph, props, node_keys[side], OBJECT_NODE);
		link->port[side] =
			(struct port *)find_by_key(graph, props, port_keys[side], OBJECT_PORT);
		spa_list_append(&link->node[side]->links[side], &link->in_node[side]);
	}
	link->client = number_in(props, PW_KEY_CLIENT_ID);
	link->by_hand = same(spa_dict_lookup(props, PW_KEY_OBJECT_PATH), HAND_LINK_PATH);
	touch_link(link);
	return &link->object;
}

static struct object *add_store(struct graph *graph, uint32_t id, const struct spa_dict *props)
{
	static const char *const names[N_STORES] = { "default", "filters", "settings" };

	graph_touch(graph);
	for (int store = 0; store < N_STORES; store++)
		if (same(spa_dict_lookup(props, PW_KEY_METADATA_NAME), names[store]) &&
		    !graph->stores[store])
			return graph->stores[store] = new_object(graph, id, OBJECT_STORE,
			                                         sizeof(struct object), props);
	return NULL;
}

struct object *graph_add(struct graph *graph, uint32_t id, const char *type,
                         const struct spa_dict *props)
{
	if (same(type, PW_TYPE_INTERFACE_Node))
		return add_node(graph, id, props);
	if (same(type, PW_TYPE_INTERFACE_Port))
		return add_port(graph, id, props);
	if (same(type, PW_TYPE_INTERFACE_Link))
		return add_link(graph, id, props);
	if (same(type, PW_TYPE_INTERFACE_Metadata))
		return add_store(graph, id, props);
	if (same(type, PW_TYPE_INTERFACE_Client))
		return new_object(graph, id, OBJECT_CLIENT, sizeof(struct object), props);
	if (same(type, PW_TYPE_INTERFACE_Device) &&
	    same(spa_dict_lookup(props, PW_KEY_MEDIA_CLASS), "Audio/Device"))
		return new_object(graph, id, OBJECT_CARD, sizeof(struct card), props);
	return NULL;
}

static void free_object(struct object *object)
{
	if (object->proxy) {
		spa_hook_remove(&object->listener);
		pw_proxy_destroy(object->proxy);
	}
	*slot_of(object->graph, object->id) = NULL;
	pw_properties_free(object->props);
	free(object);
}

static void remove_link(struct link *link)
{
	for (int side = 0; side < 2; side++)
		spa_list_remove(&link->in_node[side]);
	touch_link(link);
	free_object(&link->object);
}

static void remove_port(struct port *port)
{
	enum spa_direction side = port->direction;
	struct link *link, *next;

	spa_list_for_each_safe(link, next, &port->node->links[side], in_node[side])
		if (link->port[side] == port)
			remove_link(link);
	mark_change(port->node);
	spa_list_remove(&port->in_node);
	free_object(&port->object);
}

static void remove_node(struct node *node)
{
	mark_change(node);
	for (int side = 0; side < 2; side++) {
		struct link *link, *next_link;
		struct port *port, *next_port;

		spa_list_for_each_safe(link, next_link, &node->links[side], in_node[side])
			remove_link(link);
		spa_list_for_each_safe(port, next_port, &node->ports[side], in_node)
			remove_port(port);
	}
	for (int store = 0; store < N_STORES; store++)
		pw_properties_free(node->metadata[store]);
	spa_list_remove(&node->in_graph);
	spa_list_remove(&node->in_sinks);
	spa_list_remove(&node->in_grouped);
	spa_list_remove(&node->in_touched);
	free(node->controls);
	free_object(&node->object);
}

static void remove_store(struct object *object)
{
	for (enum store store = 0; store < N_STORES; store++) {
		if (object->graph->stores[store] != object)
			continue;
		object->graph->stores[store] = NULL;
		graph_clear_metadata(object->graph, store);
	}
	free_object(object);
}

void graph_remove(struct graph *graph, uint32_t id)
{
	struct object **slot = slot_of(graph, id), *object = slot ? *slot : NULL;

	if (!object)
		return;
	switch (object->kind) {
	case OBJECT_NODE:
		remove_node((struct node *)object);
		break;
	case OBJECT_PORT:
		remove_port((struct port *)object);
		break;
	case OBJECT_LINK:
		remove_link((struct link *)object);
		break;
	case OBJECT_STORE:
		remove_store(object);
		break;
	case OBJECT_CARD:
		free(((struct card *)object)->routes);
		free_object(object);
		break;
	case OBJECT_CLIENT:
		free_object(object);
		break;
	}
}

void graph_init(struct graph *graph)
{
	*graph = (struct graph){ 0 };
	pw_array_init(&graph->objects, 4096);
	spa_list_init(&graph->nodes);
	spa_list_init(&graph->sinks);
	spa_list_init(&graph->grouped);
	spa_list_init(&graph->fed);
	spa_list_init(&graph->touched);
}

void graph_clear(struct graph *graph)
{
	for (uint32_t id = 0; slot_of(graph, id); id++)
		graph_remove(graph, id);
	pw_array_clear(&graph->objects);
	for (int store = 0; store < N_STORES; store++)
		pw_properties_free(graph->metadata[store]);
	graph_init(graph);
}

void graph_set_metadata(struct graph *graph, enum store store, uint32_t subject, const char *key,
                        const char *value)
{
	struct node *node = (struct node *)graph_find(graph, subject, OBJECT_NODE);
	struct pw_properties **keys = node ? &node->metadata[store] : &graph->metadata[store];

	if (!node && subject != PW_ID_CORE)
		return;
	if (node)
		mark_change(node);
	else
		graph_touch(graph);
	if (!*keys)
		*keys = must(pw_properties_new(NULL, NULL));
	if (key)
		pw_properties_set(*keys, key, value);
	else
		pw_properties_clear(*keys);
}

void graph_clear_metadata(struct graph *graph, enum store store)
{
	const struct node *node;

	graph_set_metadata(graph, store, PW_ID_CORE, NULL, NULL);
	graph_for_each_node(node, graph)
		if (node->metadata[store])
			pw_properties_clear(node->metadata[store]);
}
