/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/fit.h"

#include <spa/utils/json.h>

#include "base/file.h"
#include "ctl/common/util.h"
#include "ctl/daemon/host.h"
#include "ctl/lint/config.h"
#include "ctl/lint/tree.h"

#define MAX_EDITS 16

struct edits {
	struct edit {
		struct span replaced;
		char *text;
	} list[MAX_EDITS];
	size_t count;
	bool failed;
};

static void replace(struct edits *edits, struct span span, char *text)
{
	size_t at = edits->count;

	if (!text || at == MAX_EDITS) {
		free(text);
		edits->failed = true;
		return;
	}
	for (; at > 0 && edits->list[at - 1].replaced.start > span.start; at--)
		edits->list[at] = edits->list[at - 1];
	edits->list[at] = (struct edit){ span, text };
	edits->count++;
}

/* Adds to the end of an object or array, if it is there. */
static void append(struct edits *edits, const struct tree *parent, const char *text)
{
	if (parent && !parent->text)
		replace(edits, (struct span){ parent->span.end - 1, parent->span.end - 1 },
		        path_format(" %s ", text));
}

static const struct tree *value_at(const struct tree *root, struct span span)
{
	for (const struct tree *tree = root; tree; tree = tree_walk(tree))
		if (span.end > 0 && tree->span.start == span.start && tree->span.end == span.end)
			return tree;
	return NULL;
}

static unsigned count_channels(const char *layout)
{
	unsigned count = 1;

	for (const char *at = layout; *at; at++)
		count += *at == ' ';
	return count;
}

/* Lengthens `inputs` or `outputs`, or writes it out where the config relies on the default. */
static void add_ports(struct edits *edits, const struct tree *node, const char *list,
                      const char *port, unsigned channels)
{
	const struct tree *graph = node->parent->parent, *ports = tree_find(graph, list);
	const char *name = tree_text(node, "name");
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream) {
		edits->failed = true;
		return;
	}
	if (!ports)
		fprintf(stream, "%s = [ \"%s:%s_l\" \"%s:%s_r\"", list, name, port, name, port);
	for (unsigned c = 3; c <= channels; c++)
		fprintf(stream, " \"%s:%s_%u\"", name, port, c);
	fputs(ports ? "" : " ]", stream);

	AUTO_FREE char *whole = file_end_text(stream, &text);

	edits->failed |= !whole;
	append(edits, ports ? ports : graph, or_else(whole, ""));
}

static bool is_stereo(const struct tree *node, const char *list)
{
	const struct tree *ports = tree_find(node->parent->parent, list);

	return ports ? tree_count(ports) == 2 : tree_count(node->parent) == 1;
}

/* A graph that isn't plain stereo was laid out on purpose, and is left as it is. */
static bool widen_graph(struct edits *edits, const struct tree *label, unsigned channels)
{
	const struct tree *node = label ? label->parent : NULL;

	if (!node || !same(label->text, "velour") || !is_stereo(node, "inputs") ||
	    !is_stereo(node, "outputs"))
		return false;
	replace(edits, label->span, strdup("velour_surround"));
	add_ports(edits, node, "inputs", "in", channels);
	add_ports(edits, node, "outputs", "out", channels);
	return true;
}

/* Replaces a member's value. One that is missing is added only if it is `needed`. */
static void set_member(struct edits *edits, const struct tree *object, const char *key, char *value,
                       bool needed)
{
	const struct tree *member = tree_find(object, key);

	if (member) {
		replace(edits, member->span, value);
		return;
	}

	AUTO_FREE char *text = value ? path_format("%s = %s", key, value) : NULL;

	edits->failed |= !text;
	if (text && needed)
		append(edits, object, text);
	free(value);
}

static void set_layout(struct edits *edits, const struct tree *args, const char *layout)
{
	const struct tree *places[] = {
		args,
		tree_find(args, "capture.props"),
		tree_find(args, "playback.props"),
	};

	for (size_t i = 0; i < N_ITEMS(places); i++) {
		set_member(edits, places[i], "audio.position", path_format("[ %s ]", layout),
		           places[i] == args);
		set_member(edits, places[i], "audio.channels",
		           path_format("%u", count_channels(layout)), false);
	}
}

/* Metadata would do it a moment too late to keep the first sound off a louder device. */
static void set_target(struct edits *edits, const struct tree *args, const char *target)
{
	char quoted[8 * NAME_BYTES];

	if (spa_json_encode_string(quoted, sizeof(quoted), target) < (int)sizeof(quoted))
		set_member(edits, tree_find(args, "playback.props"), "node.target", strdup(quoted),
		           true);
}

static char *apply_edits(struct edits *edits, const char *text)
{
	char *result = NULL;
	size_t size, done = 0;
	FILE *stream = edits->failed ? NULL : open_memstream(&result, &size);

	for (size_t i = 0; i < edits->count; i++) {
		const struct edit *edit = &edits->list[i];

		if (stream) {
			fwrite(text + done, 1, edit->replaced.start - done, stream);
			fputs(edit->text, stream);
		}
		done = edit->replaced.end;
		free(edit->text);
	}
	if (!stream)
		return NULL;
	fputs(text + done, stream);
	return file_end_text(stream, &result);
}

char *config_fit(const char *text, const char *layout, const char *target)
{
	struct config_report report;
	struct edits edits = { 0 };
	struct tree *root = NULL;
	struct fault fault;
	unsigned line;

	if (config_check_text(text, strlen(text), &report) < 0 || report.n_findings > 0 ||
	    tree_parse(text, strlen(text), &root, &line, &fault) < 0)
		return NULL;

	const struct tree *args = value_at(root, report.spans.args);

	if (layout[0] &&
	    (report.engine == CONFIG_NATIVE ||
	     widen_graph(&edits, value_at(root, report.spans.label), count_channels(layout))))
		set_layout(&edits, args, layout);
	if (target[0])
		set_target(&edits, args, target);
	tree_free(root);
	return apply_edits(&edits, text);
}
