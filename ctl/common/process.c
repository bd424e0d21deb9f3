/* SPDX-License-Identifier: MIT */
#include "ctl/common/process.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ctl/common/paths.h"
#include "ctl/common/util.h"

/* Enough for the lines up to the state. */
#define STATUS_BYTES 256

pid_t process_spawn(char *const argv[], int output, struct fault *fault)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	pid_t pid = 0;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
	                                              POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&files);
	if (output >= 0)
		posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
	posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	posix_spawn_file_actions_addchdir_np(&files, "/");

	int error = posix_spawnp(&pid, argv[0], &files, &attributes, argv, environ);

	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return error ? fault_cannot(fault, -error, "run", argv[0]) : pid;
}

void process_kill(pid_t pid)
{
	if (pid > 1)
		kill(pid, SIGKILL);
}

uint64_t process_cpu_nsec(pid_t pid)
{
	struct timespec used;
	clockid_t clock;

	if (pid <= 0 || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) < 0)
		return 0;
	return (uint64_t)used.tv_sec * USEC_PER_SEC * 1000 + (uint64_t)used.tv_nsec;
}

/* `letters` are those that proc(5) has for states. */
static bool is_in_state(pid_t pid, const char *letters)
{
	static const char label[] = "\nState:\t";
	char status[STATUS_BYTES] = "";
	int file = open(path_of("/proc/%d/status", pid).text, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return false;

	const char *line =
		read(file, status, sizeof(status) - 1) > 0 ? strstr(status, label) : NULL;

	close(file);
	return line && strspn(line + strlen(label), letters) > 0;
}

bool process_is_stopped(pid_t pid)
{
	return is_in_state(pid, "Tt");
}

bool process_is_busy(pid_t pid)
{
	return is_in_state(pid, "RD");
}

bool process_runs_file(pid_t pid, const char *path)
{
	struct stat running, file;

	if (stat(path_of("/proc/%d/exe", pid).text, &running) < 0)
		return true;
	return stat(path, &file) == 0 && file.st_dev == running.st_dev &&
	       file.st_ino == running.st_ino;
}
