/* SPDX-License-Identifier: MIT */
/* A call returns once what it asked for is true, without holding up any other. */
#include "ctl/daemon/bus/request.h"

#include <math.h>

#include "ctl/common/util.h"
#include "dsp/rise.h"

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

static int waiter_add(struct interface *interface, sd_bus_message *call, sd_bus_message *reply,
                      enum goal goal)
{
	const struct context *context = &interface->service->context;
	struct waiter *waiter = calloc(1, sizeof(*waiter)), **end = &interface->waiters;

	if (!waiter ||
	    timer_init(&waiter->deadline, context->loop, context->changed, context->data) < 0) {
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
	service_update(interface->service);
	return 1;
}

/* To the caller alone and ahead of its reply, so that a hotkey needs no second call. */
static int tell_of_rise(sd_bus_message *call, const struct output *output)
{
	AUTO_MESSAGE sd_bus_message *signal = NULL;
	int res = sd_bus_message_new_signal(sd_bus_message_get_bus(call), &signal,
	                                    object_path(output->view.device.node).text,
	                                    BUS_INTERFACE, "Louder");

	if (res < 0 ||
	    (res = sd_bus_message_set_destination(signal, sd_bus_message_get_sender(call))) < 0 ||
	    (res = sd_bus_message_append(signal, "sdd", output->view.device.description,
	                                 round(10.0 * output->rise.db) / 10,
	                                 output->rise.is_slow ? RISE_SECONDS : 0.0)) < 0)
		return res;
	return sd_bus_send(NULL, signal, NULL);
}

int request_serve(sd_bus_message *call, struct interface *interface, sd_bus_error *error,
                  method_function *method)
{
	AUTO_MESSAGE sd_bus_message *reply = NULL;
	int res = sd_bus_message_new_method_return(call, &reply);
	struct request request = {
		.interface = interface,
		.service = interface->service,
		.target = object_target(interface, sd_bus_message_get_path(call)),
		.call = call,
		.reply = reply,
	};

	outputs_for_each(output, &interface->service->outputs)
		output->rise = (struct rise_note){ 0 };
	if (res >= 0)
		res = method(&request);
	outputs_for_each(output, &interface->service->outputs)
		if (res >= 0 && output->rise.db > 0)
			tell_of_rise(call, output);
	history_record(&interface->service->history);
	if (res < 0)
		return error_from_fault(error, res, &request.fault);
	return waiter_add(interface, call, reply, request.goal);
}

int request_need_velour(struct request *request)
{
	request->goal = GOAL_APPLIED;
	return service_need_velour(request->service, request->target.output, &request->fault);
}

int request_apply_state(struct request *request)
{
	struct service *service = request->service;

	service->context.state_changed(service);

	int res = outputs_reload(&service->outputs, &request->fault);

	request->goal = service->host ? GOAL_APPLIED : GOAL_NONE;
	if (res < 0)
		return res;
	return store_save_now(&service->store, &request->fault);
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

void waiters_answer(struct interface *interface)
{
	for (struct waiter **at = &interface->waiters, *waiter; (waiter = *at);) {
		struct fault fault;
		int result = service_reached(interface->service, waiter->goal,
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

void waiters_free(struct interface *interface)
{
	for (struct waiter *waiter; (waiter = interface->waiters);) {
		interface->waiters = waiter->next;
		waiter_free(waiter);
	}
}
