/* SPDX-License-Identifier: MIT */
/*
 * The process holds a lock for as long as it lives. That finds it, and shows its end, in the same
 * way whether it is our child, an earlier velourd's, or systemd's.
 */
#include "ctl/daemon/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/common/launch.h"
#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ctl/daemon/fit.h"
#include "ctl/daemon/log.h"
#include "ctl/lint/verify.h"

#define START_MSEC 5000
#define STOP_MSEC 1000
/* A process that lasts less than this has failed, and each further try waits longer. */
#define SHORT_LIFE_USEC (2 * USEC_PER_SEC)
#define RETRY_STEP_MSEC 100
#define MAX_FAILURES 5

#define RUNTIME_CANDIDATE "candidate.conf"

int filter_exec(struct fault *fault)
{
	struct path config = runtime_path(RUNTIME_RUNNING), lock_path = runtime_path(RUNTIME_LOCK);
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open(lock_path.text, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);

	if (fd < 0 || fcntl(fd, F_SETLK, &lock) < 0)
		return fault_cannot(fault, -errno, "lock", lock_path.text);
	/* The write tells velourd that the lock is taken. */
	dprintf(fd, "%d\n", getpid());
	/* `down` removes this before it looks at the lock, so it can't miss a late starter. */
	if (!runtime_has(RUNTIME_UP))
		return fault_set(fault, -ECANCELED, "Velour is down; start it with `velourctl up`");

	int res = verify_runnable(config.text, config.text, fault);

	if (res < 0)
		return res;
	execlp("pipewire", "pipewire", "-c", config.text, NULL);
	return fault_cannot(fault, -errno, "run", "pipewire");
}

/* The copy is what gets checked, since an editor may be halfway through saving the original. */
static int take_config(const char *engine, struct fault *fault)
{
	struct path source = config_path(engine), candidate = runtime_path(RUNTIME_CANDIDATE);
	AUTO_FREE char *text = NULL;
	int res = file_read(source.text, &text, fault);

	if (res >= 0)
		res = file_write(candidate.text, text, (size_t)res, fault);
	if (res >= 0)
		res = verify_runnable(candidate.text, source.text, fault);
	if (res >= 0 && rename(candidate.text, runtime_path(RUNTIME_GOOD).text) < 0)
		res = fault_cannot(fault, -errno, "rename", candidate.text);
	return res;
}

int filter_take_config(struct filter *filter, const char *engine, struct fault *fault)
{
	int res = take_config(engine, fault);

	if (res >= 0) {
		filter->failures = 0;
		filter->problem.text[0] = '\0';
	}
	return res;
}

static int write_running_config(const struct view *view, struct fault *fault)
{
	AUTO_FREE char *good = NULL;
	int res = file_read(runtime_path(RUNTIME_GOOD).text, &good, fault);

	if (res < 0)
		return res;

	AUTO_FREE char *fitted = config_fit(good, view->layout, view->target);

	if (!fitted)
		return fault_set(fault, -EBADMSG,
		                 "the last good config no longer passes its check");
	res = runtime_write(RUNTIME_RUNNING, fitted, fault);
	return res < 0 ? res : runtime_write(RUNTIME_LAYOUT, view->layout, fault);
}

static void enter(struct filter *filter, enum filter_phase phase, uint64_t limit_msec)
{
	filter->phase = phase;
	if (limit_msec > 0)
		timer_start(&filter->timer, limit_msec);
	else
		timer_stop(&filter->timer);
}

static void count_failure(struct filter *filter)
{
	if (++filter->failures == MAX_FAILURES && !filter->problem.text[0]) {
		fault_set(&filter->problem, 0,
		          "the filter keeps stopping; see %s or `journalctl --user -u " UNIT_FILTER
		          "`",
		          runtime_path(RUNTIME_LOG).text);
		log_fault(&filter->problem);
	}
}

/* If the config has been broken since it was last taken, the last good one brings the sound back.
 */
static void start(struct filter *filter, const struct view *view)
{
	struct fault fault;

	if (take_config(filter->context->state->engine, &filter->problem) < 0)
		log_fault(&filter->problem);
	else
		filter->problem.text[0] = '\0';

	filter->ended = filter->restart = false;
	filter->started_usec = timer_now_usec();
	COPY_TEXT(filter->layout, view->layout);
	if (write_running_config(view, &fault) < 0 ||
	    launch_filter(filter->context->bus, &fault) < 0) {
		log_fault(&fault);
		filter->problem = filter->problem.text[0] ? filter->problem : fault;
		filter->failures = MAX_FAILURES;
		return;
	}
	enter(filter, FILTER_STARTING, START_MSEC);
}

