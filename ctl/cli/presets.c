/* SPDX-License-Identifier: MIT */
/* The verbs for presets. Those that only read the files need no service. */
#include "base/file.h"
#include "ctl/cli/cli.h"
#include "settings/preset.h"

static json_object *describe_preset(const struct preset_entry *entry, const char *present)
{
	json_object *row = json_object_new_object();
	struct preset preset;
	struct fault fault;
	bool good = preset_load(entry->name, &preset, &fault) >= 0;

	json_object_object_add(row, "name", json_text(entry->name));
	json_object_object_add(row, "description", json_text(good ? preset.description : ""));
	json_object_object_add(row, "path", json_text(entry->path));
	json_object_object_add(row, "yours", json_object_new_boolean(entry->is_users));
	json_object_object_add(row, "in_use", json_object_new_boolean(same(entry->name, present)));
	json_object_object_add(row, "error", good ? NULL : json_text(fault.text));
	return row;
}

int verb_preset_list(struct cli *cli)
{
	AUTO_JSON json_object *status = NULL;
	AUTO_JSON json_object *rows = json_object_new_array();
	struct preset_list list;
	json_object *row;

	get_status(cli, &status);
	if (preset_list(&list, &cli->fault) < 0)
		return EXIT_FAILED;
	for (size_t i = 0; i < list.count; i++)
		json_object_array_add(rows,
		                      describe_preset(&list.entries[i], text_of(status, "preset")));
	preset_list_free(&list);

	if (cli->options & OPT_JSON) {
		json_print(rows);
		return EXIT_DONE;
	}
	json_for_each(row, rows)
		printf("%-12s  %c %s%s\n", text_of(row, "name"), flag_of(row, "in_use") ? '*' : ' ',
		       text_of(row, "description"), text_of(row, "error"));
	return EXIT_DONE;
}

int verb_preset_load(struct cli *cli)
{
	AUTO_FREE char *name = must(preset_resolve(cli->args[0]));
	struct preset preset;

	if (preset_load(name, &preset, &cli->fault) < 0)
		return EXIT_USAGE;

	int code = call(cli, COMMAND, "LoadPreset", NULL, "s", name);

	if (code == EXIT_DONE && preset.files.path[VELOUR_ASSET_IR][0])
		mention_problem(cli);
	return code;
}

/* A name that no preset can have starts nothing. */
static int call_with_name(struct cli *cli, const char *method)
{
	if (preset_check_name(cli->args[0], &cli->fault) < 0)
		return EXIT_USAGE;
	return call(cli, COMMAND, method, NULL, "s", cli->args[0]);
}

int verb_preset_save(struct cli *cli)
{
	return call_with_name(cli, "SavePreset");
}

int verb_preset_delete(struct cli *cli)
{
	return call_with_name(cli, "DeletePreset");
}

static int step(struct cli *cli, const char *method)
{
	AUTO_JSON json_object *name = NULL;
	int code = call(cli, COMMAND, method, &name, "");

	if (code == EXIT_DONE)
		puts(json_object_get_string(name));
	return code;
}

int verb_preset_next(struct cli *cli)
{
	return step(cli, "NextPreset");
}

int verb_preset_prev(struct cli *cli)
{
	return step(cli, "PreviousPreset");
}

static void print_preset_json(const char *name, const struct preset *preset)
{
	AUTO_JSON json_object *object = json_object_new_object();
	json_object *values = json_object_new_object();

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		if ((preset_holds(id) || preset_brings(preset, id)) &&
		    !velour_param_is_unused(id, preset->values[id]))
			json_object_object_add(values, velour_params[id].key,
			                       json_number(preset->values[id]));
	json_object_object_add(object, "name", json_text(name));
	json_object_object_add(object, "description", json_text(preset->description));
	json_object_object_add(object, "ir", json_text(preset->files.path[VELOUR_ASSET_IR]));
	json_object_object_add(object, "values", values);
	json_print(object);
}

int verb_preset_show(struct cli *cli)
{
	AUTO_JSON json_object *status = NULL;
	int code = cli->n_args > 0 ? EXIT_DONE : get_status(cli, &status);
	AUTO_FREE char *name = must(cli->n_args > 0 ? preset_resolve(cli->args[0])
	                                            : path_format("%s", text_of(status, "preset")));
	struct preset preset;

	if (code != EXIT_DONE)
		return code;
	if (status && !name[0])
		return fail(cli, EXIT_USAGE, "no preset is in use; name one");
	if (preset_load(name, &preset, &cli->fault) < 0)
		return EXIT_USAGE;
	if (cli->options & OPT_JSON) {
		print_preset_json(name, &preset);
		return EXIT_DONE;
	}

	AUTO_FREE char *text = preset_format(&preset);

	if (!text)
		return fail(cli, EXIT_FAILED, "out of memory");
	fputs(text, stdout);
	return EXIT_DONE;
}
