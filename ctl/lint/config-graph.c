/* SPDX-License-Identifier: MIT */
/* The filter.graph of a filter-chain config. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "ctl/lint/checks.h"
#include "ladspa/labels.h"

#define PLUGIN "velour"

enum port_use {
	GRAPH_INPUT,
	GRAPH_OUTPUT,
	LINK_INPUT, /* a link may also join control ports */
	LINK_OUTPUT,
};

static const struct ladspa_label *label_of(const struct tree *node)
{
	for (size_t i = 0; i < N_LABELS; i++)
		if (strcmp(ladspa_labels[i].name, tree_text(node, "label")) == 0)
			return &ladspa_labels[i];
	return NULL;
}

/* Either sign will do, so that a typo in the other is found on its own line. */
bool node_is_velour(const struct tree *node)
{
	const char *plugin = tree_text(node, "plugin");

	return label_of(node) || strcmp(plugin, PLUGIN) == 0 ||
	       text_ends_with(plugin, "/" PLUGIN ".so");
}

static bool is_builtin(const struct tree *node)
{
	return strcmp(tree_text(node, "type"), "builtin") == 0;
}

const struct tree *graph_find_velour(const struct tree *graph)
{
	const struct tree *found = NULL;

	tree_for_each(node, tree_find(graph, "nodes"))
		if (node_is_velour(node) &&
		    (!found || strcmp(tree_text(node, "name"), PLUGIN) == 0))
			found = node;
	return found;
}

static unsigned line_of(const struct tree *node, const char *key)
{
	const struct tree *member = tree_find(node, key);

	return member ? member->line : node->line;
}

static void check_velour_node(struct config_report *report, const struct tree *node, bool is_main)
{
	const char *plugin = tree_text(node, "plugin");
	float unused[VELOUR_N_PARAMS];

	if (strcmp(tree_text(node, "type"), "ladspa") != 0)
		finding_add(report, line_of(node, "type"), "Velour's node needs type = ladspa");
	if (plugin[0] == '/' && access(plugin, R_OK) < 0)
		finding_add(report, line_of(node, "plugin"), "there is no plugin at %s", plugin);
	else if (plugin[0] != '/' && strcmp(plugin, PLUGIN) != 0)
		finding_add(report, line_of(node, "plugin"),
		            "PipeWire will not find the plugin \"%s\"; write plugin = " PLUGIN,
		            plugin);
	if (!label_of(node))
		finding_add(report, line_of(node, "label"),
		            "unknown label \"%s\"; Velour has %s, %s, %s and %s",
		            tree_text(node, "label"), ladspa_labels[0].name, ladspa_labels[1].name,
		            ladspa_labels[2].name, ladspa_labels[3].name);
	check_controls(report, tree_find(node, "control"), tree_text(node, "name"),
	               is_main ? report->values : unused);
}

static void check_plugin_node(struct config_report *report, const struct tree *node)
{
	const struct tree *block = tree_find(node, "control");

	if (!expect_kind(report, block, TREE_OBJECT))
		return;
	check_plugin_controls(report, block);
	/* The equaliser is what people put beside Velour, and its keys start with capitals. */
	if (is_builtin(node) && strncmp(tree_text(node, "label"), "bq_", strlen("bq_")) == 0)
		check_keys(report, block,
		           NAMES("Freq", "Q", "Gain", "b0", "b1", "b2", "a0", "a1", "a2"),
		           OTHERS_IGNORED);
}

static void check_nodes(struct config_report *report, const struct tree *nodes,
                        const struct tree *velour)
{
	tree_for_each(node, nodes) {
		if (!expect_kind(report, node, TREE_OBJECT))
			continue;
		check_keys(report, node,
		           NAMES("type", "name", "plugin", "label", "control", "config"),
		           OTHERS_IGNORED);
		if (node_is_velour(node))
			check_velour_node(report, node, node == velour);
		else
			check_plugin_node(report, node);
	}
}

/* What a port's check needs to know of a node. */
struct node_entry {
	const char *name;
	size_t length;
	const struct ladspa_label *label;
	bool is_builtin;
};

/* With the nodes sorted by name, a large graph's links take no longer each than a small one's. */
struct node_index {
	struct node_entry *sorted;
	size_t count;
	struct node_entry first, last;
};

static int compare_nodes(const void *first, const void *second)
{
	const struct node_entry *a = first, *b = second;

	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->name, b->name, a->length);
}

static bool index_nodes(struct node_index *index, const struct tree *nodes)
{
	*index = (struct node_index){ .sorted = calloc(tree_count(nodes), sizeof(*index->sorted)) };
	if (!index->sorted)
		return false;
	tree_for_each(node, nodes) {
		const char *name = tree_text(node, "name");

		index->last =
			(struct node_entry){ name, strlen(name), label_of(node), is_builtin(node) };
		index->sorted[index->count++] = index->last;
	}
	index->first = index->sorted[0];
	qsort(index->sorted, index->count, sizeof(*index->sorted), compare_nodes);
	return true;
}

