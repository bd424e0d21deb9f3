/* SPDX-License-Identifier: MIT */
/*
 * Writes an instance's config. Velour's module gets the device's channels, the saved values and the
 * properties that routing relies on. All else is copied as the user wrote it.
 */
#include <inttypes.h>
#include <unistd.h>

#include <spa/utils/json.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "ctl/common/paths.h"
#include "ctl/common/timer.h"
#include "ctl/common/util.h"
#include "ctl/daemon/pipewire/card.h"
#include "ctl/daemon/pipewire/spec.h"
#include "ctl/lint/config.h"
#include "ladspa/labels.h"
#include "spa-plugin/positions.h"

#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define LAYOUT_KEYS "audio.position", "audio.channels"
#define TARGET_KEYS "target.object", "node.target", "filter.smart.target"

/*
 * The sink is of no use until the router links its output and enables it. Its path lets `pw-cli
 * set-param velour` find it. WirePlumber 0.4.13 crashes if a sink goes while its suspend timer
 * runs.
 */
static const char sink_props[] = "object.path = velour\n"
				 "priority.session = -1\n"
				 "filter.smart = true\n"
				 "filter.smart.disabled = true\n"
				 "filter.smart.targetable = false\n"
				 "session.suspend-timeout-seconds = 0\n";
/* This hides the output from mixers, and from programs that move every stream. */
static const char output_class[] = "Stream/Output/Audio/Internal";
static const char output_props[] = "node.autoconnect = false\n"
				   "node.passive = true\n"
				   "stream.dont-remix = true\n"
				   "state.restore-target = false\n";
static const char shared_props[] = "media.name = \"Velour effects\"\n"
				   "channelmix.lock-volumes = true\n"
				   "state.restore-props = false\n";

struct writer {
	FILE *stream;
	const struct spec *spec;
	const struct sound *sound;
	struct ladspa_wiring wiring;
	uint32_t order[MAX_PORTS]; /* the device's channel for each of the instance's */
};

static void put_string(const struct writer *writer, const char *text)
{
	size_t size = 6 * strlen(text) + 3;
	char *quoted = must(malloc(size));

	spa_json_encode_string(quoted, (int)size, text);
	fputs(quoted, writer->stream);
	free(quoted);
}

static void put_member(const struct writer *writer, const char *key, const char *text)
{
	fprintf(writer->stream, "%s = ", key);
	put_string(writer, text);
	fputc('\n', writer->stream);
}

static void copy_value(const struct writer *writer, const struct tree *tree)
{
	fwrite(writer->spec->config->text + tree->span.start, 1, tree->span.end - tree->span.start,
	       writer->stream);
	fputc('\n', writer->stream);
}

static void copy_members(const struct writer *writer, const struct tree *object,
                         const char *const *left_out)
{
	tree_for_each(member, object) {
		const char *const *key = left_out;

		while (*key && !same(*key, member->key))
			key++;
		if (*key)
			continue;
		put_string(writer, member->key);
		fputs(" = ", writer->stream);
		copy_value(writer, member);
	}
}

static void put_controls(const struct writer *writer)
{
	const struct ladspa_label *label = writer->wiring.label;

	fputs("control = {\n", writer->stream);
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (writer->sound->values[id] != velour_params[id].def)
			fprintf(writer->stream, "%s = %s\n", velour_params[id].key,
			        number_format(writer->sound->values[id]).text);
	for (int i = 0; label && label->has_positions && i < LADSPA_MAX_CHANNELS; i++)
		fprintf(writer->stream, "%s = %s\n", ladspa_position_controls[i],
		        number_format(writer->wiring.position[i]).text);
	fputs("}\n", writer->stream);
}

static void put_files(const struct writer *writer)
{
	fputs("files = {\n", writer->stream);
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		put_member(writer, velour_assets[id].key, writer->sound->files.path[id]);
	fputs("}\n", writer->stream);
}

/* In a widened graph, the user's two ports come first. */
static void put_ports(const struct writer *writer, const struct tree *node, const char *list,
                      const char *const *ports)
{
	uint32_t first = 0;

	fprintf(writer->stream, "%s = [\n", list);
	if (writer->spec->graph == GRAPH_WIDENED) {
		tree_for_each(port, tree_find(node->parent->parent, list)) {
			copy_value(writer, port);
			first++;
		}
	}
	for (uint32_t c = first; c < writer->spec->layout.count; c++) {
		put_string(writer,
		           path_of("%s:%s", tree_text(node, "name"), ports[writer->wiring.port[c]])
		                   .text);
		fputc('\n', writer->stream);
	}
	fputs("]\n", writer->stream);
}

static void put_graph(const struct writer *writer, const struct tree *graph)
{
	const struct tree *velour = graph_find_velour(graph);
	const struct ladspa_label *label = writer->wiring.label;

	fputs("filter.graph = {\n", writer->stream);
	copy_members(writer, graph, label ? KEYS("nodes", "inputs", "outputs") : KEYS("nodes"));
	fputs("nodes = [\n", writer->stream);
	tree_for_each(node, velour->parent) {
		if (node != velour) {
			copy_value(writer, node);
			continue;
		}
		fputs("{\n", writer->stream);
		copy_members(writer, node, KEYS("control", "label"));
		put_member(writer, "label", label ? label->name : tree_text(node, "label"));
		put_controls(writer);
		fputs("}\n", writer->stream);
	}
	fputs("]\n", writer->stream);
	if (label) {
		put_ports(writer, velour, "inputs", label->inputs);
		put_ports(writer, velour, "outputs", label->outputs);
	}
	fputs("}\n", writer->stream);
}

