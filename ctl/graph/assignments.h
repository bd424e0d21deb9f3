/* SPDX-License-Identifier: MIT */
/* What velourd asks of the router. It is a file, so that either can die without the other. */
#pragma once

#include <stdint.h>

#include "base/fault.h"
#include "ctl/common/names.h"
#include "settings/apps.h"

/* The router's client has this property: the generation that it has carried out in full. */
#define KEY_ROUTER_DONE "velour.router.done"

struct assignment {
	char device[NAME_BYTES]; /* its node.name */
	uint64_t sink;           /* the serial of its Velour, or 0 if it is not to have one */
};

/* A device that isn't listed is about to get its Velour. */
struct assignments {
	uint32_t cookie; /* of the server that the serials belong to */
	uint64_t generation;
	bool up;
	/* Velour turns the sound down, so a moment of silence is better than one without it. */
	bool attenuates;
	struct assignment *list;
	size_t count;
	struct app_rules apps;
};

/* Leaves them empty if there is no file, or it can't be read. */
int assignments_load(struct assignments *assignments);
int assignments_save(const struct assignments *assignments, struct fault *fault);
void assignments_free(struct assignments *assignments);

void assignments_add(struct assignments *assignments, const char *device, uint64_t sink);
const struct assignment *assignments_find(const struct assignments *assignments,
                                          const char *device);
