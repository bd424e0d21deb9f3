/* SPDX-License-Identifier: MIT */
/* Reads and builds the params of nodes and cards. */
#pragma once

#include <spa/pod/builder.h>

#include "ctl/daemon/host.h"

#define MAX_VOLUMES 64
/* Enough for every control under a prefix of full length. */
#define POD_BYTES (VELOUR_N_PARAMS * (PREFIX_BYTES + 64) + 1024)
#define PREFIX_BYTES 64

struct volume {
	uint32_t count; /* 0 until it is known */
	float gains[MAX_VOLUMES];
	uint32_t positions[MAX_VOLUMES];
	bool mute;
};

struct controls {
	bool found;                /* the node is a Velour */
	char prefix[PREFIX_BYTES]; /* "velour:", or what the config calls the plugin */
	float values[VELOUR_N_PARAMS];
};

struct route {
	int32_t index, device;
	char name[NAME_BYTES], description[NAME_BYTES];
	bool unplugged;
	struct volume volume;
};

/* A node sends its Props in several parts, so these change only what the part mentions. */
void pod_read_volume(const struct spa_pod *props, struct volume *volume);
void pod_read_controls(const struct spa_pod *props, struct controls *controls);

/* False unless it is an output's route. */
bool pod_read_route(const struct spa_pod *param, struct route *route);

/* The meters point into `props`. */
size_t pod_read_meters(const struct spa_pod *props, struct meter meters[MAX_METERS]);

struct spa_pod *pod_controls(struct spa_pod_builder *builder, const char *prefix,
                             const float values[VELOUR_N_PARAMS]);
struct spa_pod *pod_switch(struct spa_pod_builder *builder, const char *name, bool on);
struct spa_pod *pod_volume(struct spa_pod_builder *builder, const struct volume *volume);
struct spa_pod *pod_route_volume(struct spa_pod_builder *builder, const struct route *route,
                                 const struct volume *volume);

/* Makes a sink show its volume without applying it. `shown` may be NULL, to keep what it shows. */
struct spa_pod *pod_show_volume(struct spa_pod_builder *builder, uint32_t channels,
                                const struct volume *shown);
/* Undoes that, at full volume. */
struct spa_pod *pod_apply_volume(struct spa_pod_builder *builder, uint32_t channels);
