/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* Enough to climb from PREFIX/lib/ARCH/velour, or from a test in the build tree. */
#define MAX_LEVELS_TO_PREFIX 4
#define MAX_LINKS 40

char *path_format(const char *format, ...)
{
	va_list arguments;
	char *path;

	va_start(arguments, format);
	if (vasprintf(&path, format, arguments) < 0)
		path = NULL;
	va_end(arguments);
	return path;
}

/* The XDG rules say to ignore a variable that is empty or relative. */
char *path_in_home(const char *variable, const char *otherwise, const char *name)
{
	const char *base = variable ? getenv(variable) : NULL;
	const char *home = getenv("HOME");

	if (base && base[0] == '/')
		return path_format("%s/%s", base, name);
	if (!home || home[0] != '/') {
		const struct passwd *user = getpwuid(getuid());

		home = user ? user->pw_dir : NULL;
	}
	return home ? path_format("%s/%s/%s", home, otherwise, name) : NULL;
}

static char *path_of_ours(const char *variable, const char *otherwise, const char *name)
{
	char *folder = path_in_home(variable, otherwise, "velour");
	char *path = folder ? path_format("%s/%s", folder, name) : NULL;

	free(folder);
	return path;
}

char *path_in_config(const char *name)
{
	return path_of_ours("XDG_CONFIG_HOME", ".config", name);
}

char *path_in_state(const char *name)
{
	return path_of_ours("XDG_STATE_HOME", ".local/state", name);
}

static bool holds(const char *folder, const char *name)
{
	char *path = path_format("%s/%s", folder, name);
	bool found = path && access(path, F_OK) == 0;

	free(path);
	return found;
}

char *path_in_data(const char *name)
{
	char folder[PATH_MAX] = "";
	char *slash;

	if (readlink("/proc/self/exe", folder, sizeof(folder) - 1) < 0)
		folder[0] = '\0';
	for (int level = 0; level < MAX_LEVELS_TO_PREFIX && (slash = strrchr(folder, '/'));
	     level++) {
		*slash = '\0';
		if (holds(folder, "meson-private"))
			return path_format("%s/conf/%s", folder, name);
		if (holds(folder, VELOUR_DATADIR "/velour/presets"))
			return path_format("%s/%s/velour/%s", folder, VELOUR_DATADIR, name);
	}
	return path_format("%s/velour/%s", VELOUR_FULL_DATADIR, name);
}

/* realpath() won't do: a link to a file that is yet to be made must be kept too. */
char *path_follow_links(const char *path)
{
	char *present = strdup(path);

	for (int links = 0; present && links < MAX_LINKS; links++) {
		char target[PATH_MAX] = "";
		const char *slash = strrchr(present, '/');

		if (readlink(present, target, sizeof(target) - 1) < 0)
			return present;

		int kept = target[0] != '/' && slash ? (int)(slash - present) + 1 : 0;
		char *next = path_format("%.*s%s", kept, present, target);

		free(present);
		present = next;
	}
	int cause = present ? ELOOP : ENOMEM;

	free(present);
	errno = cause;
	return NULL;
}

const char *path_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

const char *path_suffix(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && !strchr(dot, '/') ? dot : "";
}
