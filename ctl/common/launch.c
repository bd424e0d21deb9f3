/* SPDX-License-Identifier: MIT */
#include "ctl/common/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"

int manager_call(sd_bus *bus, struct fault *fault, const char *method, const char *types, ...)
{
	AUTO_MESSAGE sd_bus_message *call = NULL;
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;
	va_list args;
	int res = sd_bus_message_new_method_call(bus, &call, "org.freedesktop.systemd1",
	                                         "/org/freedesktop/systemd1",
	                                         "org.freedesktop.systemd1.Manager", method);

	va_start(args, types);
	if (res >= 0)
		res = sd_bus_message_set_auto_start(call, false);
	if (res >= 0)
		res = sd_bus_message_appendv(call, types, args);
	va_end(args);
	if (res >= 0)
		res = sd_bus_call(bus, call, 0, &error, NULL);
	if (res < 0)
		return fault_set(fault, res, "systemd refused %s: %s", method,
		                 or_else(error.message, strerror(-res)));
	return 0;
}

/* The units would run an installed Velour rather than the one in a build tree. */
bool manager_has_units(sd_bus *bus)
{
	struct fault ignored;

	return !in_build_tree() &&
	       manager_call(bus, &ignored, "GetUnitFileState", "s", UNIT_SERVICE) == 0;
}

/* The process gets its own session and none of our descriptors, so that it holds up no pipe. */
static int spawn_detached(char *const argv[], struct fault *fault)
{
	struct path log = runtime_path(RUNTIME_LOG);
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
	                                              POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.text,
	                                 O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
	posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	posix_spawn_file_actions_addchdir_np(&files, "/");

	int error = posix_spawn(NULL, argv[0], &files, &attributes, argv, environ);

	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return error ? fault_set(fault, -error, "cannot run %s: %s", argv[0], strerror(error)) : 0;
}

/* `option` makes the command the same as the unit's ExecStart. */
static int launch(sd_bus *bus, const char *verb, const char *unit, char *option,
                  struct fault *fault)
{
	struct path velourd = program_path("velourd");
	int res = runtime_prepare(fault);

	if (res < 0)
		return res;
	if (!manager_has_units(bus))
		return spawn_detached((char *[]){ velourd.text, option, NULL }, fault);
	if (manager_call(bus, fault, verb, "ss", unit, "replace") == 0)
		return 0;

	/* The manager may have been running since before the units were installed. */
	res = manager_call(bus, fault, "Reload", "");
	return res < 0 ? res : manager_call(bus, fault, verb, "ss", unit, "replace");
}

int launch_service(sd_bus *bus, struct fault *fault)
{
	return launch(bus, "StartUnit", UNIT_SERVICE, NULL, fault);
}

/* A plain start would do nothing if the manager had yet to notice the last filter's end. */
int launch_filter(sd_bus *bus, struct fault *fault)
{
	return launch(bus, "RestartUnit", UNIT_FILTER, "--filter", fault);
}
