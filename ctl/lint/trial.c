/* SPDX-License-Identifier: MIT */
/* The process of a trial. */
#include "ctl/lint/trial.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/lint/checks.h"

/* Only a plugin that hangs gets this far. All else is counted in samples, so load can't fail it. */
#define HANG_SECONDS 30
#define NOWHERE "/nonexistent/velour-trial"

static void isolate_environment(void)
{
	setenv("PIPEWIRE_REMOTE", NOWHERE, 1);
	setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=" NOWHERE, 1);
	setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=" NOWHERE, 1);
	setenv("PIPEWIRE_CONFIG_NAME", "null", 1);
	setenv("PIPEWIRE_DEBUG", "2", 1);
	setenv("PIPEWIRE_LOG_SYSTEMD", "false", 1);
	for (const char *const *name =
	             NAMES("PIPEWIRE_LOG", "PIPEWIRE_LOG_LINE", "PIPEWIRE_DAEMON", "PIPEWIRE_PROPS",
	                   "PIPEWIRE_QUANTUM", "PIPEWIRE_LATENCY", "PIPEWIRE_RATE");
	     *name; name++)
		unsetenv(*name);
}

static void prepare_child(pid_t parent, int log_fd)
{
	sigset_t none;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
		_exit(EXIT_FAILURE);
	/* A plugin that crashes must leave no core file. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	dup2(log_fd, STDOUT_FILENO);
	dup2(log_fd, STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	alarm(HANG_SECONDS);
	isolate_environment();
}

int trial_start(struct trial *trial, const struct trial_plan *plan)
{
	pid_t parent = getpid();
	void *shared = mmap(NULL, sizeof(*trial->result), PROT_READ | PROT_WRITE,
	                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	*trial = (struct trial){ .log_fd = -1 };
	if (shared == MAP_FAILED)
		return -errno;
	trial->result = shared;
	trial->log_fd = memfd_create("velour-trial", MFD_CLOEXEC);
	if (trial->log_fd < 0)
		return -errno;
	trial->pid = fork();
	if (trial->pid != 0)
		return trial->pid < 0 ? -errno : 0;
	prepare_child(parent, trial->log_fd);
	trial_serve(plan, trial->result);
}

const struct trial_result *trial_wait(struct trial *trial)
{
	struct trial_result *result = trial->result;
	int status = 0;

	while (waitpid(trial->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	trial->pid = 0;
	result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	if (pread(trial->log_fd, result->log, sizeof(result->log) - 1, 0) < 0)
		result->log[0] = '\0';
	return result;
}

void trial_clear(struct trial *trial)
{
	if (trial->pid > 0) {
		kill(trial->pid, SIGKILL);
		trial_wait(trial);
	}
	if (trial->log_fd >= 0)
		close(trial->log_fd);
	if (trial->result)
		munmap(trial->result, sizeof(*trial->result));
}
