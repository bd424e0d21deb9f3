/* SPDX-License-Identifier: MIT */
/* The private PipeWire in a trial's process. Nothing is freed, as the process ends with it. */
#pragma once

#include <pipewire/impl.h>

#include "ctl/lint/trial.h"

/* Nodes of one group share a driver. */
#define TRIAL_GROUP "velour-trial"

struct trial_server {
	struct trial_result *result;
	struct pw_loop *loop;
	struct pw_context *context;
	struct pw_core *core;   /* our own connection to it */
	bool requests_may_fail; /* otherwise one that does ends the trial */
	struct spa_hook context_listener, core_listener;
};

void server_start(struct trial_server *server, const struct trial_plan *plan);

/* Ends the process. */
_Noreturn void server_finish(struct trial_server *server, enum trial_outcome outcome,
                             const char *error);
/* Ends it with errno, unless a call has succeeded. */
void server_require(struct trial_server *server, bool succeeded);

/* Waits for an event, and handles it. */
void server_iterate(struct trial_server *server);
/* Handles events until there are none. Every client is in this thread, so all is then answered. */
void server_settle(struct trial_server *server);

/* Takes `props`, which may be NULL for want of memory. */
struct pw_proxy *server_create(struct trial_server *server, const char *factory, const char *type,
                               struct pw_properties *props);
/* The server's side of the node with this id. */
struct spa_node *server_find_node(struct trial_server *server, uint32_t id);
/* A freewheeling driver for TRIAL_GROUP. */
struct spa_node *server_add_driver(struct trial_server *server);
