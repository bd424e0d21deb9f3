/* SPDX-License-Identifier: MIT */
/* The verbs for switches and values. Arguments are checked here first, so a slip starts nothing. */
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "base/file.h"
#include "ctl/cli/cli.h"
#include "settings/value.h"

#define SWITCH_SUFFIX ".enabled"

static void refuse_switch(struct cli *cli, const char *name)
{
	char *list = NULL;
	size_t size;
	FILE *stream = open_memstream(&list, &size);
	const char *separator = "";

	for (enum velour_param id = 0; stream && id < VELOUR_N_PARAMS; id++) {
		const char *key = velour_params[id].key;

		if (velour_param_switch(id) != (int)id)
			continue;
		fprintf(stream, "%s%.*s", separator, (int)strcspn(key, "."), key);
		separator = ", ";
	}

	AUTO_FREE char *effects = stream ? file_end_text(stream, &list) : NULL;

	fail(cli, EXIT_USAGE, "unknown effect \"%s\"; there are %s", name,
	     or_else(effects, "others"));
}

/* "bass" stands for bass.enabled. The switch's own key will do too. */
static const char *find_switch(struct cli *cli)
{
	const char *name = cli->n_args > 0 ? cli->args[0] : velour_params[VELOUR_ENABLED].key;
	size_t length = strlen(name);

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		const char *key = velour_params[id].key;

		if (velour_params[id].kind == VELOUR_KIND_TOGGLE &&
		    strncasecmp(key, name, length) == 0 &&
		    (!key[length] || same(key + length, SWITCH_SUFFIX)))
			return key;
	}
	refuse_switch(cli, name);
	return NULL;
}

static int set_switch(struct cli *cli, const char *value)
{
	const char *key = find_switch(cli);

	return key ? call(cli, COMMAND, "Set", NULL, "a{ss}", 1, key, value) : EXIT_USAGE;
}

int verb_on(struct cli *cli)
{
	return set_switch(cli, "on");
}

int verb_off(struct cli *cli)
{
	return set_switch(cli, "off");
}

int verb_toggle(struct cli *cli)
{
	AUTO_JSON json_object *on = NULL;
	const char *key = find_switch(cli);
	int code = key ? call(cli, COMMAND, "Toggle", &on, "s", key) : EXIT_USAGE;

	if (code == EXIT_DONE)
		puts(json_object_get_boolean(on) ? "on" : "off");
	return code;
}

int verb_get(struct cli *cli)
{
	AUTO_JSON json_object *value = NULL;
	int id = key_parse(cli->args[0], &cli->fault);
	int code =
		id < 0 ? EXIT_USAGE : call(cli, QUERY, "Get", &value, "s", velour_params[id].key);

	if (code == EXIT_DONE && cli->options & OPT_JSON)
		json_print(value);
	else if (code == EXIT_DONE)
		puts(value_format((enum velour_param)id, (float)json_object_get_double(value))
		             .text);
	return code;
}

/* Splits each KEY=VALUE in two. The caller frees the list; NULL without memory. */
static char **split_assignments(const struct cli *cli, int *count)
{
	char **words = calloc(2 * (size_t)cli->n_args + 1, sizeof(*words));

	for (int i = 0; words && i < cli->n_args; i++) {
		char *rest = cli->args[i];

		if (*count % 2 == 0)
			words[(*count)++] = strsep(&rest, "=");
		if (rest)
			words[(*count)++] = rest;
	}
	return words;
}

static void hint_if_unheard(struct cli *cli, enum velour_param id)
{
	const char *key = velour_params[id].key;
	int toggle = velour_param_switch(id);
	float values[VELOUR_N_PARAMS];

	if (toggle < 0 || toggle == (int)id || get_values(cli, values) != EXIT_DONE ||
	    values[toggle] != 0)
		return;
	fprintf(stderr, "velourctl: %s changes nothing until `velourctl on %.*s`\n", key,
	        (int)strcspn(velour_params[toggle].key, "."), velour_params[toggle].key);
}

/* Other tools take "+2" for a step. */
static void hint_if_signed(const char *key, const char *text)
{
	struct change change;
	struct fault ignored;

	if (text[0] != '+' || change_parse(key, text, &change, &ignored) < 0 || change.is_step)
		return;
	fprintf(stderr, "velourctl: %s is now %s; to raise it by that much, write %s+\n",
	        velour_params[change.id].key,
	        value_format_with_unit(change.id, (float)change.amount).text, text + 1);
}

