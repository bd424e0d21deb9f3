/* SPDX-License-Identifier: MIT */
/* list: the keys, with their values, ranges and meanings. */
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "ctl/cli/cli.h"
#include "settings/value.h"

/* A prefix that reaches past "suppress." asks for the hidden rows that it matches. */
static bool is_listed(const struct cli *cli, enum velour_param id, float value)
{
	const struct velour_param_info *info = &velour_params[id];
	const char *prefix = cli->n_args > 0 ? cli->args[0] : "";

	if (strncasecmp(info->key, prefix, strlen(prefix)) != 0)
		return false;
	if (cli->options & OPT_ALL || strlen(prefix) > strcspn(info->key, ".") + 1)
		return true;

	bool is_correction = info->flags & VELOUR_DEVICE && info->flags & VELOUR_SPARSE;

	return !(info->flags & VELOUR_BAND) && (prefix[0] || !is_correction) &&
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
