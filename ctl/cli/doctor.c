/* SPDX-License-Identifier: MIT */
/*
 * doctor: goes down the path from the session to the speakers, and names each cause and its cure.
 */
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "ctl/cli/cli.h"
#include "ctl/common/paths.h"
#include "ctl/lint/verify.h"

struct doctor {
	struct cli *cli;
	json_object *status; /* NULL without a service */
	json_object *checks;
	int code;
};

/* `cure` is NULL if all is well. */
__attribute__((format(printf, 4, 5))) static void report(struct doctor *doctor, const char *topic,
                                                         const char *cure, const char *format, ...)
{
	json_object *check = json_object_new_object();
	struct fault finding;
	va_list args;

	va_start(args, format);
	fault_set_list(&finding, format, args);
	va_end(args);
	json_object_object_add(check, "check", json_text(topic));
	json_object_object_add(check, "ok", json_object_new_boolean(!cure));
	json_object_object_add(check, "finding", json_text(finding.text));
	json_object_object_add(check, "cure", cure ? json_text(cure) : NULL);
	json_object_array_add(doctor->checks, check);
	if (cure && doctor->code == EXIT_DONE)
		doctor->code =
			same(topic, "bus") || same(topic, "server") ? EXIT_ABSENT : EXIT_FAILED;
}

/* A server that has crashed leaves its socket behind. */
static bool listens(const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	COPY_TEXT(address.sun_path,
	          path_of("%s/%s", or_else(getenv("XDG_RUNTIME_DIR"), ""), name).text);

	bool answers = fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0;

	if (fd >= 0)
		close(fd);
	return answers;
}

static void check_bus(struct doctor *doctor)
{
	if (connect_bus(doctor->cli) == EXIT_DONE)
		report(doctor, "bus", NULL, "the session bus answers");
	else
		report(doctor, "bus",
		       "run velourctl in your desktop session, without sudo; over ssh, set "
		       "XDG_RUNTIME_DIR=/run/user/$UID",
		       "no session bus");
}

/* The server's name, or "". */
static const char *check_server(struct doctor *doctor)
{
	const char *server = text_of(doctor->status, "server");

	if (!doctor->status)
		server = listens("pipewire-0")     ? "pipewire"
		         : listens("pulse/native") ? "pulseaudio"
		                                   : "";
	if (server[0])
		report(doctor, "server", NULL, "%s answers", server);
	else
		report(doctor, "server",
		       "systemctl --user start pipewire wireplumber, or start PulseAudio",
		       "no sound server");
	return server;
}

static bool check_plugin(struct doctor *doctor, const char *engine)
{
	struct path library = engine_library(engine);
	bool found = access(library.text, R_OK) == 0;

	report(doctor, "plugin", found ? NULL : "install Velour again, then run `velourctl up`",
	       "%s%s", found ? "" : "plugin not found: ", library.text);
	return found;
}

static void check_config(struct doctor *doctor, const char *engine)
{
	struct path path = config_path(engine);
	struct config_report found;
	struct fault fault;

	export_plugin_folders();
	if (verify_config(path.text, &found, &fault) >= 0 &&
	    report_allows_running(&found, path.text, &fault) >= 0)
		report(doctor, "config", NULL, "%s", path.text);
	else
		report(doctor, "config",
		       same(path.text, users_config_path(engine).text)
		               ? "put it right with `velourctl edit`, or delete it to use the "
		                 "shipped one"
		               : "install Velour again",
		       "broken config: %s", fault.text);
}

static bool check_running(struct doctor *doctor)
{
	const char *engine = text_of(doctor->status, "engine");
	const char *problem = text_of(doctor->status, "problem");

	/* A problem that is already explained would only be repeated. */
	if (problem[0] && doctor->code == EXIT_DONE)
		report(doctor, "service", "put that right, then run `velourctl up`", "%s", problem);
	if (engine[0])
		report(doctor, "velour", NULL, "running on the %s engine", engine);
	else if (!doctor->status && runtime_has(RUNTIME_UP))
		report(doctor, "velour", "velourctl up", "velourd has stopped");
	else if (text_of(doctor->status, "server")[0] && !text_of(doctor->status, "device")[0])
		report(doctor, "velour", "plug one in, and see that WirePlumber runs",
		       "there is no output device");
	else
		report(doctor, "velour", "velourctl up",
		       "Velour is not running, so sound is unchanged");
	return engine[0];
}

static void check_apps(struct doctor *doctor)
{
	AUTO_JSON json_object *apps = NULL;
	json_object *app;

	if (call(doctor->cli, QUERY, "ListApps", &apps, "") != EXIT_DONE)
		return;
	json_for_each(app, apps) {
		if (!flag_of(app, "playing") || flag_of(app, "through") || flag_of(app, "excluded"))
			continue;
		report(doctor, "app",
		       flag_of(app, "misrouted")
		               ? "choose the default output for it, in the app or in your mixer"
		               : NULL,
		       "the sound of \"%s\" goes around Velour: %s", text_of(app, "name"),
		       text_of(app, "reason"));
	}
}

static void check_sound(struct doctor *doctor)
{
	const char *flow = text_of(doctor->status, "flow");
	bool up = flag_of(doctor->status, "up");

	if (up)
		check_apps(doctor);
	if (same(flow, "no-device"))
		report(doctor, "sound", "plug one in, and see that WirePlumber runs",
		       "Velour has no output device");
	else if (same(flow, "around") && !up)
		report(doctor, "sound", "velourctl up", "sound goes around Velour");
	if (plays_delta(doctor->status))
		report(doctor, "sound", "velourctl off suppress.delta",
		       "only what the suppressor removes is being played");
	if (same(flow, "idle") || same(flow, "playing"))
		report(doctor, "sound", NULL, "goes through Velour to %s%s",
		       text_of(doctor->status, "device_description"),
		       flag_of(doctor->status, "enabled") ? ""
		                                          : ", unchanged until `velourctl on`");
}

static void print_checks(json_object *checks)
{
	json_object *check;

	json_for_each(check, checks) {
		printf("%-5s %-8s %s\n", flag_of(check, "ok") ? "ok" : "FAULT",
		       text_of(check, "check"), text_of(check, "finding"));
		if (!flag_of(check, "ok"))
			printf("%-14s cure: %s\n", "", text_of(check, "cure"));
	}
}

int verb_doctor(struct cli *cli)
{
	AUTO_JSON json_object *status = NULL;
	AUTO_JSON json_object *checks = json_object_new_array();

	get_status(cli, &status);

	struct doctor doctor = { cli, status, checks, EXIT_DONE };

	check_bus(&doctor);

	bool on_pulse = same(check_server(&doctor), "pulseaudio");
	const char *engine = on_pulse ? ENGINE_FILTER_CHAIN : engine_in_use(cli);

	if (check_plugin(&doctor, engine) && !on_pulse)
		check_config(&doctor, engine);
	if (doctor.code != EXIT_ABSENT && check_running(&doctor))
		check_sound(&doctor);

	if (cli->options & OPT_JSON)
		json_print(checks);
	else
		print_checks(checks);
	cli->fault.text[0] = '\0';
	return doctor.code;
}