static void put_stream(const struct writer *writer, const struct tree *args, const char *key,
                       const char *name, const char *media_class, const char *props)
{
	const struct spec *spec = writer->spec;

	fprintf(writer->stream, "%s = {\n", key);
	copy_members(writer, tree_find(args, key),
	             spec->graph == GRAPH_AS_IS ? KEYS(TARGET_KEYS)
	                                        : KEYS(TARGET_KEYS, LAYOUT_KEYS));
	put_member(writer, "node.name", name);
	put_member(writer, "media.class", media_class);
	put_member(writer, "filter.smart.name", name);
	put_member(writer, "node.description", path_of("Velour (%s)", spec->description).text);
	put_member(writer, KEY_DEVICE, spec->device);
	put_member(writer, KEY_ROUTE, spec->route);
	fprintf(writer->stream, KEY_SPEC " = \"%" PRIu64 "\"\n%s%s}\n", spec->fingerprint, props,
	        shared_props);
}

/* Ports that PipeWire's converter would drop are numbered instead, as the native module does. */
static void put_layout(const struct writer *writer)
{
	const struct channel_map *layout = &writer->spec->layout;
	char names[MAX_PORTS * POSITION_BYTES + 1] = "", *end = names;
	struct positions positions;

	for (uint32_t c = 0; c < layout->count; c++)
		end = stpcpy(stpcpy(end, " "), layout->name[writer->order[c]]);
	if (writer->spec->graph != GRAPH_NATIVE &&
	    (positions_parse(&positions, names) < 0 || positions_are_ambiguous(&positions))) {
		end = names;
		for (uint32_t c = 0; c < layout->count; c++)
			end += sprintf(end, " AUX%u", writer->order[c]);
	}
	fprintf(writer->stream, "audio.channels = %u\naudio.position = [%s ]\n", layout->count,
	        names);
}

static struct path card_props(const struct spec *spec)
{
	if (spec->card == 0)
		return (struct path){ 0 };
	return path_of("device.id = %u\n" KEY_CARD_DEVICE " = %d\n", spec->card,
	               own_port_number(spec->device));
}

/* WirePlumber remembers nodes by name, so no two instances have the same one. */
static void put_module(const struct writer *writer, const struct tree *module)
{
	const struct spec *spec = writer->spec;
	const struct tree *args = tree_find(module, "args");
	struct path name = path_of("velour.%.200s.%" PRIu64, spec->device,
	                           timer_now_usec() / USEC_PER_MSEC % 1000000);
	bool as_is = spec->graph == GRAPH_AS_IS;

	fputs("{\n", writer->stream);
	put_member(writer, "name", tree_text(module, "name"));
	fputs("args = {\n", writer->stream);
#define OUR_KEYS TARGET_KEYS, "control", "files", "filter.graph", "capture.props", "playback.props"
	copy_members(writer, args, as_is ? KEYS(OUR_KEYS) : KEYS(OUR_KEYS, LAYOUT_KEYS));
#undef OUR_KEYS
	if (!as_is || !(tree_find(args, "audio.position") ||
	                tree_find(tree_find(args, "capture.props"), "audio.position")))
		put_layout(writer);
	if (spec->graph == GRAPH_NATIVE) {
		put_controls(writer);
		put_files(writer);
	} else {
		put_graph(writer, tree_find(args, "filter.graph"));
	}
	put_stream(writer, args, "capture.props", name.text, spec->media_class,
	           path_of("%s%s", sink_props, card_props(spec).text).text);
	put_stream(writer, args, "playback.props", path_of("%s.output", name.text).text,
	           output_class, output_props);
	fputs("}\n}\n", writer->stream);
}

static void move_to(struct writer *writer, uint32_t place, const char *position)
{
	uint32_t *order = writer->order, at = place;

	while (!same(writer->spec->layout.name[order[at]], position))
		at++;

	uint32_t channel = order[at];

	memmove(order + place + 1, order + place, (at - place) * sizeof(*order));
	order[place] = channel;
}

static void wire(struct writer *writer)
{
	const struct spec *spec = writer->spec;
	const char *names[MAX_PORTS];

	for (uint32_t c = 0; c < spec->layout.count; c++)
		writer->order[c] = c;
	if (spec->graph == GRAPH_WIDENED) {
		move_to(writer, 0, "FL");
		move_to(writer, 1, "FR");
	}
	for (uint32_t c = 0; c < spec->layout.count; c++)
		names[c] = spec->layout.name[writer->order[c]];
	if (spec->graph == GRAPH_PLAIN || spec->graph == GRAPH_WIDENED)
		ladspa_wire(&writer->wiring, names, spec->layout.count);
}

char *spec_format(const struct spec *spec, const struct sound *sound)
{
	const struct tree *root = spec->config->root, *velour = config_find_module(root);
	struct text_buffer buffer;
	struct writer writer = { must(text_open(&buffer)), spec, sound, { 0 }, { 0 } };

	wire(&writer);
	fputs("# Written by velourd for one device. To change it, run `velourctl edit`.\n",
	      writer.stream);
	copy_members(&writer, root, KEYS("context.properties", "context.modules"));
	fputs("context.properties = {\n", writer.stream);
	if (spec->quantum_limit > 0)
		fprintf(writer.stream, "default.clock.quantum-limit = %u\n", spec->quantum_limit);
	copy_members(&writer, tree_find(root, "context.properties"), KEYS(NULL));
	fputs("}\n", writer.stream);
	fputs("context.modules = [\n", writer.stream);
	tree_for_each(module, velour->parent) {
		if (module == velour)
			put_module(&writer, module);
		else
			copy_value(&writer, module);
	}
	fputs("]\n", writer.stream);
	return must(text_close(&buffer));
}
