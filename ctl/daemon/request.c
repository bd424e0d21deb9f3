/* SPDX-License-Identifier: MIT */
/* A call returns once what it asked for is true, without holding up any other. */
#include "ctl/daemon/request.h"

#include "ctl/common/names.h"
#include "ctl/common/util.h"

/* Well within the 25 s after which D-Bus clients give up. */
#define PATIENCE_MSEC 8000

struct waiter {
	struct waiter *next;
	sd_bus_message *call, *reply;
	enum goal goal;
	struct timer deadline;
};

static int error_from_fault(sd_bus_error *error, int code, const struct fault *fault)
{
	const char *name = ERROR_FAILED;

	if (code == -EINVAL || code == -ERANGE)
		name = ERROR_INVALID;
	else if (code == -ENOTCONN)
		name = ERROR_NO_SERVER;
	else if (code == -ESRCH)
		name = ERROR_NOT_RUNNING;
	return sd_bus_error_set(error, name, fault->text[0] ? fault->text : strerror(-code));
}

static void waiter_free(struct waiter *waiter)
{
	timer_free(&waiter->deadline);
	sd_bus_message_unref(waiter->call);
	sd_bus_message_unref(waiter->reply);
	free(waiter);
}

static int waiter_add(struct service *service, sd_bus_message *call, sd_bus_message *reply,
                      enum goal goal)
{
	const struct host_context *context = &service->context;
	struct waiter *waiter = calloc(1, sizeof(*waiter)), **end = &service->waiters;

	if (!waiter || timer_init(&waiter->deadline, context->loop, context->events->changed,
	                          context->data) < 0) {
		free(waiter);
		return -ENOMEM;
	}
	waiter->call = sd_bus_message_ref(call);
	waiter->reply = sd_bus_message_ref(reply);
	waiter->goal = goal;
	timer_start(&waiter->deadline, PATIENCE_MSEC);
	while (*end)
		end = &(*end)->next;
	*end = waiter;
	service_update(service);
	return 1;
}

int request_serve(sd_bus_message *call, struct service *service, sd_bus_error *error,
                  method_function *method)
{
	AUTO_MESSAGE sd_bus_message *reply = NULL;
	int res = sd_bus_message_new_method_return(call, &reply);
	struct request request = { service, call, reply, GOAL_NONE, { "" } };

	if (res >= 0)
		res = method(&request);
	if (res < 0)
		return error_from_fault(error, res, &request.fault);
	return waiter_add(service, call, reply, request.goal);
}

static void answer(const struct waiter *waiter, int result, const struct fault *fault)
{
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;

	if (result < 0) {
		error_from_fault(&error, result, fault);
		sd_bus_reply_method_error(waiter->call, &error);
	} else {
		sd_bus_send(NULL, waiter->reply, NULL);
	}
}

void waiters_answer(struct service *service)
{
	for (struct waiter **at = &service->waiters, *waiter; (waiter = *at);) {
		struct fault fault;
		int result = service_reached(service, waiter->goal,
		                             !timer_running(&waiter->deadline), &fault);

		if (result == 0) {
			at = &waiter->next;
			continue;
		}
		answer(waiter, result, &fault);
		*at = waiter->next;
		waiter_free(waiter);
	}
}

void waiters_free(struct service *service)
{
	for (struct waiter *waiter; (waiter = service->waiters);) {
		service->waiters = waiter->next;
		waiter_free(waiter);
	}
}
