/* SPDX-License-Identifier: MIT */
/*
 * When the state is saved. A command doesn't wait for the disk: the file is written a moment later,
 * and until then a copy in the runtime folder, which is in memory, guards against a crash.
 */
#pragma once

#include <stdbool.h>

#include "ctl/common/timer.h"
#include "ctl/daemon/context.h"

struct store {
	const struct context *context;
	struct timer timer;
	bool unguarded;       /* there are changes that not even the copy has */
	struct fault problem; /* empty for none */
};

/* Loads the context's state. */
int store_init(struct store *store, const struct context *context);
/* Saves what is not yet saved, and frees the state. */
void store_free(struct store *store);

void store_save_soon(struct store *store);
int store_save_now(struct store *store, struct fault *fault);

/* Renews the copy, if need be. To be called before a change is confirmed to a client. */
void store_guard(struct store *store);
