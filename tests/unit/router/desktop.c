/* SPDX-License-Identifier: MIT */
#include "tests/unit/router/desktop.h"

#include <pipewire/extensions/metadata.h>

#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/graph/topology.h"

#define SESSION_CLIENT "1000"
#define MAX_ROUNDS 5

static struct object *add(struct desktop *desktop, const char *type, const char *text)
{
	struct pw_properties *props = must(pw_properties_new_string(text));
	uint32_t id = ++desktop->last_id;

	pw_properties_setf(props, PW_KEY_OBJECT_SERIAL, "%u", id);

	struct object *object = must(graph_add(&desktop->registry.graph, id, type, &props->dict));

	if (object->kind == OBJECT_NODE)
		node_describe((struct node *)object, &props->dict);
	pw_properties_free(props);
	return object;
}

void desktop_init(struct desktop *desktop, bool smart)
{
	*desktop = (struct desktop){ .assignments.up = true, .now_usec = USEC_PER_SEC };
	graph_init(&desktop->registry.graph);
	add(desktop, PW_TYPE_INTERFACE_Metadata, "metadata.name=default client.id=" SESSION_CLIENT);
	if (smart)
		add(desktop, PW_TYPE_INTERFACE_Metadata, "metadata.name=filters");
}

void desktop_free(struct desktop *desktop)
{
	graph_clear(&desktop->registry.graph);
	assignments_free(&desktop->assignments);
}

void add_ports(struct desktop *desktop, const struct node *node, const char *direction,
               const char *positions)
{
	char name[POSITION_BYTES];
	int length;

	for (unsigned number = 0; sscanf(positions, "%7s%n", name, &length) == 1; number++) {
		add(desktop, PW_TYPE_INTERFACE_Port,
		    path_of("node.id=%u port.id=%u port.direction=%s audio.channel=%s "
		            "format.dsp=\"32 bit float mono audio\"",
		            node->object.id, number, direction, name)
		            .text);
		positions += length;
	}
}

struct node *add_sink(struct desktop *desktop, const char *name, const char *positions,
                      const char *props)
{
	struct node *sink = (struct node *)add(
		desktop, PW_TYPE_INTERFACE_Node,
		path_of("node.name=%s media.class=Audio/Sink %s", name, props).text);

	add_ports(desktop, sink, "in", positions);
	add_ports(desktop, sink, "out", positions);
	return sink;
}

struct node *add_stream(struct desktop *desktop, enum node_role role, const char *positions,
                        const char *props)
{
	bool plays = role == NODE_PLAYBACK;
	struct node *stream =
		(struct node *)add(desktop, PW_TYPE_INTERFACE_Node,
	                           path_of("node.autoconnect=true media.class=Stream/%s/Audio %s",
	                                   plays ? "Output" : "Input", props)
	                                   .text);

	add_ports(desktop, stream, plays ? "out" : "in", positions);
	return stream;
}

struct node *add_instance(struct desktop *desktop, const struct node *device, const char *positions)
{
	struct path shared = path_of(KEY_DEVICE "=%s node.link-group=%u node.autoconnect=false",
	                             device->name, desktop->last_id);
	struct node *sink = add_sink(desktop, "velour", positions, shared.text);

	add_stream(desktop, NODE_PLAYBACK, positions, shared.text);
	assignments_add(&desktop->assignments, device->name, sink->object.serial);
	return sink;
}

void set_process(struct desktop *desktop, struct node *node, pid_t pid)
{
	const struct object *client =
		add(desktop, PW_TYPE_INTERFACE_Client, path_of(PW_KEY_SEC_PID "=%d", pid).text);

	pw_properties_setf(node->object.props, PW_KEY_CLIENT_ID, "%u", client->id);
}

static void add_link(struct desktop *desktop, const struct port *from, const struct port *to,
                     const char *props)
{
	struct link *link = (struct link *)add(desktop, PW_TYPE_INTERFACE_Link,
	                                       path_of("link.output.node=%u link.output.port=%u "
	                                               "link.input.node=%u link.input.port=%u %s",
	                                               from->node->object.id, from->object.id,
	                                               to->node->object.id, to->object.id, props)
	                                               .text);

	link->state = PW_LINK_STATE_ACTIVE;
}

void session_links(struct desktop *desktop, const struct node *from, const struct node *to)
{
	const struct port *port;

	node_for_each_port(port, from, SPA_DIRECTION_OUTPUT)
		add_link(desktop, port, node_port_at(to, SPA_DIRECTION_INPUT, port_index(port)),
		         "client.id=" SESSION_CLIENT);
}

static void carry_out(struct desktop *desktop, const struct action *action)
{
	if (action->kind == ACTION_UNLINK)
		graph_remove(&desktop->registry.graph, action->link->object.id);
	else if (action->kind == ACTION_LINK)
		add_link(desktop, action->output, action->input,
		         action->marked ? "object.path=\"" HAND_LINK_PATH "\"" : "");
	else if (action->kind == ACTION_SUSPEND)
		node_set_state((struct node *)graph_find(&desktop->registry.graph,
		                                         action->node->object.id, OBJECT_NODE),
		               PW_NODE_STATE_SUSPENDED);
	else if (action->kind == ACTION_METADATA)
		graph_set_metadata(&desktop->registry.graph, action->store,
		                   action->node ? action->node->object.id : PW_ID_CORE, action->key,
		                   action->value);
}

static size_t plan_once(struct desktop *desktop)
{
	struct plan plan;

	plan_make(&plan, &desktop->registry.graph, &desktop->assignments, desktop->now_usec);

	size_t count = plan.count;

	for (size_t i = 0; i < count; i++)
		carry_out(desktop, &plan.actions[i]);
	plan_free(&plan);
	return count;
}

size_t route(struct desktop *desktop)
{
	size_t total = 0, count;

	for (int round = 0; (count = plan_once(desktop)) > 0; round++) {
		if (round == MAX_ROUNDS)
			abort(); /* the policy undoes its own work */
		total += count;
	}
	graph_touch(&desktop->registry.graph);
	for (int round = 0; round < MAX_ROUNDS; round++)
		if (plan_once(desktop) > 0)
			abort(); /* the policy passed over a stream that had work */
	return total;
}

void wait_msec(struct desktop *desktop, uint64_t msec)
{
	desktop->now_usec += msec * USEC_PER_MSEC;
	route(desktop);
}

const char *links_from(const struct node *node)
{
	static struct path text;
	const struct link *link;

	text.text[0] = '\0';
	node_for_each_link(link, node, SPA_DIRECTION_OUTPUT)
		text = path_of("%s%s%s>%s:%s", text.text, text.text[0] ? " " : "",
		               link->port[SPA_DIRECTION_OUTPUT]->position,
		               link->node[SPA_DIRECTION_INPUT]->name,
		               link->port[SPA_DIRECTION_INPUT]->position);
	return text.text;
}
