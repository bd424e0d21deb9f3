/* SPDX-License-Identifier: MIT */
/* The watchdog, in states that a real server reaches only by a race. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "ctl/common/util.h"
#include "ctl/graph/requests.h"
#include "ctl/graph/topology.h"
#include "ctl/router/watchdog.h"
#include "tests/unit/router/desktop.h"

#define STEREO "FL FR"
#define WATCH_MSEC 3000

/* The instance's process. It runs only for a moment, each time that it is woken. */
static pid_t process;

static void await_rest(void)
{
	siginfo_t info;

	assert_int_equal(waitid(P_PID, (id_t)process, &info, WSTOPPED | WEXITED | WNOWAIT), 0);
}

/* Takes the place of the server. */
void registry_wake(UNUSED struct registry *registry, struct object *client)
{
	if (!client)
		return;
	kill(process, SIGCONT);
	await_rest();
}

static bool ends_a_suspended_instance(enum pw_node_state app_state)
{
	struct desktop desktop;
	int status;

	process = fork();
	while (process == 0)
		raise(SIGSTOP);
	await_rest();
	desktop_init(&desktop, true);

	const struct node *device = add_sink(&desktop, "speakers", STEREO, "");
	struct node *sink = add_instance(&desktop, device, STEREO);
	struct node *app = add_stream(&desktop, NODE_PLAYBACK, STEREO, "");

	set_process(&desktop, sink, process);
	session_links(&desktop, app, sink);
	node_set_state(sink, PW_NODE_STATE_SUSPENDED);
	node_set_state(app, app_state);
	for (uint64_t msec = 0; msec < WATCH_MSEC; msec += WATCHDOG_PERIOD_MSEC)
		watchdog_check(&desktop.registry, desktop.now_usec + msec * USEC_PER_MSEC);
	desktop_free(&desktop);
	kill(process, SIGTERM);
	kill(process, SIGCONT);
	assert_int_equal(waitpid(process, &status, 0), process);
	return WTERMSIG(status) == SIGKILL;
}

static void an_instance_that_has_failed_to_start_is_ended(UNUSED void **state)
{
	assert_true(ends_a_suspended_instance(PW_NODE_STATE_RUNNING));
}

static void an_instance_whose_app_is_paused_is_left(UNUSED void **state)
{
	assert_false(ends_a_suspended_instance(PW_NODE_STATE_IDLE));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_instance_that_has_failed_to_start_is_ended),
		cmocka_unit_test(an_instance_whose_app_is_paused_is_left),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
