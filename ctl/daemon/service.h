/* SPDX-License-Identifier: MIT */
/*
 * velourd's core. Whatever happens, one function looks at the server, and takes the next step
 * towards what the user has asked for.
 */
#pragma once

#include "ctl/daemon/filter.h"
#include "ctl/daemon/servers.h"
#include "ctl/daemon/tuning.h"

/* What has to be true before a call gets its reply. */
enum goal {
	GOAL_NONE,
	GOAL_APPLIED,
	GOAL_UP,
	GOAL_DOWN,
};

/* The properties on the bus, as last announced. */
struct status {
	char server[NAME_BYTES], engine[NAME_BYTES], flow[NAME_BYTES], preset[NAME_BYTES];
	struct device device;
	struct fault problem;
	int up, enabled, modified; /* D-Bus booleans */
	uint32_t rate;
	double latency_msec;
	float values[VELOUR_N_PARAMS];
};

struct meter_watchers {
	sd_bus_track *clients;
	struct timer lease;
};

struct service {
	struct host_context context;
	struct state state;
	struct store store;
	struct tuning tuning;
	struct servers servers;
	struct filter filter;
	struct meter_watchers meters;
	struct host *host; /* NULL unless a server is connected and known */
	struct view view;
	enum intent intent;
	bool leaving; /* velourd exits once it is down */
	struct waiter *waiters;
	struct status status;
	bool serving; /* calls wait until the first look at the server */
	struct timer patience;
};

int service_init(struct service *service, sd_event *loop, sd_bus *bus);
void service_free(struct service *service);
void service_update(struct service *service);

/* 0 if there is a Velour to control, else -ENOTCONN (no server) or -ESRCH. */
int service_need_velour(const struct service *service, struct fault *fault);
int service_need_server(const struct service *service, struct fault *fault);

/* These only set things going. An empty `engine` means the one last used. */
int service_up(struct service *service, const char *engine, struct fault *fault);
int service_reload(struct service *service, struct fault *fault);
void service_down(struct service *service);

/* 1 once the goal is reached, 0 until then, and a negative errno if it won't be. */
int service_reached(const struct service *service, enum goal goal, bool out_of_time,
                    struct fault *fault);

/* request.c: replies that wait for a goal. */
void waiters_answer(struct service *service);
void waiters_free(struct service *service);

/* properties.c, methods.c and rules.c: the interface on the bus. */
int properties_add(struct service *service);
void properties_announce(struct service *service);
/* Appends those that are not NAN, as a{sd}. */
int append_values(sd_bus_message *message, const float values[VELOUR_N_PARAMS]);
int methods_add(struct service *service);
int rules_add(struct service *service);

/* meters.c: meters flow only while a client watches. */
int meters_add(struct service *service);
void meters_publish(struct service *service, const struct meter *meters, size_t count);
void meters_free(struct service *service);
