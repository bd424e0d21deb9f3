/* SPDX-License-Identifier: MIT */
/* velourd: controls Velour for clients on the session bus. No audio passes through it. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include <systemd/sd-login.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/bus/bus.h"
#include "ctl/daemon/upgrade.h"

/* What the loop ends with when a newer velourd is to take over. The unit restarts on it. */
#define EXIT_REPLACED 75

static const char usage[] = "Usage: velourd [--help | --version]\n"
			    "\n"
			    "The service behind velourctl, which starts it when it is needed.\n";

/* With no handler, a signal ends the loop. The sound plays on. */
static int catch_signals(sd_event *loop)
{
	static const int caught[] = { SIGTERM, SIGINT, SIGHUP };
	sigset_t set;
	int res = 0;

	sigemptyset(&set);
	for (size_t i = 0; res >= 0 && i < N_ITEMS(caught); i++) {
		sigaddset(&set, caught[i]);
		sigprocmask(SIG_BLOCK, &set, NULL);
		res = sd_event_add_signal(loop, NULL, caught[i], NULL, NULL);
	}
	return res;
}

static void leave(void *service)
{
	service_down(service);
	service_update(service);
}

static void hand_over(void *service)
{
	sd_event_exit(((struct service *)service)->context.loop, EXIT_REPLACED);
}

/* The end of the bus is the end of the session, and nothing of ours should stay behind. */
static int on_bus_lost(UNUSED sd_bus_message *message, void *service, UNUSED sd_bus_error *error)
{
	service_down_at_once(service);
	service_update(service);
	return 0;
}

static int run_service(sd_event *loop, sd_bus *bus)
{
	static struct service service;
	static struct interface interface;
	struct upgrade upgrade = { .replaced = hand_over, .removed = leave, .data = &service };
	int res = service_init(&service, loop, bus, &bus_events, &interface);

	if (res >= 0)
		res = bus_init(&interface, &service);
	if (res >= 0)
		res = sd_bus_match_signal_async(bus, NULL, "org.freedesktop.DBus.Local", NULL,
		                                "org.freedesktop.DBus.Local", "Disconnected",
		                                on_bus_lost, NULL, &service);
	if (res >= 0) {
		/* A desktop that has used up its inotify watches can do without this one. */
		upgrade_watch(&upgrade, loop);
		service_update(&service);
		res = sd_event_loop(loop);
	}
	upgrade_free(&upgrade);
	bus_free(&interface);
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
	if (res < 0 || (res = sd_event_default(&loop)) < 0 || (res = catch_signals(loop)) < 0 ||
	    (res = run_service(loop, bus)) < 0)
		return fault_cannot(fault, res, "serve", BUS_NAME);
	sd_bus_release_name(bus, BUS_NAME);
	return res;
}

static bool runs_as_unit(void)
{
	AUTO_FREE char *unit = NULL;

	return sd_pid_get_user_unit(0, &unit) >= 0 && same(unit, UNIT_SERVICE);
}

int main(int argc, char **argv)
{
	const char *option = argc == 2 ? argv[1] : "";
	struct fault fault;

	if (same(option, "--help") || same(option, "--version")) {
		fputs(same(option, "--help") ? usage : "velourd " VELOUR_VERSION "\n", stdout);
		return EXIT_SUCCESS;
	}
	if (argc > 1) {
		fputs(usage, stderr);
		return EXIT_FAILURE;
	}

	int res = runtime_prepare(&fault);

	export_plugin_folders();
	/*
	 * For the filters. With its threshold fixed, glibc gives large freed blocks back to the
	 * system.
	 */
	setenv("MALLOC_MMAP_THRESHOLD_", "131072", false);
	if (res >= 0)
		res = serve(&fault);
	if (res == EXIT_REPLACED && !runs_as_unit()) {
		struct path program = program_path("velourd");

		execl(program.text, program.text, NULL);
		res = fault_cannot(&fault, -errno, "run", program.text);
	}
	if (res < 0)
		log_fault(&fault);
	return res < 0 ? EXIT_FAILURE : res;
}