static void stop(struct filter *filter)
{
	if (filter->pid)
		kill(filter->pid, SIGTERM);
	enter(filter, FILTER_STOPPING, STOP_MSEC);
}

/* It has ended, or lost its node, without being told to. */
static void fail(struct filter *filter)
{
	if (filter->phase == FILTER_RUNNING &&
	    timer_now_usec() - filter->started_usec > SHORT_LIFE_USEC)
		filter->failures = 0;
	count_failure(filter);
	stop(filter);
}

static void watch_start(struct filter *filter, const struct view *view)
{
	if (!view) {
		stop(filter);
	} else if (view->instance[0]) {
		enter(filter, FILTER_RUNNING, 0);
	} else if (filter->ended || !timer_running(&filter->timer)) {
		fail(filter);
	}
}

bool filter_restart_due(const struct filter *filter, const struct view *view)
{
	return filter->phase == FILTER_STOPPING || !filter->pid || filter->restart ||
	       (view->device.id[0] && !same(view->layout, filter->layout));
}

/*
 * A restart waits for moving streams. If a sink goes while WirePlumber 0.4 is linking a stream to
 * it, that stream ends up linked twice, and twice as loud.
 */
static void watch_run(struct filter *filter, const struct view *view)
{
	if (view && (!filter->pid || !view->instance[0])) {
		fail(filter);
		return;
	}
	if (view)
		COPY_TEXT(filter->instance, view->instance);
	if (!view || (filter_restart_due(filter, view) && !view->in_motion))
		stop(filter);
}

static void watch_stop(struct filter *filter)
{
	unsigned retries =
		filter->failures > 1 && !filter_gave_up(filter) ? filter->failures - 1 : 0;

	if (!filter->pid)
		enter(filter, FILTER_STOPPED, (uint64_t)retries * RETRY_STEP_MSEC);
	else if (!timer_running(&filter->timer))
		kill(filter->pid, SIGKILL);
}

void filter_update(struct filter *filter, const struct view *view)
{
	if (!view) {
		filter->failures = 0;
		filter->pid = filter->phase == FILTER_STARTING ? filter_pid() : filter->pid;
	}
	/* One phase may lead straight into the next. */
	if (filter->phase == FILTER_STOPPED && filter->pid)
		enter(filter, FILTER_RUNNING, 0);
	if (filter->phase == FILTER_STARTING)
		watch_start(filter, view);
	if (filter->phase == FILTER_RUNNING)
		watch_run(filter, view);
	if (filter->phase == FILTER_STOPPING)
		watch_stop(filter);
	if (filter->phase == FILTER_STOPPED && view && !view->instance[0] && view->device.id[0] &&
	    !view->in_motion && !timer_running(&filter->timer) && !filter_gave_up(filter))
		start(filter, view);
}

bool filter_gave_up(const struct filter *filter)
{
	return filter->failures >= MAX_FAILURES;
}

bool filter_owns(const struct filter *filter, const struct view *view)
{
	return view->instance[0] && (filter->pid || same(view->instance, filter->instance));
}

static int on_runtime_file(UNUSED sd_event_source *source, const struct inotify_event *event,
                           void *data)
{
	struct filter *filter = data;

	if (event->len > 0 && !same(event->name, RUNTIME_LOCK))
		return 0;
	filter->pid = filter_pid();
	filter->ended = !filter->pid && (event->mask & IN_CLOSE_WRITE);
	filter->context->events->changed(filter->context->data);
	return 0;
}

int filter_init(struct filter *filter, const struct host_context *context)
{
	*filter = (struct filter){ .context = context };

	int res = sd_event_add_inotify(context->loop, &filter->lock_watch, runtime_path("").text,
	                               IN_MODIFY | IN_CLOSE_WRITE, on_runtime_file, filter);

	filter->pid = filter_pid();
	runtime_read(RUNTIME_LAYOUT, filter->layout, sizeof(filter->layout));
	return res < 0 ? res
	               : timer_init(&filter->timer, context->loop, context->events->changed,
	                            context->data);
}

void filter_free(struct filter *filter)
{
	timer_free(&filter->timer);
	sd_event_source_disable_unref(filter->lock_watch);
}
