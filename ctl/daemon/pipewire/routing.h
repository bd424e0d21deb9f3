/* SPDX-License-Identifier: MIT */
/* Keeps apps' sound going through Velour to the user's device. docs/routing.md has the rules. */
#pragma once

#include "ctl/daemon/pipewire/graph.h"
#include "ctl/daemon/timer.h"

#define MAX_EARLIER_DEVICES 8

/* Velour's place in the graph at one moment. Any of the nodes may be NULL. */
struct scene {
	struct graph *graph;
	struct object *sink;   /* Velour's input */
	struct object *output; /* its stream to the device */
	struct object *device; /* where that plays; without a Velour, the default sink */
	bool smart;            /* the session manager puts it before the default sink by itself */
};

/* output.c: the default sink, and the device behind Velour. */

struct output_memory {
	char sink[NAME_BYTES];   /* the name of Velour's sink, which a config may change */
	char device[NAME_BYTES]; /* where sound last went */
	char earlier[MAX_EARLIER_DEVICES][NAME_BYTES]; /* the user's devices, latest first */
};

struct scene scene_find(struct graph *graph, const struct output_memory *memory);
/* Takes note of the user's choice of device. */
void output_observe(struct output_memory *memory, struct graph *graph);
/* The device that Velour has to be told to play to, or NULL to leave it to the session manager. */
struct object *output_target(const struct output_memory *memory, const struct graph *graph);
void output_route(const struct output_memory *memory, const struct scene *scene,
                  bool may_take_over);
void output_release(const struct output_memory *memory, const struct scene *scene, bool own_filter);
/* Makes the session manager look at all its links again. */
void output_prompt(const struct scene *scene);
/* Whether an app that names no device would play through Velour. */
bool output_captures(const struct scene *scene);

/* volume.c: Velour's sink shows the device's volume, and hands changes on to it. */

struct mirror {
	uint32_t sink_id, device_id; /* 0 while there is no pair */
	struct volume sink, device;  /* as last seen */
	unsigned reports;
	bool wrote; /* the sink's latest reports answer a request of ours */
	enum past {
		PAST_NONE,     /* the sink is new, or no sound went through it */
		PAST_MIRRORED, /* an earlier velourd may have had it in hand */
		PAST_APPLIED,  /* the user has been playing through it, at its own volume */
	} past;
	bool repeat;
	struct timer timer;
};

void mirror_update(struct mirror *mirror, const struct scene *scene);
/* To be called after any other write to the sink. */
void mirror_disturb(struct mirror *mirror);
void mirror_release(struct mirror *mirror, const struct scene *scene);

/* apps.c: streams that go around Velour. */

bool stream_is_app(const struct object *stream);
bool stream_excluded(const struct object *stream);
const char *stream_app_name(const struct object *stream);
void apps_route(const struct scene *scene);
void apps_release(const struct scene *scene);
bool apps_have_keepsakes(const struct graph *graph);
/* Whether the session manager has moved every stream that it is going to. */
bool apps_settled(const struct scene *scene);
