/* SPDX-License-Identifier: MIT */
/* velourctl: the command line. */
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "ctl/cli/cli.h"
#include "ctl/common/paths.h"
#include "settings/preset.h"

static const char help[] =
	"velourctl up                 put the desktop's sound through Velour (down undoes it)\n"
	"velourctl                    show what is on, and where the sound goes\n"
	"velourctl toggle [EFFECT]    switch all of it, or one effect, such as bass or room\n"
	"velourctl preset load NAME   change the sound (preset list shows the names)\n"
	"velourctl set bass.gain 2+   tune it (list shows the keys)\n"
	"\n"
	"  up [--engine filter-chain|native] [--autostart] [--wait]\n"
	"  down [--autostart]         --autostart: at every login too; --wait: for the server\n"
	"  status [--follow] [--waybar]\n"
	"  on|off|toggle [EFFECT]\n"
	"  get KEY\n"
	"  set KEY VALUE [KEY VALUE...]   values such as 6dB, 2.5kHz, 40%, on, hard, 2+, 2-\n"
	"  reset [KEY...]             back to the config's values\n"
	"  list [--all] [PREFIX]      --all adds the bands that are not in use\n"
	"  help KEY|EFFECT            what it does, its range and its value\n"
	"  undo, redo                 step through your changes\n"
	"  tune                       change the main keys with the arrows, beside the meters\n"
	"  compare [PRESET]           switch to the plain sound or a preset, equally loud\n"
	"  preset list|next|prev, preset load|save|delete NAME, preset show [NAME]\n"
	"  preset import [FILE [NAME]]    from Easy Effects; with no file, all that it has\n"
	"  eq import FILE [DEVICE], eq show|export|clear [DEVICE]    correct a device\n"
	"  ir load FILE [DEVICE], ir show|clear [DEVICE]    the same with an impulse response\n"
	"  device list, device bind PRESET [DEVICE], device unbind [DEVICE]\n"
	"  app list, app exclude|include NAME\n"
	"  action                     fire the action envelope\n"
	"  meter                      levels and cuts, live (native engine)\n"
	"  edit, check [FILE], reload, export    the PipeWire config\n"
	"  doctor                     find out why it doesn't work\n"
	"\n"
	"Commands act on the default device, or on --device NAME. Every query takes --json.\n"
	"Exit codes: 1 bad usage or value, 2 nothing to talk to, 3 the command failed.\n"
	"More in velourctl(1).\n";

#define ANY INT_MAX

/*
 * These verbs need libraries whose loading would slow every hotkey, so a second program has them.
 */
#ifdef IS_FULL_CLI
#define FULL(verb) verb
#else
#define FULL(verb) NULL
#endif

