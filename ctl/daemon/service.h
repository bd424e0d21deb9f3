/* SPDX-License-Identifier: MIT */
/*
 * velourd's core. Whatever happens, one function looks at the server, and takes the next step
 * towards what the user has asked for. It knows nothing of the interface on the bus.
 */
#pragma once

#include "ctl/daemon/history.h"
#include "ctl/daemon/outputs.h"
#include "ctl/daemon/servers.h"
#include "ctl/daemon/store.h"

/* What has to be true before a call gets its reply. */
enum goal {
	GOAL_NONE,
	GOAL_APPLIED, /* the values are in force */
	GOAL_ROUTED,  /* and the streams are where they belong */
	GOAL_UP,      /* and a config that was proposed is playing */
	GOAL_DOWN,
};

struct service_events {
	void (*updated)(void *data);
	void (*meters)(void *data, const char *node, const struct meter *meters, size_t count);
};

struct service {
	struct context context;
	const struct service_events *events;
	void *data;
	struct state state;
	struct store store;
	struct history history;
	struct configs configs;
	struct outputs outputs;
	struct servers servers;
	struct host *host; /* NULL unless a server is connected and known */
	struct progress progress;
	enum intent intent;
	bool engine_picked; /* the user has named the engine of the config that is being checked */
	bool leaving;       /* velourd exits once it is down */
	bool knows_server;  /* the first look at the server is over */
	bool is_rising;     /* and it is still up, until the sound has risen to the plain level */
	struct timer startup, device_wait, rise;
};

int service_init(struct service *service, sd_event *loop, sd_bus *bus,
                 const struct service_events *events, void *data);
void service_free(struct service *service);
void service_update(struct service *service);

/* 0 if there is a Velour to control on this output, else -ENOTCONN (no server) or -ESRCH. */
int service_need_velour(const struct service *service, const struct output *output,
                        struct fault *fault);
int service_need_server(const struct service *service, struct fault *fault);

/* These only set things going. An empty `engine` means the one last used. */
int service_up(struct service *service, const char *engine, struct fault *fault);
int service_reload(struct service *service, struct fault *fault);
/* Sound that would be louder without Velour rises slowly first. */
void service_down(struct service *service);
void service_down_at_once(struct service *service);

/* 1 once the goal is reached, 0 until then, and a negative errno if it won't be. */
int service_reached(const struct service *service, enum goal goal, bool out_of_time,
                    struct fault *fault);
