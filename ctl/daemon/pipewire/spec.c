/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pipewire/spec.h"

#include <sys/stat.h>

#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/graph/topology.h"
#include "ctl/lint/config.h"
#include "dsp/engine.h"
#include "ladspa/labels.h"

static const struct tree *args_of(const struct config *config)
{
	return tree_find(config_find_module(config->root), "args");
}

const char *config_target(const struct config *config)
{
	const struct tree *args = args_of(config);
	const struct tree *targets[] = {
		stream_property(args, "playback.props", "target.object"),
		stream_property(args, "playback.props", "node.target"),
		tree_find(stream_property(args, "capture.props", "filter.smart.target"),
		          "node.name"),
	};

	for (size_t i = 0; i < N_ITEMS(targets); i++)
		if (targets[i] && targets[i]->text && targets[i]->text[0])
			return targets[i]->text;
	return NULL;
}

/* Whether it has other filters, which must not run once for each device. */
static bool runs_once(const struct config *config)
{
	const struct tree *velour = config_find_module(config->root);

	/* Every process needs a few modules, and of those only the scheduler's takes arguments. */
	tree_for_each(module, velour->parent)
		if (module != velour && tree_first(tree_find(module, "args")) &&
		    strncmp(tree_text(module, "name"), "libpipewire-module-rt",
		            strlen("libpipewire-module-rt")) != 0)
			return true;
	return tree_first(tree_find(config->root, "context.objects")) ||
	       tree_first(tree_find(config->root, "context.exec"));
}

int config_check_device(const struct config *config, struct node *device, struct fault *fault)
{
	const char *target = config_target(config);

	if (target && !target_names(target, device))
		return fault_set(fault, -ENOTSUP, "your config plays only to \"%s\"", target);
	if (!target && runs_once(config) && graph_default_device(device->object.graph) != device)
		return fault_set(
			fault, -ENOTSUP,
			"your config has other filters too, so it runs only for the default "
			"device");
	return 0;
}

static bool lists(const struct tree *ports, const char *node, const char *port)
{
	const struct tree *left = tree_first(ports);

	return !ports ||
	       (tree_count(ports) == 2 && same(left->text, path_of("%s:%s_l", node, port).text) &&
	        same(left->next->text, path_of("%s:%s_r", node, port).text));
}

static bool is_plain(const struct tree *graph)
{
	const struct tree *node = graph_find_velour(graph);
	const char *name = tree_text(node, "name");

	return tree_count(node->parent) == 1 &&
	       same(tree_text(node, "label"), ladspa_labels[LABEL_STEREO].name) &&
	       lists(tree_find(graph, "inputs"), name, "in") &&
	       lists(tree_find(graph, "outputs"), name, "out");
}

bool config_has_graph(const struct config *config)
{
	const struct tree *graph = tree_find(args_of(config), "filter.graph");

	return graph && !is_plain(graph);
}

static size_t count_outputs(const struct tree *args)
{
	const struct tree *position = stream_property(args, "playback.props", "audio.position");
	const struct tree *outputs = tree_find(tree_find(args, "filter.graph"), "outputs");

	if (tree_first(position))
		return tree_count(position);
	return outputs ? tree_count(outputs) : 2;
}

bool config_is_mono(const struct config *config)
{
	return config_has_graph(config) && count_outputs(args_of(config)) == 1;
}

static bool can_widen(const struct tree *graph, const struct channel_map *layout)
{
	unsigned front = 0;

	for (uint32_t c = 0; c < layout->count; c++)
		front |= (same(layout->name[c], "FL") ? 1U : 0) |
		         (same(layout->name[c], "FR") ? 2U : 0);
	return front == 3 &&
	       same(tree_text(graph_find_velour(graph), "label"),
	            ladspa_labels[LABEL_STEREO].name) &&
	       tree_count(tree_find(graph, "inputs")) == 2 &&
	       tree_count(tree_find(graph, "outputs")) == 2;
}

static int choose_graph(struct spec *spec, struct fault *fault)
{
	const struct tree *args = args_of(spec->config), *graph = tree_find(args, "filter.graph");
	uint32_t channels = spec->layout.count;
	uint32_t most = graph ? LADSPA_MAX_CHANNELS : VELOUR_MAX_CHANNELS;

	if (graph && !is_plain(graph) && count_outputs(args) == channels)
		spec->graph = GRAPH_AS_IS;
	else if (channels > most)
		return fault_set(fault, -ENOTSUP, "it has %u channels, and Velour takes up to %u",
		                 channels, most);
	else if (!graph)
		spec->graph = GRAPH_NATIVE;
	else if (is_plain(graph))
		spec->graph = GRAPH_PLAIN;
	else if (can_widen(graph, &spec->layout))
		spec->graph = GRAPH_WIDENED;
	else
		return fault_set(fault, -ENOTSUP,
		                 "it has %u channel%s, and the graph in your config plays %zu",
		                 channels, channels == 1 ? "" : "s", count_outputs(args));
	return 0;
}

/*
 * Before PipeWire 0.3.71, a combined output can crash as it takes on a new sink, and with it
 * pipewire-pulse or whatever else runs it. It passes over a duplex node, which apps take for a
 * sink.
 */
const char *spec_media_class(const struct graph *graph)
{
	return graph_has_combined_output(graph) && graph_server_is_before(graph, "0.3.71")
	               ? "Audio/Duplex"
	               : "Audio/Sink";
}

/* A new velourd that an upgrade has brought replaces the instances of the one before it. */
static uint64_t hash_installation(uint64_t hash)
{
	static struct stat self;

	if (self.st_ino == 0)
		stat("/proc/self/exe", &self);
	hash = hash_bytes(hash, &self.st_ino, sizeof(self.st_ino));
	return hash_bytes(hash, &self.st_mtime, sizeof(self.st_mtime));
}

int spec_complete(struct spec *spec, struct fault *fault)
{
	uint64_t hash = hash_installation(HASH_START);

	hash = hash_bytes(hash, &spec->config->stamp, sizeof(spec->config->stamp));
	hash = hash_bytes(hash, spec->route, strlen(spec->route));
	spec->fingerprint = hash_bytes(hash, spec->layout.name,
	                               spec->layout.count * sizeof(spec->layout.name[0]));
	return choose_graph(spec, fault);
}