static const struct verb {
	const char *name, *subname;
	int (*run)(struct cli *cli);
	int min_args, max_args;
	unsigned options;
	const char *usage;
} verbs[] = {
	{ "status", NULL, verb_status, 0, 0, OPT_JSON | OPT_FOLLOW | OPT_WAYBAR | OPT_DEVICE,
	  " [--follow] [--json|--waybar]" },
	{ "up", NULL, verb_up, 0, 0, OPT_ENGINE | OPT_AUTOSTART | OPT_WAIT,
	  " [--engine filter-chain|native] [--autostart] [--wait]" },
	{ "down", NULL, verb_down, 0, 0, OPT_AUTOSTART, " [--autostart]" },
	{ "on", NULL, verb_on, 0, 1, OPT_DEVICE, " [EFFECT]" },
	{ "off", NULL, verb_off, 0, 1, OPT_DEVICE, " [EFFECT]" },
	{ "toggle", NULL, verb_toggle, 0, 1, OPT_DEVICE, " [EFFECT]" },
	{ "get", NULL, verb_get, 1, 1, OPT_JSON | OPT_DEVICE, " [--json] KEY" },
	{ "set", NULL, verb_set, 1, ANY, OPT_DEVICE, " KEY VALUE [KEY VALUE...]" },
	{ "reset", NULL, verb_reset, 0, ANY, OPT_DEVICE, " [KEY...]" },
	{ "list", NULL, verb_list, 0, 1, OPT_JSON | OPT_ALL | OPT_DEVICE,
	  " [--all] [--json] [PREFIX]" },
	{ "preset", "list", verb_preset_list, 0, 0, OPT_JSON | OPT_DEVICE, " [--json]" },
	{ "preset", "load", verb_preset_load, 1, 1, OPT_DEVICE, " NAME" },
	{ "preset", "save", verb_preset_save, 1, 1, OPT_DEVICE, " NAME" },
	{ "preset", "delete", verb_preset_delete, 1, 1, 0, " NAME" },
	{ "preset", "next", verb_preset_next, 0, 0, OPT_DEVICE, "" },
	{ "preset", "prev", verb_preset_prev, 0, 0, OPT_DEVICE, "" },
	{ "preset", "show", verb_preset_show, 0, 1, OPT_JSON | OPT_DEVICE, " [--json] [NAME]" },
	{ "device", "list", verb_device_list, 0, 0, OPT_JSON, " [--json]" },
	{ "device", "bind", verb_device_bind, 1, 2, OPT_DEVICE, " PRESET [DEVICE]" },
	{ "device", "unbind", verb_device_unbind, 0, 1, OPT_DEVICE, " [DEVICE]" },
	{ "app", "list", verb_app_list, 0, 0, OPT_JSON, " [--json]" },
	{ "app", "exclude", verb_app_exclude, 1, 1, 0, " NAME" },
	{ "app", "include", verb_app_include, 1, 1, 0, " NAME" },
	{ "action", NULL, verb_action, 0, 0, OPT_DEVICE, "" },
	{ "preset", "import", FULL(verb_preset_import), 0, 2, 0, " [FILE [NAME]]" },
	{ "eq", "show", verb_eq_show, 0, 1, OPT_JSON | OPT_DEVICE, " [--json] [DEVICE]" },
	{ "eq", "import", verb_eq_import, 1, 2, OPT_DEVICE, " FILE [DEVICE]" },
	{ "eq", "export", verb_eq_export, 0, 1, OPT_DEVICE, " [DEVICE]" },
	{ "eq", "clear", verb_eq_clear, 0, 1, OPT_DEVICE, " [DEVICE]" },
	{ "ir", "show", FULL(verb_ir_show), 0, 1, OPT_JSON | OPT_DEVICE, " [--json] [DEVICE]" },
	{ "ir", "load", FULL(verb_ir_load), 1, 2, OPT_DEVICE, " FILE [DEVICE]" },
	{ "ir", "clear", FULL(verb_ir_clear), 0, 1, OPT_DEVICE, " [DEVICE]" },
	{ "undo", NULL, verb_undo, 0, 0, 0, "" },
	{ "redo", NULL, verb_redo, 0, 0, 0, "" },
	{ "help", NULL, verb_help, 1, 1, OPT_DEVICE, " [KEY|EFFECT]" },
	{ "compare", NULL, FULL(verb_compare), 0, 1, OPT_DEVICE, " [PRESET]" },
	{ "tune", NULL, FULL(verb_tune), 0, 0, OPT_DEVICE, "" },
	{ "meter", NULL, FULL(verb_meter), 0, 0, OPT_JSON | OPT_DEVICE, " [--json]" },
	{ "edit", NULL, verb_edit, 0, 0, OPT_ENGINE, " [--engine filter-chain|native]" },
	{ "check", NULL, verb_check, 0, 1, OPT_JSON | OPT_ENGINE,
	  " [--json] [--engine filter-chain|native] [FILE]" },
	{ "reload", NULL, verb_reload, 0, 0, 0, "" },
	{ "export", NULL, verb_export, 0, 0, OPT_JSON | OPT_DEVICE, " [--json]" },
	{ "doctor", NULL, verb_doctor, 0, 0, OPT_JSON | OPT_DEVICE, " [--json]" },
};

/* In the order of enum option_bit. */
static const char *const option_names[] = {
	"--json",   "--follow", "--waybar", "--all",     "--autostart", "--wait",
	"--engine", "--device", "--help",   "--version", NULL,
};

static int unknown(struct cli *cli, const char *what, const char *typed, const char *const *names)
{
	const char *nearest = text_nearest(typed, names);

	if (nearest)
		return fail(cli, EXIT_USAGE, "unknown %s \"%s\"; the nearest is %s", what, typed,
		            nearest);
	return fail(cli, EXIT_USAGE, "unknown %s \"%s\"; see `velourctl --help`", what, typed);
}

