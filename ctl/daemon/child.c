/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/child.h"

#include <signal.h>
#include <sys/wait.h>

#include "ctl/common/process.h"
#include "ctl/common/util.h"

/* A process has one set of children. */
static struct child *children;
static void (*notify)(void *data);

static int reap(UNUSED sd_event_source *source, UNUSED const struct signalfd_siginfo *info,
                void *data)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		for (struct child *child = children; child; child = child->next) {
			if (child->pid == pid) {
				child->ended = true;
				child->status = status;
			}
		}
	}
	notify(data);
	return 0;
}

int children_watch(sd_event *loop, void (*ended)(void *data), void *data)
{
	sigset_t set;

	notify = ended;
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return sd_event_add_signal(loop, NULL, SIGCHLD, reap, data);
}

int child_start(struct child *child, char *const argv[], int output, struct fault *fault)
{
	pid_t pid = process_spawn(argv, output, fault);

	if (pid < 0)
		return pid;
	*child = (struct child){ .next = children, .pid = pid };
	children = child;
	return 0;
}

void child_release(struct child *child)
{
	for (struct child **at = &children; *at; at = &(*at)->next) {
		if (*at == child) {
			*at = child->next;
			break;
		}
	}
	*child = (struct child){ 0 };
}

void child_kill(struct child *child)
{
	if (!child->ended)
		process_kill(child->pid);
	child_release(child);
}
