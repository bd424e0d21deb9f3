/* SPDX-License-Identifier: MIT */
/* velourd: controls Velour for clients on the session bus. No audio passes through it. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/log.h"
#include "ctl/daemon/service.h"

static const char usage[] =
	"Usage: velourd [--filter | --help | --version]\n"
	"\n"
	"The service behind velourctl, which starts it when it is needed.\n"
	"With --filter, checks the config that the service has prepared, and runs it.\n";

static int reap_children(UNUSED sd_event_source *source, UNUSED const struct signalfd_siginfo *info,
                         UNUSED void *data)
{
	while (waitpid(-1, NULL, WNOHANG) > 0)
		continue;
	return 0;
}

/* With no handler, a signal ends the loop. The filter plays on. */
static int catch_signals(sd_event *loop)
{
	static const int caught[] = { SIGTERM, SIGINT, SIGHUP, SIGCHLD };
	sigset_t set;
	int res = 0;

	sigemptyset(&set);
	for (size_t i = 0; res >= 0 && i < N_ITEMS(caught); i++) {
		sigaddset(&set, caught[i]);
		sigprocmask(SIG_BLOCK, &set, NULL);
		res = sd_event_add_signal(loop, NULL, caught[i],
		                          caught[i] == SIGCHLD ? reap_children : NULL, NULL);
	}
	return res;
}

/* The end of the bus is the end of the session, and nothing of ours should stay behind. */
static int on_bus_lost(UNUSED sd_bus_message *message, void *service, UNUSED sd_bus_error *error)
{
	service_down(service);
	service_update(service);
	return 0;
}

static int run_service(sd_event *loop, sd_bus *bus)
{
	static struct service service;
	int res = service_init(&service, loop, bus);

	if (res >= 0)
		res = sd_bus_match_signal_async(bus, NULL, "org.freedesktop.DBus.Local", NULL,
		                                "org.freedesktop.DBus.Local", "Disconnected",
		                                on_bus_lost, NULL, &service);
	if (res >= 0)
		res = sd_event_loop(loop);
	service_free(&service);
	return res;
}

static int serve(struct fault *fault)
{
	AUTO(sd_event_unrefp) sd_event *loop = NULL;
	AUTO(sd_bus_flush_close_unrefp) sd_bus *bus = NULL;
	int res = sd_bus_open_user(&bus);

	if (res < 0)
		return fault_cannot(fault, res, "connect to", "the session bus");
	/* The name is kept until the settings are saved, so that a successor reads them. */
	sd_bus_set_close_on_exit(bus, false);

	/* Several hotkeys at once may each have started a service. One is enough. */
	res = sd_bus_request_name(bus, BUS_NAME, 0);
	if (res == -EEXIST)
		return 0;
	if (res >= 0)
		res = sd_event_default(&loop);
	if (res >= 0)
		res = catch_signals(loop);
	if (res >= 0)
		res = run_service(loop, bus);
	return res < 0 ? fault_cannot(fault, res, "serve", BUS_NAME) : 0;
}

int main(int argc, char **argv)
{
	const char *option = argc == 2 ? argv[1] : "";
	struct fault fault;

	if (same(option, "--help") || same(option, "--version")) {
		fputs(same(option, "--help") ? usage : "velourd " VELOUR_VERSION "\n", stdout);
		return EXIT_SUCCESS;
	}
	if (argc > 1 && !same(option, "--filter")) {
		fputs(usage, stderr);
		return EXIT_FAILURE;
	}

	int res = runtime_prepare(&fault);

	export_plugin_folders();
	if (res >= 0)
		res = argc > 1 ? filter_exec(&fault) : serve(&fault);
	if (res < 0)
		log_fault(&fault);
	return res < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
