/* SPDX-License-Identifier: MIT */
/*
 * The `pipewire -c` process that each device gets. They outlive velourd, and the next one knows
 * them by their nodes' properties. A new one starts beside the old, and is assigned once it is
 * ready.
 */
#pragma once

#include "ctl/common/timer.h"
#include "ctl/daemon/host.h"
#include "ctl/daemon/pipewire/card.h"
#include "ctl/graph/assignments.h"
#include "ctl/graph/registry.h"

struct instance {
	struct instance *next;
	char device[NAME_BYTES];
	uint64_t sink; /* the serial of the one that is assigned, or 0 */
	uint64_t spec;
	struct child starting;
	uint64_t started_usec, ready_usec, retry_usec, absent_since_usec, unused_since_usec;
	unsigned failures;    /* of this spec, in a row */
	bool aside;           /* the device is to have none */
	bool interrupts;      /* its device was playing when it was started */
	bool awaits_pcm;      /* it can have none until it leaves passthrough */
	struct fault problem; /* why, or why it doesn't start; or empty */
};

struct instances {
	struct registry *registry;
	struct instance *first;
	struct own_card card;
	struct timer timer;
	uint64_t wake_usec;
};

int instances_init(struct instances *instances, struct registry *registry,
                   const struct context *context);
/* Forgets them, as when their server has gone. */
void instances_clear(struct instances *instances);
void instances_free(struct instances *instances);

/* Whether less than `msec` has passed since then. If so, all is looked at again when it has. */
bool instances_within(struct instances *instances, uint64_t since_usec, uint64_t msec);

const struct instance *instances_find(const struct instances *instances, const char *device);
/* The sink that is assigned to a device, or NULL. */
struct node *instances_sink(const struct instances *instances, const char *device);

/* Takes over those that an earlier velourd had assigned. */
void instances_adopt(struct instances *instances, const struct assignments *assignments);

/* Fails for a config whose graph would have to leave every device alone. */
int instances_admit(const struct instances *instances, const struct config *config,
                    struct fault *fault);

/* Starts what is missing, and lists what is ready in `assignments`. */
void instances_reconcile(struct instances *instances, const struct desired *desired,
                         struct assignments *assignments, struct progress *progress);

/* Ends those that have been replaced, if nothing plays into them. False while any is left. */
bool instances_retire(struct instances *instances, bool router_done);
