/* SPDX-License-Identifier: MIT */
/* A config's sections and modules, and the streams of Velour's module. */
#include "ctl/lint/config.h"

#include <errno.h>
#include <spa/debug/types.h>
#include <spa/param/audio/type-info.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "ctl/lint/checks.h"
#include "dsp/engine.h"
#include "settings/value.h"

const struct tree *stream_property(const struct tree *args, const char *stream, const char *key)
{
	const struct tree *own = tree_find(tree_find(args, stream), key);

	return own ? own : tree_find(args, key);
}

static bool has_text(const struct tree *tree, const char *text)
{
	return tree && tree->text && strcmp(tree->text, text) == 0;
}

bool has_flag(const struct tree *entry, const char *flag)
{
	tree_for_each(item, tree_find(entry, "flags"))
		if (has_text(item, flag))
			return true;
	return strstr(tree_text(entry, "flags"), flag) != NULL;
}

static void check_stream(struct config_report *report, const struct tree *props)
{
	if (expect_kind(report, props, TREE_OBJECT))
		check_keys(report, props,
		           NAMES("media.class", "node.passive", "filter.smart", "audio.position",
		                 "audio.channels", "target.object", "node.description"),
		           OTHERS_ALLOWED);
}

/* With no class on either side, the filter records the default source and plays it. */
static void check_is_sink(struct config_report *report, const struct tree *args)
{
	const struct tree *capture = tree_find(args, "capture.props");
	const struct tree *class = tree_find(capture, "media.class");
	const char *other = tree_text(tree_find(args, "playback.props"), "media.class");

	if (has_text(class, "Audio/Sink") || (!class && report->engine == CONFIG_NATIVE) ||
	    strncmp(other, "Audio/Source", strlen("Audio/Source")) == 0)
		return;
	finding_add(report,
	            (class     ? class
	             : capture ? capture
	                       : args)
	                    ->line,
	            "capture.props needs media.class = Audio/Sink, or the microphone may be played "
	            "on the speakers");
}

static void check_channel_names(struct config_report *report, const struct tree *position)
{
	size_t left = 0, right = 0;

	tree_for_each(channel, position) {
		const char *name = channel->text ? channel->text : "";

		left += strcmp(name, "FL") == 0;
		right += strcmp(name, "FR") == 0;
		if (spa_debug_type_find_type_short(spa_type_audio_channel, name) == SPA_ID_INVALID)
			finding_add(report, channel->line,
			            "unknown channel \"%s\"; the names are like FL, FR, FC and LFE",
			            name);
	}
	if (left + right > 1 && (left == 0 || right == 0))
		finding_add(report, position->line, "%s is repeated, and %s is lost",
		            left ? "FL" : "FR", left ? "FR" : "FL");
}

/* Given more channels than a graph has inputs, PipeWire copies it, and pairs centre with LFE. */
static void check_channels(struct config_report *report, const struct tree *args, size_t n_inputs)
{
	const struct tree *position = stream_property(args, "capture.props", "audio.position");
	const struct tree *channels = stream_property(args, "capture.props", "audio.channels");
	size_t count = channels && channels->text ? strtoul(channels->text, NULL, 10) : 0;

	if (position && position->kind == TREE_ARRAY) {
		check_channel_names(report, position);
		count = tree_count(position);
		channels = position;
	}
	if (report->engine == CONFIG_NATIVE && channels &&
	    (count < 1 || count > VELOUR_MAX_CHANNELS))
		finding_add(report, channels->line, "Velour takes 1 to %d channels",
		            VELOUR_MAX_CHANNELS);
	else if (count > 0 && n_inputs > 0 && count != n_inputs)
		finding_add(report, channels->line,
		            "the sink has %zu channels, but the graph %zu inputs", count, n_inputs);
}

