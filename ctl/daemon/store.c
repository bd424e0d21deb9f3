/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/store.h"

#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"

#define SAVE_DELAY_MSEC 500
#define RUNTIME_UNSAVED "unsaved.json"

void store_save_soon(struct store *store)
{
	store->unguarded = true;
	if (!timer_running(&store->timer))
		timer_start(&store->timer, SAVE_DELAY_MSEC);
}

void store_guard(struct store *store)
{
	if (!store->unguarded)
		return;

	AUTO_FREE char *text = state_format(store->context->state);
	struct fault ignored;

	if (text)
		runtime_write(RUNTIME_UNSAVED, text, &ignored);
	store->unguarded = false;
}

int store_save_now(struct store *store, struct fault *fault)
{
	int res = state_save(store->context->state, fault);

	timer_stop(&store->timer);
	store->unguarded = res < 0;
	if (res >= 0) {
		store->problem.text[0] = '\0';
		unlink(runtime_path(RUNTIME_UNSAVED).text);
		return 0;
	}
	if (!strstr(store->problem.text, fault->text))
		log_fault(fault);
	return fault_set(&store->problem, res, "settings are not being saved: %s", fault->text);
}

static void on_save_time(void *data)
{
	struct store *store = data;
	struct fault fault;

	store_save_now(store, &fault);
	store->context->changed(store->context->data);
}

static void recover_unsaved(struct store *store)
{
	struct state *state = store->context->state, newer;
	AUTO_FREE char *text = NULL;
	struct fault ignored;
	int length = file_read(runtime_path(RUNTIME_UNSAVED).text, &text, &ignored);

	if (length < 0 || state_parse(text, (size_t)length, &newer, &ignored) < 0)
		return;
	newer.keep_file = state->keep_file;
	state_free(state);
	*state = newer;
	store_save_soon(store);
}

int store_init(struct store *store, const struct context *context)
{
	struct fault fault;

	*store = (struct store){ .context = context };
	if (state_load(context->state, &fault) != 0) {
		log_fault(&fault);
		store->problem = fault;
	}

	int res = timer_init(&store->timer, context->loop, on_save_time, store);

	if (res >= 0)
		recover_unsaved(store);
	return res;
}

void store_free(struct store *store)
{
	struct fault fault;

	if (timer_running(&store->timer))
		store_save_now(store, &fault);
	timer_free(&store->timer);
	state_free(store->context->state);
}
