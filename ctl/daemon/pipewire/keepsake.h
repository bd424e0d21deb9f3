/* SPDX-License-Identifier: MIT */
/*
 * WirePlumber forgets an app's saved output when its stream gets any other target. It saves only
 * the name of a node that exists, so a saved output that is unplugged is put back by pointing at a
 * silent stand-in of the same name, under a key that has no say in the linking.
 */
#pragma once

#include "ctl/daemon/host.h"

struct object;

struct keepsake {
	char output[NAME_BYTES]; /* what WirePlumber had saved; empty for nothing */
	bool looked_up;
	struct pw_proxy *stand_in;
	bool pointed;
};

/* The output that WirePlumber has saved for a stream's app, or "". */
const char *keepsake_output(struct object *stream);
void keepsake_forget(struct keepsake *keepsake);

/* Starts to put it back. keepsake_step() has to follow, after a pause, while this is pending. */
void keepsake_start(struct object *stream);
void keepsake_step(struct object *stream);
void keepsake_free(struct keepsake *keepsake);

static inline bool keepsake_pending(const struct keepsake *keepsake)
{
	return keepsake->stand_in;
}