static void check_velour_module(struct config_report *report, const struct tree *module)
{
	const struct tree *args = tree_find(module, "args");
	const struct tree *control = tree_find(args, "control");
	const struct tree *graph = tree_find(args, "filter.graph");
	size_t n_inputs = 0;

	report->engine = has_text(tree_find(module, "name"), NATIVE_MODULE) ? CONFIG_NATIVE
	                                                                    : CONFIG_FILTER_CHAIN;
	if (!expect_kind(report, args, TREE_OBJECT))
		return;
	check_keys(report, args,
	           NAMES("filter.graph", "control", "files", "capture.props", "playback.props",
	                 "audio.position", "audio.channels", "node.description"),
	           OTHERS_ALLOWED);
	if (report->engine == CONFIG_NATIVE) {
		check_controls(report, control, "velour", report->values);
		if (graph)
			finding_add(report, graph->line, "the native node ignores filter.graph");
	} else {
		n_inputs = check_graph(report, graph);
		if (control)
			finding_add(report, control->line,
			            "control is ignored here; it belongs in Velour's node");
	}
	check_stream(report, tree_find(args, "capture.props"));
	check_stream(report, tree_find(args, "playback.props"));
	check_is_sink(report, args);
	check_channels(report, args, n_inputs);
	check_channel_names(report, tree_find(tree_find(args, "playback.props"), "audio.position"));
}

static bool runs_velour(const struct tree *module)
{
	return has_text(tree_find(module, "name"), NATIVE_MODULE) ||
	       graph_find_velour(tree_find(tree_find(module, "args"), "filter.graph"));
}

const struct tree *config_find_module(const struct tree *root)
{
	tree_for_each(module, tree_find(root, "context.modules"))
		if (runs_velour(module))
			return module;
	return NULL;
}

static void check_module(struct config_report *report, const struct tree *module)
{
	const struct tree *name = tree_find(module, "name");
	const struct tree *args = tree_find(module, "args");
	const char *text = tree_text(module, "name");
	const char *nearest = text_nearest(text, NAMES(FILTER_CHAIN_MODULE, NATIVE_MODULE));

	check_keys(report, module, NAMES("name", "args", "flags", "condition"), OTHERS_IGNORED);
	if (!*text)
		finding_add(report, module->line, "this module has no name");
	else if (nearest && strcmp(nearest, text) != 0)
		finding_add(report, name->line, "unknown module \"%s\"; the nearest is %s", text,
		            nearest);
	else if (!nearest && runs_velour(module))
		finding_add(report, name->line, "a filter.graph needs " FILTER_CHAIN_MODULE);

	/* A typo in one of these keys hides Velour's node from the other checks. */
	if (nearest && !runs_velour(module) && expect_kind(report, args, TREE_OBJECT)) {
		const struct tree *graph = tree_find(args, "filter.graph");

		check_keys(report, args, NAMES("filter.graph"), OTHERS_ALLOWED);
		if (expect_kind(report, graph, TREE_OBJECT))
			check_keys(report, graph, NAMES("nodes"), OTHERS_ALLOWED);
	}
}

static bool loads_before(const struct tree *modules, const struct tree *velour, const char *name)
{
	for (const struct tree *module = tree_first(modules); module != velour;
	     module = module->next)
		if (has_text(tree_find(module, "name"), name))
			return true;
	return false;
}

static bool has_converter(const struct tree *libraries)
{
	tree_for_each(library, libraries)
		if (has_text(library, CONVERTER))
			return true;
	return false;
}

/* A drop-in has none of what a process of its own needs; any other config must have it all. */
static void check_standalone(struct config_report *report, const struct tree *root,
                             const struct tree *velour)
{
	static const char *const needed[] = { MODULE_PREFIX "protocol-native",
		                              MODULE_PREFIX "client-node",
		                              MODULE_PREFIX "adapter" };
	const struct tree *modules = tree_find(root, "context.modules");
	const struct tree *libraries = tree_find(root, "context.spa-libs");
	const char *missing = NULL;

	for (size_t i = 0; i < N_ITEMS(needed); i++) {
		if (loads_before(modules, velour, needed[i]))
			report->standalone = true;
		else
			missing = needed[i];
	}
	if (report->standalone && missing)
		finding_add(report, modules->line, "%s must be loaded before Velour", missing);
	if (report->standalone && !has_converter(libraries))
		finding_add(report, (libraries ? libraries : modules)->line,
		            "context.spa-libs needs audio.convert.* = " CONVERTER);
}

