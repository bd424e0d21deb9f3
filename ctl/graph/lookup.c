/* SPDX-License-Identifier: MIT */
/* The look-ups of graph.h. */
#include "ctl/common/util.h"
#include "ctl/graph/graph.h"

struct node *graph_sink_named(const struct graph *graph, const char *name)
{
	struct node *sink;

	graph_for_each_sink(sink, graph)
		if (sink->name[0] && same(sink->name, name))
			return sink;
	return NULL;
}

struct node *graph_sink_by_serial(const struct graph *graph, uint64_t serial)
{
	struct node *sink;

	graph_for_each_sink(sink, graph)
		if (sink->object.serial == serial)
			return sink;
	return NULL;
}

const char *graph_metadata(const struct graph *graph, enum store store, const char *key)
{
	return graph->metadata[store] ? pw_properties_get(graph->metadata[store], key) : NULL;
}

const char *node_metadata(const struct node *node, enum store store, const char *key)
{
	return node->metadata[store] ? pw_properties_get(node->metadata[store], key) : NULL;
}

const char *node_get(const struct node *node, const char *key)
{
	return pw_properties_get(node->object.props, key);
}

bool node_flag(const struct node *node, const char *key)
{
	return pw_properties_get_bool(node->object.props, key, false);
}

static struct object *object_named_by(const struct node *node, const char *key,
                                      enum object_kind kind)
{
	return graph_find(node->object.graph,
	                  pw_properties_get_uint32(node->object.props, key, SPA_ID_INVALID), kind);
}

struct object *node_client(const struct node *node)
{
	return object_named_by(node, PW_KEY_CLIENT_ID, OBJECT_CLIENT);
}

const char *node_or_client_get(const struct node *node, const char *key)
{
	const struct object *client = node_client(node);

	return or_else(node_get(node, key), client ? pw_properties_get(client->props, key) : NULL);
}

pid_t client_pid(const struct object *client)
{
	return client ? pw_properties_get_int32(client->props, PW_KEY_SEC_PID, 0) : 0;
}

pid_t node_pid(const struct node *node)
{
	return client_pid(node_client(node));
}

bool card_is_own(const struct object *card)
{
	return same(pw_properties_get(card->props, PW_KEY_DEVICE_API), OWN_CARD_API);
}

struct card *sink_card(const struct node *sink)
{
	struct object *card = object_named_by(sink, PW_KEY_DEVICE_ID, OBJECT_CARD);

	return card && !card_is_own(card) ? (struct card *)card : NULL;
}

static int32_t card_device_of(const struct node *sink)
{
	return pw_properties_get_int32(sink->object.props, KEY_CARD_DEVICE, -1);
}

bool sink_is_unplugged(const struct node *sink)
{
	const struct card *card = sink_card(sink);

	return card && card->sockets & ~card->plugged & card_device_bit(card_device_of(sink));
}

const struct route *sink_route(const struct node *sink)
{
	const struct card *card = sink_card(sink);
	int32_t device = card_device_of(sink);

	for (uint32_t i = 0; card && i < card->n_routes; i++)
		if (card->routes[i].device == device)
			return &card->routes[i];
	return NULL;
}

const struct volume *sink_volume(const struct node *sink)
{
	const struct route *route = sink_route(sink);

	return route && route->volume.count > 0 ? &route->volume : &sink->channels;
}

void node_channel_map(const struct node *node, enum spa_direction side,
                      struct channel_map *positions)
{
	const struct port *port;

	positions->count = 0;
	node_for_each_port(port, node, side)
		if (positions->count < MAX_PORTS)
			memcpy(positions->name[positions->count++], port->position, POSITION_BYTES);
}

uint32_t node_count_ports(const struct node *node, enum spa_direction side)
{
	const struct port *port;
	uint32_t count = 0;

	node_for_each_port(port, node, side)
		count++;
	return count;
}

struct port *node_port_at(const struct node *node, enum spa_direction side, uint32_t index)
{
	struct port *port;

	node_for_each_port(port, node, side)
		if (index-- == 0)
			return port;
	return NULL;
}

uint32_t port_index(const struct port *port)
{
	const struct port *other;
	uint32_t index = 0;

	node_for_each_port(other, port->node, port->direction) {
		if (other == port)
			break;
		index++;
	}
	return index;
}

static uint32_t session_manager_id(const struct graph *graph)
{
	const struct object *store = graph->stores[STORE_DEFAULT];

	return store ? pw_properties_get_uint32(store->props, PW_KEY_CLIENT_ID, 0) : 0;
}

struct object *graph_session_manager(const struct graph *graph)
{
	return graph_find(graph, session_manager_id(graph), OBJECT_CLIENT);
}

bool link_by_session(const struct link *link)
{
	return link->client != 0 && link->client == session_manager_id(link->object.graph);
}

bool graph_server_is_before(const struct graph *graph, const char *version)
{
	return strverscmp(graph->version, version) < 0;
}
