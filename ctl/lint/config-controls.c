/* SPDX-License-Identifier: MIT */
/* Control blocks: checking and writing them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/lint/checks.h"
#include "ladspa/labels.h"
#include "settings/value.h"

#define NAME_BYTES 256 /* as in filter-chain */
#define MAX_LISTED_CONTROLS 1024

/* PipeWire takes nothing else for a control: no unit, no quotes, no `off`. */
static bool is_plain_number(const struct tree *value, double *number)
{
	const char *end;

	if (value->kind != TREE_WORD)
		return false;
	*number = number_parse(value->text, &end);
	return !*end && isfinite(*number);
}

/* A key may also be written as "NODE:key". */
static int control_id(struct config_report *report, const struct tree *control,
                      const char *node_name)
{
	size_t length = strlen(node_name);
	bool prefixed =
		strncmp(control->key, node_name, length) == 0 && control->key[length] == ':';
	const char *key = prefixed ? control->key + length + 1 : control->key;
	struct fault fault;
	int id = key_parse(key, &fault);

	if (id < 0)
		finding_add(report, control->line, "%s", fault.text);
	else if (strcmp(key, velour_params[id].key) != 0)
		finding_add(report, control->line, "PipeWire ignores \"%s\"; write %s", key,
		            velour_params[id].key);
	return id;
}

static float control_value(struct config_report *report, const struct tree *control,
                           enum velour_param id)
{
	const char *quote = control->kind == TREE_STRING ? "\"" : "";
	const char *text = control->text ? control->text : "...";
	struct fault fault;
	double number;
	float meant;

	if (is_plain_number(control, &number)) {
		if (value_check(id, number, &fault) == 0)
			return (float)number;
	} else if (value_parse(id, text, &meant, &fault) == 0) {
		fault_set(&fault, 0, "PipeWire %s %s = %s%s%s; write %s",
		          strchr(text, ',') ? "misreads" : "ignores", velour_params[id].key, quote,
		          text, quote, number_format(meant).text);
	}
	finding_add(report, control->line, "%s", fault.text);
	return NAN;
}

/* Returns false if the control is not one of those that name velour_surround's channels. */
static bool check_position(struct config_report *report, const struct tree *control)
{
	const char *label = tree_text(control->parent->parent, "label");
	size_t port = 0;
	double number;

	while (port < LADSPA_MAX_CHANNELS &&
	       strcmp(control->key, ladspa_position_controls[port]) != 0)
		port++;
	if (port == LADSPA_MAX_CHANNELS || strcmp(label, ladspa_labels[LABEL_SURROUND].name) != 0)
		return false;
	if (!is_plain_number(control, &number) || number != round(number) ||
	    number < POSITION_UNUSED || number >= POSITION_FIRST + VELOUR_N_POSITIONS)
		finding_add(report, control->line, "%s needs a whole number from %d to %d",
		            control->key, POSITION_UNUSED, POSITION_FIRST + VELOUR_N_POSITIONS - 1);
	return true;
}

void check_controls(struct config_report *report, const struct tree *block, const char *node_name,
                    float values[VELOUR_N_PARAMS])
{
	unsigned line_of[VELOUR_N_PARAMS] = { 0 };

	if (!expect_kind(report, block, TREE_OBJECT))
		return;
	tree_for_each(control, block) {
		/* Looking for the nearest key takes time, and nobody would see the result. */
		if (report->n_findings == CONFIG_MAX_FINDINGS)
			return;
		if (check_position(report, control))
			continue;

		int id = control_id(report, control, node_name);

		if (id < 0)
			continue;
		if (line_of[id])
			finding_add(report, control->line, "%s is already set on line %u",
			            velour_params[id].key, line_of[id]);
		line_of[id] = control->line;
		values[id] = control_value(report, control, (enum velour_param)id);
	}
}

void check_plugin_controls(struct config_report *report, const struct tree *block)
{
	double number;

	tree_for_each(control, block)
		if (!is_plain_number(control, &number))
			finding_add(report, control->line,
			            "%s needs a plain number, with no unit, comma or quotes",
			            control->key);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool has_name(char **names, size_t n_names, const char *name)
{
	return bsearch(&name, names, n_names, sizeof(*names), compare_names) != NULL;
}

static void report_unknown_control(struct config_report *report, const struct tree *control,
                                   const char *prefix, char **names, size_t n_names)
{
	const char *label = tree_text(control->parent->parent, "label");
	const char *own[MAX_LISTED_CONTROLS + 1] = { NULL };
	struct fault list = { "" };
	size_t count = 0;

	for (size_t i = 0; i < n_names && count < MAX_LISTED_CONTROLS; i++) {
		if (strncmp(names[i], prefix, strlen(prefix)) != 0 ||
		    (i > 0 && strcmp(names[i], names[i - 1]) == 0)) /* 1.4 gives each twice */
			continue;
		own[count] = names[i] + strlen(prefix);
		fault_set(&list, 0, "%s%s\"%s\"", list.text, count ? ", " : "", own[count]);
		count++;
	}

	const char *nearest = text_nearest(control->key, own);

	if (nearest)
		finding_add(report, control->line,
		            "%s has no control \"%s\"; the nearest is \"%s\"", label, control->key,
		            nearest);
	else
		finding_add(report, control->line, "%s has no control \"%s\"; it has %s", label,
		            control->key, count ? list.text : "none");
}

void check_control_names(struct config_report *report, const struct tree *graph, char **names,
                         size_t n_names)
{
	if (n_names == 0)
		return;
	qsort(names, n_names, sizeof(*names), compare_names);
	tree_for_each(node, tree_find(graph, "nodes")) {
		const char *node_name = tree_text(node, "name");
		char prefix[NAME_BYTES], name[2 * NAME_BYTES];

		snprintf(prefix, sizeof(prefix), "%s%s", node_name, *node_name ? ":" : "");
		tree_for_each(control, tree_find(node, "control")) {
			if (!control->key || report->n_findings == CONFIG_MAX_FINDINGS)
				return;
			/* A key may also be a control's index, or have a node's name before it. */
			snprintf(name, sizeof(name), "%s%s", prefix, control->key);
			if (control->key[strspn(control->key, "0123456789")] &&
			    !has_name(names, n_names, name) &&
			    !has_name(names, n_names, control->key))
				report_unknown_control(report, control, prefix, names, n_names);
		}
	}
}

char *config_export(const float values[VELOUR_N_PARAMS])
{
	struct text_buffer buffer;
	FILE *out = text_open(&buffer);

	if (!out)
		return NULL;
	fputs("control = {\n", out);
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if (!(velour_params[id].flags & VELOUR_UNSAVED) &&
		    !velour_param_is_unused(id, values[id]))
			fprintf(out, "    %-26s = %s\n", velour_params[id].key,
			        number_format(velour_param_clamp(id, values[id])).text);
	fputs("}\n", out);
	return text_close(&buffer);
}
