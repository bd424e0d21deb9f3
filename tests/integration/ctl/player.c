/* SPDX-License-Identifier: MIT */
/*
 * An MPRIS media player, for tests. Usage: test-player COMMAND...
 * It runs the command as its child, and prints "pause" whenever it is told to pause.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <systemd/sd-bus.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))

static int on_call(sd_bus_message *call, UNUSED void *data, UNUSED sd_bus_error *error)
{
	if (sd_bus_message_is_method_call(call, NULL, "Pause") <= 0)
		return 0;
	puts("pause");
	return sd_bus_reply_method_return(call, "");
}

int main(int argc, char *argv[])
{
	sd_bus *bus = NULL;
	int res;

	setlinebuf(stdout);
	if (argc < 2 || sd_bus_open_user(&bus) < 0 ||
	    sd_bus_add_object(bus, NULL, "/org/mpris/MediaPlayer2", on_call, NULL) < 0 ||
	    sd_bus_request_name(bus, "org.mpris.MediaPlayer2.test", 0) < 0)
		return 1;
	if (fork() == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		execvp(argv[1], argv + 1);
		_exit(1);
	}
	while ((res = sd_bus_process(bus, NULL)) >= 0)
		if (res == 0)
			sd_bus_wait(bus, UINT64_MAX);
	return 0;
}
