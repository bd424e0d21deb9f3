/* SPDX-License-Identifier: MIT */
/* What the service needs of a sound server. PipeWire and PulseAudio each implement it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <systemd/sd-bus.h>
#include <systemd/sd-event.h>

#include "dsp/params.h"
#include "settings/state.h"

#define NAME_BYTES 256
#define MAX_METERS 16

enum flow {
	FLOW_STOPPED,   /* there is no Velour in the server */
	FLOW_NO_DEVICE, /* its output leads nowhere */
	FLOW_AROUND,    /* apps play, or would play, straight to a device */
	FLOW_IDLE,      /* in place, and nothing plays */
	FLOW_PLAYING,
};

/* An output, with the route (speakers, headphones) that it is set to. */
struct device {
	char id[NAME_BYTES]; /* "NODE" or "NODE:ROUTE"; empty for none */
	char description[NAME_BYTES];
};

struct app {
	const char *name;
	bool excluded;
	bool through; /* its sound passes through Velour now */
};

/* The server as it was when it last had no unanswered request. */
struct view {
	char instance[NAME_BYTES]; /* new for each Velour that appears; empty for none */
	const char *engine;
	float values[VELOUR_N_PARAMS];
	bool has_config; /* a new instance's values are those of a config file */
	struct device device;
	char layout[NAME_BYTES]; /* the device's channels if more than stereo: "FL FR FC LFE" */
	char target[NAME_BYTES]; /* the node that a new filter has to be told to play to, if any */
	uint32_t rate;
	enum flow flow;
	bool unmanaged;       /* no session manager links streams */
	bool routed;          /* INTENT_ROUTE has come true */
	bool in_motion;       /* the session manager is still moving streams */
	bool released;        /* INTENT_RELEASE has come true */
	struct fault failure; /* why INTENT_ROUTE can't come true, or empty */
};

enum intent {
	INTENT_LEAVE, /* routing is the user's business */
	INTENT_ROUTE,
	INTENT_RELEASE,
};

struct plan {
	enum intent intent;
	bool own_filter;     /* the Velour in the server is the process that we started */
	bool restart_due;    /* and is about to be replaced */
	const float *values; /* for a host that loads the plugin itself */
};

/* One number, or a curve. */
struct meter {
	const char *name;
	const float *values;
	uint32_t count;
};

struct host_events {
	void (*changed)(void *data);
	void (*state_changed)(void *data); /* the host has edited the saved state */
	void (*meters)(void *data, const struct meter *meters, size_t count);
};

struct host_context {
	sd_event *loop;
	sd_bus *bus;
	struct state *state;
	const struct host_events *events;
	void *data;
};

enum host_status {
	HOST_ABSENT,
	HOST_CONNECTING,
	HOST_BUSY, /* waits for answers, so what it knows may be stale */
	HOST_READY,
};

struct host;

typedef int device_visitor(void *data, const struct device *device);
typedef int app_visitor(void *data, const struct app *app);

struct host_ops {
	const char *name;
	bool needs_filter; /* Velour runs in a process of its own */
	bool diverts_apps;
	void (*connect)(struct host *host);
	enum host_status (*status)(const struct host *host);
	/* These two need HOST_READY. steer() takes the next step towards the plan. */
	void (*look)(struct host *host, struct view *view);
	void (*steer)(struct host *host, const struct plan *plan);
	/* Sets the values that are not NAN. They are in force once the host is ready again. */
	int (*write)(struct host *host, const float values[VELOUR_N_PARAMS], struct fault *fault);
	/* These stop at the first negative result, and return it. */
	int (*each_device)(struct host *host, device_visitor *visit, void *data);
	int (*each_app)(struct host *host, app_visitor *visit, void *data);
	/* Asks for meters for the next METERS_LEASE_MS. NULL or -ENOTSUP where there are none.
	 */
	int (*lease_meters)(struct host *host);
	void (*free)(struct host *host);
};

struct host {
	const struct host_ops *ops;
	struct host_context context;
};

/* NULL without memory. */
struct host *pipewire_host_new(const struct host_context *context);
struct host *pulse_host_new(const struct host_context *context);

/* Whether an app goes around Velour, by the first of its names that has a rule. */
bool app_excluded(const struct state *state, const char *const names[], size_t count, bool is_call);
struct app_rule *app_rule_named(const struct state *state, const char *name);

/* Fills in a device, whose route may be NULL. */
void device_describe(struct device *device, const char *node, const char *description,
                     const char *route, const char *route_description);
