/* SPDX-License-Identifier: MIT */
#include "ctl/common/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/process.h"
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

static int spawn_service(struct fault *fault)
{
	struct path velourd = program_path("velourd"), log = runtime_path(RUNTIME_LOG);
	int output = open(log.text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);

	if (output < 0)
		return fault_cannot(fault, -errno, "open", log.text);

	pid_t pid = process_spawn((char *[]){ velourd.text, NULL }, output, fault);

	close(output);
	return pid < 0 ? pid : 0;
}

int launch_service(sd_bus *bus, struct fault *fault)
{
	int res = runtime_prepare(fault);

	if (res < 0)
		return res;
	if (!manager_has_units(bus))
		return spawn_service(fault);
	if (manager_call(bus, fault, "StartUnit", "ss", UNIT_SERVICE, "replace") == 0)
		return 0;

	/* The manager may have been running since before the units were installed. */
	res = manager_call(bus, fault, "Reload", "");
	if (res < 0)
		return res;
	return manager_call(bus, fault, "StartUnit", "ss", UNIT_SERVICE, "replace");
}
