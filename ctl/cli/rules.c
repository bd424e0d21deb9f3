/* SPDX-License-Identifier: MIT */
/* The verbs for devices and apps. */
#include "base/text.h"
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
	const char *bound = text_of(row, "preset"), *playing = text_of(row, "playing_preset");
	const char *correction = text_of(row, "correction"), *problem = text_of(row, "problem");
	bool present = flag_of(row, "present");

	printf("%c %s  (%s)", flag_of(row, "in_use") ? '*' : ' ', text_of(row, "id"),
	       present ? text_of(row, "description") : "not plugged in");
	if (playing[0])
		printf("  preset %s%s", playing, flag_of(row, "modified") ? " (changed)" : "");
	if (bound[0])
		printf("  bound to %s", same(bound, playing) ? "it" : bound);
	else if (flag_of(row, "own_settings"))
		printf("  own settings");
	if (correction[0])
		printf("  corrected (%s)", correction);
	if (text_of(row, "inherits_from")[0])
		printf("\n    with settings from its other profile, %s",
		       text_of(row, "inherits_from"));
	printf("%s%s\n", problem[0] ? "\n    " : "", problem);
}

int verb_device_list(struct cli *cli)
{
	return print_list(cli, "ListDevices", print_device);
}

static int count_changed_devices(struct cli *cli)
{
	AUTO_JSON json_object *rows = NULL;
	json_object *row;
	int count = 0;

	if (call(cli, COMMAND, "ListDevices", &rows, "") == EXIT_DONE)
		json_for_each(row, rows)
			count += flag_of(row, "own_changes");
	return count;
}

/* `preset` is NULL to unbind. */
static int rebind(struct cli *cli, const char *preset, const char *device)
{
	int changed = count_changed_devices(cli);
	int code = preset ? call(cli, COMMAND, "BindDevice", NULL, "ss", preset, device)
	                  : call(cli, COMMAND, "UnbindDevice", NULL, "s", device);

	if (code == EXIT_DONE && changed > 0 && count_changed_devices(cli) < changed)
		fputs("velourctl: the changes that this device had are dropped; `velourctl undo` "
		      "brings them back\n",
		      stderr);
	return code;
}

int verb_device_bind(struct cli *cli)
{
	AUTO_FREE char *name = must(preset_resolve(cli->args[0]));
	struct preset preset;

	if (preset_load(name, &preset, &cli->fault) < 0)
		return EXIT_USAGE;
	return rebind(cli, name, or_else(cli->args[1], ""));
}

int verb_device_unbind(struct cli *cli)
{
	return rebind(cli, NULL, or_else(cli->args[0], ""));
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

static bool is_near(const char *typed, const char *name)
{
	return strcasestr(name, typed) || strcasestr(typed, name) ||
	       text_nearest(typed, (const char *[]){ name, NULL });
}

/* A rule for an app that isn't playing is kept, since it may play later. */
static int set_rule(struct cli *cli, const char *method)
{
	AUTO_JSON json_object *rows = NULL;
	const char *typed = cli->args[0], *lead = "; did you mean";
	json_object *row;
	int code = call(cli, COMMAND, method, NULL, "s", typed);

	if (code != EXIT_DONE || call(cli, QUERY, "ListApps", &rows, "") != EXIT_DONE)
		return code;
	json_for_each(row, rows)
		if (flag_of(row, "playing") && text_same(text_of(row, "name"), typed))
			return EXIT_DONE;
	fprintf(stderr, "velourctl: the rule is kept, but no app of that name is playing");
	json_for_each(row, rows) {
		if (!flag_of(row, "playing") || !is_near(typed, text_of(row, "name")))
			continue;
		fprintf(stderr, "%s \"%s\"", lead, text_of(row, "name"));
		lead = " or";
	}
	fputs(same(lead, " or") ? "?\n" : "; `velourctl app list` shows those that are\n", stderr);
	return EXIT_DONE;
}

int verb_app_exclude(struct cli *cli)
{
	cli->excluded_app = cli->args[0];
	return set_rule(cli, "ExcludeApp");
}

int verb_app_include(struct cli *cli)
{
	return set_rule(cli, "IncludeApp");
}
