/* SPDX-License-Identifier: MIT */
/* What every method has in common. docs/dbus.md describes the methods themselves. */
#pragma once

#include <errno.h>

#include "ctl/daemon/service.h"

struct request {
	struct service *service;
	sd_bus_message *call;
	sd_bus_message *reply; /* for the method to append its results to */
	enum goal goal;        /* when that is sent */
	struct fault fault;    /* may stay empty, if the errno says it all */
};

/* Returns a negative errno on failure. -EINVAL and -ERANGE are the caller's fault. */
typedef int method_function(struct request *request);

int request_serve(sd_bus_message *call, struct service *service, sd_bus_error *error,
                  method_function *method);

/* Defines `name`, for a vtable. The body that follows sees `request`. */
#define METHOD(name)                                                                               \
	static int name##_body(struct request *request);                                           \
	static int name(sd_bus_message *call, void *service, sd_bus_error *error)                  \
	{                                                                                          \
		return request_serve(call, service, error, name##_body);                           \
	}                                                                                          \
	static int name##_body(struct request *request)

/* A key or a preset that doesn't exist is the caller's fault too. */
static inline int as_bad_name(int res)
{
	return res == -ENOENT ? -EINVAL : res;
}
