/* SPDX-License-Identifier: MIT */
#include "ctl/common/verify.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"

/* pipewire exits with a negated errno. This one: the graph loaded, and only the server is missing.
 */
#define EXIT_LOADED (256 - EHOSTDOWN)
#define EXIT_NOT_RUN 127
/* A config whose modules are all `nofail` never exits. */
#define TRIAL_MSEC 3000
#define LOG_BYTES 4096

/* Each variable replaces PipeWire's own list, so that has to follow ours. */
static void prepend_folder(const char *variable, struct path folder, const char *usual)
{
	if (access(folder.text, F_OK) == 0)
		setenv(variable,
		       path_of("%s:%s", folder.text, or_else(getenv(variable), usual)).text, 1);
}

void export_plugin_folders(void)
{
	prepend_folder("LADSPA_PATH", ladspa_folder(),
	               "/usr/lib64/ladspa:/usr/lib/ladspa:" PIPEWIRE_LIBDIR
	               "/ladspa:" PIPEWIRE_LIBDIR);
	prepend_folder("SPA_PLUGIN_DIR", spa_folder(), PIPEWIRE_SPA_DIR);
	prepend_folder("PIPEWIRE_MODULE_DIR", module_folder(), PIPEWIRE_MODULE_DIR);
}

/* The trial is given no server, so it never plays. Errors alone are logged, to `log_fd`. */
static pid_t start_trial(const char *path, int log_fd)
{
	pid_t pid = fork();

	if (pid != 0)
		return pid;
	dup2(log_fd, STDERR_FILENO);
	setenv("PIPEWIRE_REMOTE", "/nonexistent/velour-trial", 1);
	setenv("PIPEWIRE_DEBUG", "1", 1);
	setenv("PIPEWIRE_LOG_SYSTEMD", "false", 1);
	unsetenv("PIPEWIRE_LOG");
	execlp("pipewire", "pipewire", "-c", path, NULL);
	_exit(EXIT_NOT_RUN);
}

/* Keeps the start of what arrives. False if the writer went quiet without closing. */
static bool read_log(int fd, char log[LOG_BYTES])
{
	struct pollfd input = { .fd = fd, .events = POLLIN };
	char excess[LOG_BYTES];
	size_t length = 0;

	while (poll(&input, 1, TRIAL_MSEC) > 0) {
		size_t room = LOG_BYTES - 1 - length;
		ssize_t got =
			room ? read(fd, log + length, room) : read(fd, excess, sizeof(excess));

		if (got <= 0)
			return true;
		length += room ? (size_t)got : 0;
	}
	return false;
}

/* The trial's exit status, or a negative errno. */
static int run_trial(const char *path, char log[LOG_BYTES])
{
	int ends[2], status = 0;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -errno;
	pid_t pid = start_trial(path, ends[1]);
	int error = errno;

	close(ends[1]);
	bool ended = pid > 0 && read_log(ends[0], log);
	close(ends[0]);
	if (pid < 0)
		return -error;
	if (!ended)
		kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	if (!ended)
		return EXIT_LOADED;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

/* A log line reads "[E][time] topic | [file: line function()] message". */
static const char *first_message(char *log)
{
	log[strcspn(log, "\n")] = '\0';
	const char *end_of_head = strstr(log, "()] ");

	return end_of_head ? end_of_head + strlen("()] ") : log[0] ? log : "it gave no reason";
}

static void explain_trial(const char *path, char *log, struct config_report *report)
{
	struct config_finding *finding = &report->findings[report->n_findings++];
	struct path library = engine_library(report->engine == CONFIG_NATIVE ? ENGINE_NATIVE
	                                                                     : ENGINE_FILTER_CHAIN);

	finding->line = config_blame(path, log);
	if (access(library.text, R_OK) < 0)
		fault_set(&finding->cause, 0,
		          "plugin not found: %s is missing; install Velour again", library.text);
	else
		fault_set(&finding->cause, 0, "PipeWire cannot load this: %s", first_message(log));
}

int verify_config(const char *path, struct config_report *report, struct fault *fault)
{
	char log[LOG_BYTES] = "";
	int res = config_check(path, report, fault);

	if (res < 0 || report->n_findings > 0 || !report->standalone)
		return res;

	/* pipewire looks for a relative path in its own folders. */
	AUTO_FREE char *absolute = realpath(path, NULL);

	res = absolute ? run_trial(absolute, log) : -errno;
	if (res < 0 || res == EXIT_NOT_RUN)
		return fault_set(fault, -ENOEXEC, "cannot run pipewire to try %s: %s", path,
		                 res < 0 ? strerror(-res) : "is it installed?");
	if (res != EXIT_LOADED)
		explain_trial(path, log, report);
	return 0;
}

void finding_format(const char *path, const struct config_finding *finding, struct fault *line)
{
	if (finding->line > 0)
		fault_set(line, 0, "%s:%u: %s", path, finding->line, finding->cause.text);
	else
		fault_set(line, 0, "%s: %s", path, finding->cause.text);
}

int verify_runnable(const char *path, const char *shown, struct fault *fault)
{
	struct config_report report;
	int res = verify_config(path, &report, fault);

	if (res < 0)
		return res;
	if (report.n_findings > 0) {
		finding_format(shown, &report.findings[0], fault);
		return -EBADMSG;
	}
	if (!report.standalone)
		return fault_set(
			fault, -EBADMSG,
			"%s: this is a drop-in, which cannot run alone; start from %s", shown,
			shipped_config_path(report.engine == CONFIG_NATIVE ? ENGINE_NATIVE : NULL)
				.text);
	return 0;
}