/* Takes the option at `**rest`, and moves past any value that it has. */
static int take_option(struct cli *cli, char ***rest)
{
	struct path typed = path_of("%.*s", (int)strcspn(**rest, "="), **rest);
	const char *name = typed.text, *equals = strchr(**rest, '='),
		   *value = equals ? equals + 1 : NULL;
	unsigned at = 0;

	if (same(name, "-h"))
		name = "--help";
	while (option_names[at] && !same(option_names[at], name))
		at++;
	if (!option_names[at])
		return unknown(cli, "option", name, option_names);
	cli->options |= 1U << at;
	if (!(1U << at & (OPT_ENGINE | OPT_DEVICE)))
		return value ? fail(cli, EXIT_USAGE, "%s takes no value", name) : EXIT_DONE;
	if (!value && (*rest)[1])
		value = *++*rest;
	if (1U << at == OPT_DEVICE) {
		cli->device = value;
		return value && value[0]
		               ? EXIT_DONE
		               : fail(cli, EXIT_USAGE,
		                      "--device takes a name from `velourctl device list`");
	}
	cli->engine = value;
	if (same(cli->engine, ENGINE_FILTER_CHAIN) || same(cli->engine, ENGINE_NATIVE))
		return EXIT_DONE;
	return fail(cli, EXIT_USAGE, "--engine takes " ENGINE_FILTER_CHAIN " or " ENGINE_NATIVE);
}

/* getopt would take the value -1 for an option. Only -h and words with two dashes are. */
static int split_options(struct cli *cli, char **argv, char **words)
{
	bool ended = false;
	int code = EXIT_DONE;

	cli->args = words;
	for (char **rest = argv; code == EXIT_DONE && *rest; rest++) {
		if (ended || (strncmp(*rest, "--", 2) != 0 && !same(*rest, "-h")))
			cli->args[cli->n_args++] = *rest;
		else if (same(*rest, "--"))
			ended = true;
		else
			code = take_option(cli, &rest);
	}
	cli->args[cli->n_args] = NULL;
	return code;
}

static const char *shift(struct cli *cli, const char *otherwise)
{
	if (cli->n_args == 0)
		return otherwise;
	cli->n_args--;
	return *cli->args++;
}

/* Looks among the verbs, or among the subverbs of `group`. */
static const struct verb *find_verb(struct cli *cli, const char *group, const char *word)
{
	const char *names[N_ITEMS(verbs) + 1] = { NULL };
	size_t count = 0;

	for (const struct verb *verb = verbs; verb < verbs + N_ITEMS(verbs); verb++) {
		if (group && !same(verb->name, group))
			continue;
		names[count] = group ? verb->subname : verb->name;
		if (same(names[count++], word))
			return verb;
	}
	if (same(group, "preset") && preset_load(word, &(struct preset){ 0 }, &cli->fault) >= 0)
		fail(cli, EXIT_USAGE, "to load it, write `velourctl preset load %s`", word);
	else
		unknown(cli, "command", word, names);
	return NULL;
}

static int run(struct cli *cli, char *const *argv)
{
	const char *word = shift(cli, "status");

	if (cli->options & (OPT_HELP | OPT_VERSION) || (same(word, "help") && cli->n_args == 0)) {
		fputs(cli->options & OPT_VERSION ? "velourctl " VELOUR_VERSION "\n" : help, stdout);
		return EXIT_DONE;
	}

	const struct verb *verb = find_verb(cli, NULL, word);

	if (verb && verb->subname)
		verb = find_verb(cli, word, shift(cli, verb->subname));
	if (!verb)
		return EXIT_USAGE;
	if (cli->n_args < verb->min_args || cli->n_args > verb->max_args ||
	    cli->options & ~verb->options)
		return fail(cli, EXIT_USAGE, "usage: velourctl %s%s%s%s", verb->name,
		            verb->subname ? " " : "", or_else(verb->subname, ""), verb->usage);
	if (!verb->run) {
		execv(program_path(FULL_CLI_NAME).text, argv);
		return fail(cli, EXIT_FAILED, "cannot run %s: %s", program_path(FULL_CLI_NAME).text,
		            strerror(errno));
	}

	int code = verb->run(cli);

	/* A verb that listens leaves handlers behind whose data has gone. */
	if (code == EXIT_DONE && !cli->has_listened)
		mention_rises(cli);
	return code;
}

int main(int argc, char **argv)
{
	struct cli cli = { 0 };
	char **words = calloc((size_t)argc + 1, sizeof(*words));
	int code = words ? split_options(&cli, argv + (argc > 0), words) : EXIT_FAILED;

	if (code == EXIT_DONE)
		code = run(&cli, argv);
	if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_DONE)
		code = fail(&cli, EXIT_FAILED, "cannot write the output: %s", strerror(errno));
	if (code != EXIT_DONE && cli.fault.text[0])
		fprintf(stderr, "velourctl: %s\n", cli.fault.text);
	free(words);
	free(cli.object);
	sd_bus_flush_close_unref(cli.bus);
	return code;
}