static void check_is_client(struct config_report *report, const struct tree *root)
{
	const struct tree *daemon = tree_find(tree_find(root, "context.properties"), "core.daemon");

	if (report->standalone && has_text(daemon, "true"))
		finding_add(report, daemon->line,
		            "core.daemon makes this a second server; Velour must be a client");
}

/* An object whose factory is missing ends the process. Each of these has a module of its name. */
static void check_objects(struct config_report *report, const struct tree *root)
{
	const struct tree *modules = tree_find(root, "context.modules");

	for (const char *const *module =
	             NAMES(MODULE_PREFIX "spa-node-factory", MODULE_PREFIX "spa-device-factory",
	                   MODULE_PREFIX "link-factory", MODULE_PREFIX "metadata");
	     report->standalone && *module; module++) {
		if (loads_before(modules, NULL, *module))
			continue;
		tree_for_each(object, tree_find(root, "context.objects"))
			if (has_text(tree_find(object, "factory"),
			             *module + strlen(MODULE_PREFIX)) &&
			    !has_flag(object, "nofail") && !tree_find(object, "condition"))
				finding_add(report, object->line, "this object needs %s", *module);
	}
}

static void check_root(struct config_report *report, const struct tree *root, unsigned last_line)
{
	const struct tree *modules = tree_find(root, "context.modules");
	const struct tree *velour = NULL;

	check_keys(report, root,
	           NAMES("context.properties", "context.spa-libs", "context.modules",
	                 "context.objects"),
	           OTHERS_ALLOWED);
	if (!modules)
		finding_add(report, last_line,
		            "there is no context.modules; is the file cut short?");
	if (!modules || !expect_kind(report, modules, TREE_ARRAY))
		return;

	tree_for_each(module, modules) {
		if (!expect_kind(report, module, TREE_OBJECT))
			continue;
		check_module(report, module);
		if (velour && runs_velour(module))
			finding_add(report, module->line,
			            "the module on line %u already runs Velour", velour->line);
		else if (runs_velour(module))
			velour = module;
	}
	if (velour) {
		check_velour_module(report, velour);
		check_standalone(report, root, velour);
		check_is_client(report, root);
		check_objects(report, root);
	} else if (report->n_findings == 0) {
		finding_add(report, modules->line,
		            "no module runs Velour: no node has plugin = velour or label = velour");
	}
}

static bool has_finding(const struct config_report *report, unsigned line)
{
	for (size_t i = 0; i < report->n_findings; i++)
		if (report->findings[i].line == line)
			return true;
	return false;
}

/* PipeWire splits `4,5` in two wherever it stands, which shifts every pair after it. */
static void check_commas(struct config_report *report, const struct tree *root)
{
	for (const struct tree *at = root; at; at = tree_walk(at))
		if (at->kind == TREE_WORD && strchr(at->text, ',') &&
		    !has_finding(report, at->line))
			finding_add(report, at->line, "PipeWire misreads %s; write a decimal point",
			            at->text);
}

int config_check_text(const char *text, size_t length, struct config_report *report)
{
	struct tree *root;
	struct fault fault;
	unsigned line;
	int res = tree_parse(text, length, &root, &line, &fault);

	memset(report, 0, sizeof(*report));
	values_clear(report->values);
	if (res == -EBADMSG) {
		finding_add(report, line, "%s", fault.text);
		return 0;
	}
	if (res < 0)
		return res;
	check_root(report, root, line);
	check_commas(report, root);
	tree_free(root);
	return 0;
}
