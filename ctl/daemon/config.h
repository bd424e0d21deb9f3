/* SPDX-License-Identifier: MIT */
/*
 * The config that instances are made from: the user's file, or else the shipped one. A new one
 * takes the place of the last only when it has passed its check, which another process makes.
 */
#pragma once

#include <stdint.h>

#include "ctl/common/names.h"
#include "ctl/daemon/child.h"
#include "ctl/daemon/context.h"
#include "ctl/lint/tree.h"

struct config {
	const char *engine; /* whose file it is */
	bool is_users;
	uint64_t stamp; /* new each time that a file is taken, even unchanged */
	char *text;     /* NULL for no config */
	struct tree *root;
};

struct configs {
	const struct context *context;
	struct config present;
	struct config previous;  /* to go back to, if the present one never plays */
	struct config candidate; /* being checked */
	struct child check;
	int check_output;
	struct fault refusal; /* of the last candidate; empty if it was taken */
};

/* Takes up the config that the last velourd of this session had. */
void configs_init(struct configs *configs, const struct context *context);
void configs_free(struct configs *configs);

/* Reads an engine's file as the candidate, and starts its check. */
int configs_propose(struct configs *configs, const char *engine, struct fault *fault);
void configs_refuse(struct configs *configs, const struct fault *cause);
/* 1 if the candidate has just become the present config, negative if it was refused, else 0. */
int configs_poll(struct configs *configs);
void configs_cancel(struct configs *configs);
/* False if there is none to go back to. */
bool configs_revert(struct configs *configs, const struct fault *cause);

/* The values that a config sets, with NAN for the other keys. */
void config_values(const struct config *config, float values[VELOUR_N_PARAMS]);
void config_files(const struct config *config, struct velour_files *files);
