/* SPDX-License-Identifier: MIT */
/* What every method has in common. docs/dbus.md describes the methods themselves. */
#pragma once

#include <errno.h>

#include "ctl/daemon/bus/interface.h"

struct request {
	struct interface *interface;
	struct service *service;
	struct target target; /* the device of the object that was called */
	sd_bus_message *call;
	sd_bus_message *reply; /* for the method to append its results to */
	enum goal goal;        /* when that is sent */
	struct fault fault;    /* may stay empty, if the errno says it all */
};

/* Returns a negative errno on failure. -EINVAL and -ERANGE are the caller's fault. */
typedef int method_function(struct request *request);

int request_serve(sd_bus_message *call, struct interface *interface, sd_bus_error *error,
                  method_function *method);

/* For a method that changes values: they need a Velour, and are in force before the reply. */
int request_need_velour(struct request *request);

/* Sends the replies whose goals have been reached, or won't be. */
void waiters_answer(struct interface *interface);
void waiters_free(struct interface *interface);

/* Appends those that are not NAN, as a{sd}. */
int append_values(sd_bus_message *message, const float values[VELOUR_N_PARAMS]);

/* Defines `name`, for a vtable. The body that follows sees `request`. */
#define METHOD(name)                                                                               \
	static int name##_body(struct request *request);                                           \
	static int name(sd_bus_message *call, void *interface, sd_bus_error *error)                \
	{                                                                                          \
		return request_serve(call, interface, error, name##_body);                         \
	}                                                                                          \
	static int name##_body(struct request *request)

/* A key or a preset that doesn't exist is the caller's fault too. */
static inline int as_bad_name(int res)
{
	return res == -ENOENT ? -EINVAL : res;
}