static const struct node_entry *find_node(const struct node_index *nodes, const char *name,
                                          size_t length)
{
	struct node_entry key = { .name = name, .length = length };

	return bsearch(&key, nodes->sorted, nodes->count, sizeof(key), compare_nodes);
}

/* The node that PipeWire takes for a port with no node's name before it. */
static const struct node_entry *default_node(const struct node_index *nodes, enum port_use use)
{
	return use == GRAPH_OUTPUT || use == LINK_INPUT ? &nodes->last : &nodes->first;
}

static bool has_port(const struct ladspa_label *label, const char *name, enum port_use use)
{
	bool is_input = use == GRAPH_INPUT || use == LINK_INPUT;

	for (const char *const *port = is_input ? label->inputs : label->outputs; *port; port++)
		if (strcmp(*port, name) == 0)
			return true;
	if (*name && !name[strspn(name, "0123456789")]) /* by its index */
		return true;
	return (use == LINK_INPUT && velour_param_find(name) >= 0) ||
	       (use == LINK_OUTPUT && strcmp(name, "latency") == 0);
}

static void check_port(struct config_report *report, const struct node_index *nodes,
                       const struct tree *port, enum port_use use)
{
	const char *text = port->text ? port->text : "";
	const char *colon = strchr(text, ':');
	const struct node_entry *named =
		colon ? find_node(nodes, text, (size_t)(colon - text)) : NULL;
	const struct node_entry *node = named ? named : default_node(nodes, use);
	const char *name = named ? colon + 1 : text;
	const struct ladspa_label *label = node->label;

	if (port->kind == TREE_WORD && strcmp(text, "null") == 0)
		return;
	/* Other plugins may have a colon in a port's name. */
	if (colon && !named && (label || node->is_builtin))
		finding_add(report, port->line, "no node is named \"%.*s\"", (int)(colon - text),
		            text);
	else if (label && !has_port(label, name, use))
		finding_add(report, port->line, "%s has no %s port \"%s\"", label->name,
		            use == GRAPH_INPUT || use == LINK_INPUT ? "input" : "output", name);
}

static void check_ports(struct config_report *report, const struct node_index *nodes,
                        const struct tree *ports, enum port_use use)
{
	if (expect_kind(report, ports, TREE_ARRAY))
		tree_for_each(port, ports)
			check_port(report, nodes, port, use);
}

static void check_link(struct config_report *report, const struct node_index *nodes,
                       const struct tree *link)
{
	const struct tree *output = tree_find(link, "output");
	const struct tree *input = tree_find(link, "input");

	if (!expect_kind(report, link, TREE_OBJECT))
		return;
	check_keys(report, link, NAMES("output", "input"), OTHERS_IGNORED);
	if (!output || !input) {
		finding_add(report, link->line, "a link needs an output and an input");
		return;
	}
	check_port(report, nodes, output, LINK_OUTPUT);
	check_port(report, nodes, input, LINK_INPUT);
}

static void check_connections(struct config_report *report, const struct tree *graph)
{
	const struct tree *links = tree_find(graph, "links");
	struct node_index nodes;

	if (!index_nodes(&nodes, tree_find(graph, "nodes"))) {
		finding_add(report, graph->line, "there is no memory to check this graph");
		return;
	}
	check_ports(report, &nodes, tree_find(graph, "inputs"), GRAPH_INPUT);
	check_ports(report, &nodes, tree_find(graph, "outputs"), GRAPH_OUTPUT);
	if (expect_kind(report, links, TREE_ARRAY))
		tree_for_each(link, links)
			check_link(report, &nodes, link);
	free(nodes.sorted);
}

size_t check_graph(struct config_report *report, const struct tree *graph)
{
	const struct tree *nodes = tree_find(graph, "nodes");
	const struct tree *inputs = tree_find(graph, "inputs");
	const struct tree *velour = graph_find_velour(graph);
	const struct ladspa_label *first = label_of(tree_first(nodes));
	size_t n_inputs = tree_count(inputs);

	check_keys(report, graph,
	           NAMES("nodes", "links", "inputs", "outputs", "capture.volumes",
	                 "playback.volumes", "input.volumes", "output.volumes", "n_inputs",
	                 "n_outputs", "inputs.audio.position", "outputs.audio.position"),
	           OTHERS_IGNORED);
	if (!expect_kind(report, nodes, TREE_ARRAY))
		return 0;
	check_nodes(report, nodes, velour);
	check_connections(report, graph);

	while (!inputs && first && first->inputs[n_inputs])
		n_inputs++;
	return n_inputs;
}