static int set_pairs(struct cli *cli, char *const *words, int count)
{
	struct change change = { 0 };

	if (count % 2)
		return fail(cli, EXIT_USAGE,
		            "\"%s\" is left over; give pairs of key and value, as in bass.gain 6dB",
		            words[count - 1]);
	for (int i = 0; i < count; i += 2)
		if (change_parse(words[i], words[i + 1], &change, &cli->fault) < 0)
			return EXIT_USAGE;

	int code = call_with_list(cli, "Set", "{ss}", words);

	if (code != EXIT_DONE)
		return code;
	for (int i = 0; i < count; i += 2)
		hint_if_signed(words[i], words[i + 1]);
	hint_if_unheard(cli, change.id);
	return EXIT_DONE;
}

int verb_set(struct cli *cli)
{
	int count = 0;
	char **words = split_assignments(cli, &count);
	int code = words ? set_pairs(cli, words, count) : fail(cli, EXIT_FAILED, "out of memory");

	free(words);
	return code;
}

int verb_reset(struct cli *cli)
{
	for (int i = 0; i < cli->n_args; i++)
		if (key_parse(cli->args[i], &cli->fault) < 0)
			return EXIT_USAGE;
	return call_with_list(cli, "Reset", "s", cli->args);
}

static int step_history(struct cli *cli, const char *method, const char *done)
{
	AUTO_JSON json_object *change = NULL;
	int code = call(cli, COMMAND, method, &change, "");

	if (code == EXIT_DONE)
		printf("%s: %s\n", done, json_object_get_string(change));
	return code;
}

int verb_undo(struct cli *cli)
{
	return step_history(cli, "Undo", "undone");
}

int verb_redo(struct cli *cli)
{
	return step_history(cli, "Redo", "redone");
}

int verb_action(struct cli *cli)
{
	AUTO_JSON json_object *heeded = NULL;
	int code = call(cli, COMMAND, "Action", &heeded, "");

	if (code == EXIT_DONE && !json_object_get_boolean(heeded))
		fputs("velourctl: actions change nothing until `velourctl on action`\n", stderr);
	return code;
}

/* A prefix that reaches past "suppress." asks for the hidden rows that it matches. */
static bool is_listed(const struct cli *cli, enum velour_param id, float value)
{
	const struct velour_param_info *info = &velour_params[id];
	const char *prefix = cli->n_args > 0 ? cli->args[0] : "";

	if (strncasecmp(info->key, prefix, strlen(prefix)) != 0)
		return false;
	if (cli->options & OPT_ALL || strlen(prefix) > strcspn(info->key, ".") + 1)
		return true;
	return !(info->flags & VELOUR_BAND) && (prefix[0] || !(info->flags & VELOUR_DEVICE)) &&
	       !velour_param_is_unused(id, value);
}

static json_object *describe_key(const struct velour_param_info *info, float value)
{
	static const char *const kinds[] = {
		[VELOUR_KIND_TOGGLE] = "toggle",   [VELOUR_KIND_CHOICE] = "choice",
		[VELOUR_KIND_COUNTER] = "counter", [VELOUR_KIND_LINEAR] = "linear",
		[VELOUR_KIND_LOG] = "log",
	};
	json_object *row = json_object_new_object();
	json_object *choices = info->choices ? json_object_new_array() : NULL;

	for (size_t i = 0; info->choices && info->choices[i]; i++)
		json_object_array_add(choices, json_text(info->choices[i]));
	json_object_object_add(row, "key", json_text(info->key));
	json_object_object_add(row, "value", isnan(value) ? NULL : json_number(value));
	json_object_object_add(row, "kind", json_text(kinds[info->kind]));
	json_object_object_add(row, "default", json_number(info->def));
	json_object_object_add(row, "min", json_number(info->min));
	json_object_object_add(row, "max", json_number(info->max));
	json_object_object_add(row, "unit", json_text(info->unit));
	json_object_object_add(row, "choices", choices);
	json_object_object_add(row, "help", json_text(info->help));
	return row;
}

static void print_row(const char *key, const char *value, const char *range, const char *help)
{
	printf("%-26s %-10s %-22s  %s\n", key, value, range, help);
}

int verb_list(struct cli *cli)
{
	AUTO_JSON json_object *rows = json_object_new_array();
	float values[VELOUR_N_PARAMS];
	bool live = get_values(cli, values) == EXIT_DONE;

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		const struct velour_param_info *info = &velour_params[id];

		if (!is_listed(cli, id, values[id]))
			continue;
		json_object_array_add(rows, describe_key(info, values[id]));
		if (cli->options & OPT_JSON)
			continue;
		if (json_object_array_length(rows) == 1)
			print_row("KEY", live ? "VALUE" : "DEFAULT", "RANGE", "MEANING");
		print_row(
			info->key,
			value_format_with_unit(id, isnan(values[id]) ? info->def : values[id]).text,
			range_format(id).text, info->help);
	}
	if (json_object_array_length(rows) == 0)
		return fail(cli, EXIT_USAGE, "no key starts with \"%s\"", cli->args[0]);
	if (cli->options & OPT_JSON)
		json_print(rows);
	return EXIT_DONE;
}
