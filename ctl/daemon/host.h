/* SPDX-License-Identifier: MIT */
/* What the service needs of a sound server. PipeWire and PulseAudio each implement it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "ctl/common/names.h"
#include "ctl/daemon/config.h"
#include "ctl/daemon/context.h"

enum flow {
	FLOW_STOPPED,   /* the device has no Velour */
	FLOW_NO_DEVICE, /* there is no device, or Velour's output doesn't reach it */
	FLOW_ASIDE,     /* Velour keeps out of this device's way, for a reason that it gives */
	FLOW_AROUND,    /* apps play, or would play, straight to the device */
	FLOW_IDLE,      /* in place, and nothing plays */
	FLOW_PLAYING,
};

/* An output, with the route (speakers, headphones) that it is set to. */
struct device {
	char node[NAME_BYTES];
	char id[NAME_BYTES]; /* "NODE" or "NODE:ROUTE" */
	char description[NAME_BYTES];
};

/* A device and its Velour, as they were when the server last had no unanswered request. */
struct device_view {
	struct device device;
	bool is_default;           /* apps that name no device play to this one */
	char instance[NAME_BYTES]; /* new for each Velour that appears; empty for none */
	const char *engine;
	bool is_foreign; /* it runs from a config of the user's that velourd didn't start */
	struct sound sound;
	float volume_db; /* the device's */
	bool in_call;    /* a call is playing to it */
	uint32_t rate;
	enum flow flow;
	struct fault problem; /* empty for none */
};

struct view {
	struct device_view *devices;
	size_t count;
};

struct app {
	const char *name;
	bool excluded;
	bool through;       /* its sound passes through Velour now */
	const char *reason; /* why it doesn't, or does although it is excluded; or NULL */
	bool misrouted;     /* that is not as the user would wish */
};

enum intent {
	INTENT_LEAVE, /* routing is the user's business */
	INTENT_UP,
	INTENT_DOWN,
};

struct desired {
	enum intent intent;
	const struct config *config; /* NULL until one has passed its check */
	bool attenuates;             /* some device's settings turn the sound down */
	/* What a new Velour for this device has to start with. */
	const struct sound *(*sound_for)(void *data, const char *node);
	void *data;
};

struct progress {
	bool settled;         /* the intent has come true */
	bool config_failed;   /* the config does not start, but the one before it is playing */
	struct fault failure; /* why the intent won't come true, or empty */
};

enum host_status {
	HOST_ABSENT,
	HOST_CONNECTING,
	HOST_BUSY, /* waits for answers, so what it knows may be stale */
	HOST_READY,
};

struct host;

typedef int app_visitor(void *data, const struct app *app);

struct host_ops {
	const char *name;
	bool needs_config; /* Velour runs in processes of its own */
	bool diverts_apps;
	void (*connect)(struct host *host);
	enum host_status (*status)(const struct host *host);
	/* These two need HOST_READY. reconcile() takes the next step towards what is desired. */
	void (*read_view)(struct host *host, struct view *view);
	void (*reconcile)(struct host *host, const struct desired *desired,
	                  struct progress *progress);
	/* Refuses a config that is of no use with the devices. NULL unless `needs_config`. */
	int (*admit)(struct host *host, const struct config *config, struct fault *fault);
	/*
	 * Sets the values that are not NAN, and any `files`. They are in force once the host is
	 * ready.
	 */
	int (*write)(struct host *host, const char *node, const float values[VELOUR_N_PARAMS],
	             const struct velour_files *files, struct fault *fault);
	/* Stops at the first negative result, and returns it. */
	int (*each_app)(struct host *host, app_visitor *visit, void *data);
	/* Asks for meters for the next METERS_LEASE_MS. NULL or -ENOTSUP where there are none. */
	int (*lease_meters)(struct host *host, const char *node);
	void (*free)(struct host *host);
};

struct host {
	const struct host_ops *ops;
	const struct context *context;
};

/* As the property Flow has it. */
const char *flow_name(enum flow flow);

/* 0 if the engine plays impulse responses; else -ENOTSUP, with how to get one that does. */
int engine_check_convolver(const char *engine, struct fault *fault);

/* Adds a device that has no Velour yet. The pointer lasts until the next one is added. */
struct device_view *view_add(struct view *view, const struct device *device);
struct device_view *view_find(const struct view *view, const char *node);
void view_free(struct view *view);

/* Fills in a device, whose route may be NULL. */
void device_describe(struct device *device, const char *node, const char *description,
                     const char *route, const char *route_description);
