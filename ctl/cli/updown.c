/* SPDX-License-Identifier: MIT */
/* up and down, and starting at login. */
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/cli/cli.h"
#include "ctl/common/launch.h"
#include "ctl/common/paths.h"

/* At login, the sound server may start after us. */
#define WAIT_TRIES 120
#define WAIT_GAP_NSEC 250000000L
#define DOWN_TRIES 10

static struct path desktop_entry_path(void)
{
	AUTO_FREE char *ours = path_in_config("");

	return path_beside(ours, "autostart/velour.desktop");
}

/* Exec is escaped twice over: as a quoted argument, and then as a string of the file. */
static void put_program(FILE *stream, const char *path)
{
	fputc('"', stream);
	for (; *path; path++) {
		if (*path == '\\')
			fputs("\\\\\\", stream);
		else if (strchr("\"`$", *path))
			fputs("\\\\", stream);
		else if (*path == '%')
			fputc('%', stream);
		fputc(*path, stream);
	}
	fputc('"', stream);
}

static int write_desktop_entry(struct cli *cli)
{
	struct text_buffer buffer;
	FILE *stream = must(text_open(&buffer));

	fputs("[Desktop Entry]\nType=Application\nName=Velour\nNoDisplay=true\nExec=", stream);
	put_program(stream, program_path("velourctl").text);
	fputs(" up --wait\n", stream);

	AUTO_FREE char *text = must(text_close(&buffer));

	return file_write(desktop_entry_path().text, text, strlen(text), &cli->fault);
}

static int enable_autostart(struct cli *cli)
{
	if (!manager_has_units(cli->bus))
		return write_desktop_entry(cli) < 0 ? EXIT_FAILED : EXIT_DONE;
	if (manager_call(cli->bus, &cli->fault, "EnableUnitFiles", "asbb", 1, UNIT_AUTOSTART, false,
	                 true) < 0 ||
	    manager_call(cli->bus, &cli->fault, "Reload", "") < 0)
		return EXIT_FAILED;
	return EXIT_DONE;
}

static int disable_autostart(struct cli *cli)
{
	struct path entry = desktop_entry_path();

	if (unlink(entry.text) < 0 && errno != ENOENT)
		return fail(cli, EXIT_FAILED, "cannot delete %s: %s", entry.text, strerror(errno));
	if (connect_bus(cli) != EXIT_DONE || !manager_has_units(cli->bus))
		return EXIT_DONE;
	if (manager_call(cli->bus, &cli->fault, "DisableUnitFiles", "asb", 1, UNIT_AUTOSTART,
	                 false) < 0 ||
	    manager_call(cli->bus, &cli->fault, "Reload", "") < 0)
		return EXIT_FAILED;
	return EXIT_DONE;
}

/* With no device, Velour is up all the same, and starts when one comes. */
static bool waits_for_device(struct cli *cli)
{
	AUTO_JSON json_object *status = NULL;
	struct fault fault = cli->fault;

	get_status(cli, &status);
	cli->fault = fault;
	return flag_of(status, "up") && !text_of(status, "device")[0];
}

static void mention_config_left(const char *left, const char *engine)
{
	struct path path = users_config_path(left);

	if (engine && !same(left, engine) && access(path.text, F_OK) == 0)
		fprintf(stderr,
		        "velourctl: the %s engine does not run the graph in %s; `velourctl up "
		        "--engine %s` goes back to it\n",
		        engine, path.text, left);
}

/* A service that has stalled would keep the user from their own sound. */
static int call_service(struct cli *cli, const char *method, const char *types,
                        const char *argument)
{
	if (end_stalled_service(cli))
		await_service(cli, false);
	return call(cli, COMMAND, method, NULL, types, argument);
}

int verb_up(struct cli *cli)
{
	const char *before = engine_in_use(&(struct cli){ 0 });
	int code, tries = cli->options & OPT_WAIT ? WAIT_TRIES : 1;

	while ((code = call_service(cli, "Up", "s", or_else(cli->engine, ""))) == EXIT_ABSENT &&
	       --tries > 0)
		nanosleep(&(struct timespec){ .tv_nsec = WAIT_GAP_NSEC }, NULL);
	if (code == EXIT_DONE)
		mention_problem(cli);
	if (code == EXIT_FAILED && cli->options & (OPT_WAIT | OPT_AUTOSTART) &&
	    waits_for_device(cli)) {
		fprintf(stderr, "velourctl: %s\n", cli->fault.text);
		code = EXIT_DONE;
	}
	if (code != EXIT_DONE)
		return code;
	mention_config_left(before, cli->engine);
	return cli->options & OPT_AUTOSTART ? enable_autostart(cli) : EXIT_DONE;
}

static bool is_down(struct cli *cli)
{
	return !runtime_has(RUNTIME_UP) && !runtime_has(RUNTIME_ASSIGNMENTS) && !service_runs(cli);
}

/* If the service has died, a new one is needed to undo its work. */
int verb_down(struct cli *cli)
{
	int code = cli->options & OPT_AUTOSTART ? disable_autostart(cli) : EXIT_DONE;

	if (code != EXIT_DONE)
		return code;
	/* Another `down` may end the service while it has our call in its queue. */
	for (int tries = 0; !is_down(cli); tries++) {
		if (tries == DOWN_TRIES)
			return code;
		code = call_service(cli, "Down", "", NULL);
		if (code != EXIT_DONE)
			continue;
		mention_rises(cli);
		return await_service(cli, false);
	}
	return EXIT_DONE;
}
