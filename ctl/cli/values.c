/* SPDX-License-Identifier: MIT */
/* The verbs for switches and values. Arguments are checked here first, so a slip starts nothing. */
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/cli/cli.h"
#include "settings/value.h"

#define SWITCH_SUFFIX ".enabled"

static void refuse_switch(struct cli *cli, const char *name)
{
	struct text_buffer buffer;
	FILE *stream = must(text_open(&buffer));
	const char *separator = "";

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		const char *key = velour_params[id].key;

		if (velour_param_switch(id) != (int)id)
			continue;
		fprintf(stream, "%s%.*s", separator, (int)strcspn(key, "."), key);
		separator = ", ";
	}

	AUTO_FREE char *effects = must(text_close(&buffer));

	fail(cli, EXIT_USAGE, "unknown effect \"%s\"; there are %s", name, effects);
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
