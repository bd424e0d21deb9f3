/* SPDX-License-Identifier: MIT */
/* The verbs for the PipeWire config. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/cli/cli.h"
#include "ctl/common/paths.h"
#include "ctl/lint/verify.h"
#include "settings/state.h"

/* state_load() would set a damaged file aside, which is the service's job. */
static void read_state(struct state *state)
{
	AUTO_FREE char *path = path_in_state("state.json");
	AUTO_FREE char *text = NULL;
	struct fault ignored;
	int length = path ? file_read(path, &text, &ignored) : -ENOENT;

	state_init(state);
	if (length >= 0)
		state_parse(text, (size_t)length, state, &ignored);
}

const char *engine_in_use(const struct cli *cli)
{
	AUTO(state_free) struct state state;

	read_state(&state);
	return or_else(cli->engine, state_engine(&state));
}

/* Someone who has chosen no engine gets filter-chain, where a graph of their own can go. */
static const char *engine_to_edit(const struct cli *cli)
{
	AUTO(state_free) struct state state;

	read_state(&state);
	if (cli->engine || state.engine || access(users_config_path(ENGINE_NATIVE).text, F_OK) == 0)
		return engine_in_use(cli);
	return ENGINE_FILTER_CHAIN;
}

static void print_report_json(const char *path, const struct config_report *report)
{
	AUTO_JSON json_object *object = json_object_new_object();
	json_object *findings = json_object_new_array();

	for (size_t i = 0; i < report->n_findings; i++) {
		json_object *finding = json_object_new_object();

		json_object_object_add(finding, "line",
		                       json_object_new_int64(report->findings[i].line));
		json_object_object_add(finding, "cause", json_text(report->findings[i].cause.text));
		json_object_array_add(findings, finding);
	}
	json_object_object_add(object, "file", json_text(path));
	json_object_object_add(object, "findings", findings);
	json_print(object);
}

static int check(struct cli *cli, const char *path)
{
	struct config_report report;
	struct fault line;

	export_plugin_folders();

	int res = verify_config(path, &report, &cli->fault);

	if (res < 0)
		return res == -ENOEXEC ? EXIT_FAILED : EXIT_USAGE;
	if (cli->options & OPT_JSON)
		print_report_json(path, &report);
	for (size_t i = 0; !(cli->options & OPT_JSON) && i < report.n_findings; i++) {
		finding_format(path, &report.findings[i], &line);
		puts(line.text);
	}
	return report.n_findings > 0 ? EXIT_USAGE : EXIT_DONE;
}

int verb_check(struct cli *cli)
{
	struct path usual = config_path(engine_in_use(cli));
	const char *path = or_else(cli->args[0], usual.text);
	int code = check(cli, path);

	if (code == EXIT_DONE && !(cli->options & OPT_JSON))
		printf("%s: no faults found\n", path);
	return code;
}

int verb_reload(struct cli *cli)
{
	int code = call(cli, COMMAND, "Reload", NULL, "");

	if (code == EXIT_DONE)
		mention_problem(cli);
	return code;
}

static int copy_shipped_config(const char *engine, const char *path, struct fault *fault)
{
	AUTO_FREE char *text = NULL;
	int res = file_read(shipped_config_path(engine).text, &text, fault);

	if (res < 0)
		return res;
	return file_write(path, text, (size_t)res, fault);
}

/* The variable is a command line, so a shell reads it. The path is passed apart from that. */
static int run_editor(struct cli *cli, const char *path)
{
	int status = 0;
	pid_t pid = fork();

	if (pid == 0) {
		execl("/bin/sh", "sh", "-c", "eval \"${VISUAL:-${EDITOR:-vi}}\" '\"$1\"'", "sh",
		      path, NULL);
		_exit(EXIT_FAILED);
	}
	/* Ctrl-C is the editor's while it runs. */
	signal(SIGINT, SIG_IGN);
	if (pid > 0)
		waitpid(pid, &status, 0);
	signal(SIGINT, SIG_DFL);
	if (pid < 0 || status != 0)
		return fail(cli, EXIT_FAILED,
		            "the editor failed, so %s was not reloaded; check $EDITOR", path);
	return EXIT_DONE;
}

int verb_edit(struct cli *cli)
{
	const char *engine = engine_to_edit(cli);
	struct path path = users_config_path(engine);
	AUTO_JSON json_object *status = NULL;

	if (access(path.text, F_OK) < 0 && copy_shipped_config(engine, path.text, &cli->fault) < 0)
		return EXIT_FAILED;

	int code = run_editor(cli, path.text);

	if (code != EXIT_DONE)
		return code;
	code = check(cli, path.text);
	if (code != EXIT_DONE)
		return cli->fault.text[0]
		               ? code
		               : fail(cli, EXIT_USAGE,
		                      "your edit is saved, but not in use until it is put right");

	cli->engine = NULL;
	get_status(cli, &status);
	if (runtime_has(RUNTIME_UP) && same(engine, engine_in_use(cli)) &&
	    !same(text_of(status, "server"), "pulseaudio"))
		return verb_reload(cli);
	return EXIT_DONE;
}

int verb_export(struct cli *cli)
{
	float values[VELOUR_N_PARAMS];
	int code = get_values(cli, values);

	if (code != EXIT_DONE)
		return code;
	/* A config is for every device, and `eq export` is for a correction. */
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (velour_params[id].flags & VELOUR_DEVICE &&
		    velour_params[id].flags & VELOUR_SPARSE)
			values[id] = velour_params[id].def;
	if (cli->options & OPT_JSON) {
		AUTO_JSON json_object *object = json_object_new_object();

		for (int id = 0; id < VELOUR_N_PARAMS; id++)
			if (!(velour_params[id].flags & VELOUR_UNSAVED) &&
			    !velour_param_is_unused((enum velour_param)id, values[id]))
				json_object_object_add(object, velour_params[id].key,
				                       json_number(values[id]));
		json_print(object);
		return EXIT_DONE;
	}

	AUTO_FREE char *block = config_export(values);

	if (!block)
		return fail(cli, EXIT_FAILED, "out of memory");
	fputs(block, stdout);
	return EXIT_DONE;
}
