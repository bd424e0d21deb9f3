/* SPDX-License-Identifier: MIT */
/* The verbs for devices and apps. */
#include "ctl/cli/cli.h"
#include "settings/preset.h"

static int print_list(struct cli *cli, const char *method, void (*print_row)(json_object *))
{
	AUTO_JSON json_object *rows = NULL;
	json_object *row;
	int code = call(cli, QUERY, method, &rows, "");

	if (code != EXIT_DONE)
		return code;
	if (cli->options & OPT_JSON)
		json_print(rows);
	else
		json_for_each(row, rows)
			print_row(row);
	return EXIT_DONE;
}

static void print_device(json_object *row)
{
	const char *preset = text_of(row, "preset"), *problem = text_of(row, "problem");

	printf("%c %s  (%s)", flag_of(row, "in_use") ? '*' : ' ', text_of(row, "id"),
	       flag_of(row, "present") ? text_of(row, "description") : "not plugged in");
	if (preset[0])
		printf("  preset %s", preset);
	else if (flag_of(row, "own_settings"))
		printf("  own settings");
	printf("%s%s\n", problem[0] ? "\n    " : "", problem);
}

int verb_device_list(struct cli *cli)
{
	return print_list(cli, "ListDevices", print_device);
}

int verb_device_bind(struct cli *cli)
{
	struct preset preset;

	if (preset_load(cli->args[0], &preset, &cli->fault) < 0)
		return EXIT_USAGE;
	return call(cli, COMMAND, "BindDevice", NULL, "ss", cli->args[0],
	            or_else(cli->args[1], ""));
}

int verb_device_unbind(struct cli *cli)
{
	return call(cli, COMMAND, "UnbindDevice", NULL, "s", or_else(cli->args[0], ""));
}

static void print_app(json_object *row)
{
	const char *path = flag_of(row, "through") ? "through Velour" : "around Velour";
	const char *reason = text_of(row, "reason");

	printf("%-24s  %s, %s%s%s\n", text_of(row, "name"),
	       flag_of(row, "excluded") ? "excluded" : "included",
	       flag_of(row, "playing") ? path : "not playing", reason[0] ? ": " : "", reason);
}

int verb_app_list(struct cli *cli)
{
	return print_list(cli, "ListApps", print_app);
}

int verb_app_exclude(struct cli *cli)
{
	return call(cli, COMMAND, "ExcludeApp", NULL, "s", cli->args[0]);
}

int verb_app_include(struct cli *cli)
{
	return call(cli, COMMAND, "IncludeApp", NULL, "s", cli->args[0]);
}
