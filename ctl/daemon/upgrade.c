/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/upgrade.h"

#include <unistd.h>

#include "ctl/common/paths.h"
#include "ctl/common/process.h"
#include "ctl/common/util.h"

/* An installer writes the other files after this one, and may remove before it installs. */
#define SETTLE_MSEC 2000

static void on_settled(void *data)
{
	struct upgrade *upgrade = data;
	struct path program = program_path("velourd");
	bool missing = access(program.text, X_OK) < 0, was_missing = upgrade->was_missing;

	upgrade->was_missing = missing;
	if (missing != was_missing)
		timer_start(&upgrade->timer, SETTLE_MSEC);
	else if (missing)
		upgrade->removed(upgrade->data);
	else if (!process_runs_file(getpid(), program.text))
		upgrade->replaced(upgrade->data);
}

static int on_event(UNUSED sd_event_source *source, UNUSED const struct inotify_event *event,
                    void *data)
{
	timer_start(&((struct upgrade *)data)->timer, SETTLE_MSEC);
	return 0;
}

/* A file that is in use isn't deleted, but the count of its names changes. */
int upgrade_watch(struct upgrade *upgrade, sd_event *loop)
{
	int res = timer_init(&upgrade->timer, loop, on_settled, upgrade);

	if (res < 0)
		return res;
	return sd_event_add_inotify(loop, &upgrade->watch, program_path("velourd").text,
	                            IN_ATTRIB | IN_MOVE_SELF, on_event, upgrade);
}

void upgrade_free(struct upgrade *upgrade)
{
	timer_free(&upgrade->timer);
	sd_event_source_disable_unref(upgrade->watch);
}
