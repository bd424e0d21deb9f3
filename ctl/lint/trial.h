/* SPDX-License-Identifier: MIT */
/*
 * A trial plays one module of a config in a child process that is its own PipeWire server:
 *
 *   noise --> the module's capture stream --> its graph --> its playback stream --> meter
 *
 * That server has no socket, file, device or session manager, and it runs as fast as it can.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "ctl/lint/config.h"

#define TRIAL_MAX_CHANNELS 64
#define TRIAL_RATE 48000
#define TRIAL_LOG_BYTES 65536
#define ALL_CHANNELS UINT64_MAX

/* A set of channels has one bit for each. */
static inline uint64_t channel_bit(uint32_t channel)
{
	return UINT64_C(1) << channel;
}

static inline uint64_t first_channels(uint32_t count)
{
	return count < TRIAL_MAX_CHANNELS ? channel_bit(count) - 1 : ALL_CHANNELS;
}

struct trial_plan {
	const char *text;             /* of the config */
	const struct tree *libraries; /* its context.spa-libs, or NULL for the usual ones */
	const struct tree *module;
	bool load_only;
	uint64_t inputs;  /* that get noise */
	uint64_t outputs; /* it ends early when all of these have sound, */
	bool any_output;  /* or with this, when one has */
	double max_seconds;
};

enum trial_outcome {
	TRIAL_KILLED, /* the process ended without a result */
	TRIAL_NO_SERVER,
	TRIAL_NOT_LOADED,
	TRIAL_NO_STREAMS,
	TRIAL_NOT_STARTED,
	TRIAL_DONE,
};

struct trial_layout {
	uint32_t channels;
	uint32_t position[TRIAL_MAX_CHANNELS];
};

struct trial_result {
	enum trial_outcome outcome;
	int signal;         /* that killed it, or 0 */
	struct fault error; /* what a call or a stream gave as its reason */
	struct trial_layout input, output;
	uint64_t sounding;             /* the outputs that had sound at the end */
	uint64_t not_finite;           /* those that ever had a NaN or an infinity */
	struct config_report controls; /* findings for controls that the plugins don't have */
	char log[TRIAL_LOG_BYTES];
};

struct trial {
	pid_t pid;
	int log_fd;
	struct trial_result *result; /* shared with the child */
};

/* 0 or a negative errno. Call trial_clear() either way. The child dies with the caller. */
int trial_start(struct trial *trial, const struct trial_plan *plan);
const struct trial_result *trial_wait(struct trial *trial);
void trial_clear(struct trial *trial);

/* The child's work. */
_Noreturn void trial_serve(const struct trial_plan *plan, struct trial_result *result);
