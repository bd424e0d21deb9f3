/* SPDX-License-Identifier: MIT */
#include "tests/unit/settings/support.h"

#include <dirent.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"

#define NOBODY 65534
#define MAX_OPEN_FOLDERS 16

static void set_path(const char *variable, const char *home, const char *name)
{
	char *path = path_format("%s/%s", home, name);

	setenv(variable, path, 1);
	free(path);
}

int home_enter(void **state)
{
	char *home = strdup("/tmp/velour-test-XXXXXX");

	*state = home;
	if (!home || !mkdtemp(home) || chdir(home) < 0)
		return -1;
	setenv("HOME", home, 1);
	set_path("XDG_CONFIG_HOME", home, "config");
	set_path("XDG_STATE_HOME", home, "state");
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

int home_leave(void **state)
{
	int res;
	uid_t real, effective, saved;

	limit_file_size(0);
	getresuid(&real, &effective, &saved);
	res = setresuid(saved, saved, saved) | chdir("/") |
	      nftw(*state, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(*state);
	return res;
}

static int give_away(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return lchown(path, NOBODY, NOBODY);
}

void become_ordinary_user(void)
{
	if (getuid() == 0 && (nftw(".", give_away, MAX_OPEN_FOLDERS, FTW_PHYS) != 0 ||
	                      setresuid(NOBODY, NOBODY, 0) < 0))
		skip();
}

void put_file(const char *path, const char *text)
{
	struct fault fault;

	assert_int_equal(file_write(path, text, strlen(text), &fault), 0);
}

void assert_file(const char *path, const char *expected)
{
	struct fault fault;
	char *text;

	assert_int_equal(file_read(path, &text, &fault), strlen(expected));
	assert_string_equal(text, expected);
	free(text);
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("<%s> is not in <%s>", part, text);
}

int count_files(const char *folder)
{
	DIR *dir = opendir(folder);
	int count = -2; /* "." and ".." */

	if (!dir)
		return -1;
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

void limit_file_size(size_t bytes)
{
	struct rlimit limit;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	limit.rlim_cur = bytes ? bytes : limit.rlim_max;
	setrlimit(RLIMIT_FSIZE, &limit);
}
