/* SPDX-License-Identifier: MIT */
/* What every method has in common. docs/dbus.md describes the methods themselves. */
#pragma once

#include <errno.h>

#include "ctl/common/values.h"
#include "ctl/daemon/bus/interface.h"

struct request {
	struct interface *interface;
	struct service *service;
	struct target target; /* the device of the object that was called */
	sd_bus_message *call;
	sd_bus_message *reply; /* for the method to append its results to */
	enum goal goal;        /* when that is sent */
	bool is_step;          /* as a held key would send */
	struct fault fault;    /* may stay empty, if the errno says it all */
};

/* Returns a negative errno on failure. -EINVAL and -ERANGE are the caller's fault. */
typedef int method_function(struct request *request);

int request_serve(sd_bus_message *call, struct interface *interface, sd_bus_error *error,
                  method_function *method);

/* For a method that changes values: they need a Velour, and are in force before the reply. */
int request_need_velour(struct request *request);

/* For a method that has edited the state: brings every device up to date with it, and saves it. */
int request_apply_state(struct request *request);

/* Reads a device's name, and gives its id. "" stands for the object's own device. */
int request_read_device(struct request *request, const char **id);
/* Reads a{sd}. The keys that it lacks are NAN. */
int request_read_numbers(struct request *request, float values[VELOUR_N_PARAMS]);

/* Sends the replies whose goals have been reached, or won't be. */
void waiters_answer(struct interface *interface);
void waiters_free(struct interface *interface);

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
