/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/service.h"

#include <errno.h>
#include <unistd.h>

#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "settings/value.h"

/* Calls are served after this long even if the server has yet to answer. */
#define FIRST_LOOK_MSEC 3000

static bool is_ready(const struct service *service)
{
	return service->host && service->host->ops->status(service->host) == HOST_READY;
}

static bool has_velour(const struct service *service)
{
	return service->view.instance[0];
}

static void follow_server(struct service *service)
{
	struct host *host = service->host;

	host->ops->look(host, &service->view);
	tuning_follow(&service->tuning, host, &service->view);

	bool own = filter_owns(&service->filter, &service->view);
	struct plan plan = {
		.intent = service->intent,
		.own_filter = own,
		.restart_due = own && filter_restart_due(&service->filter, &service->view),
		.values = service->tuning.values,
	};

	/* The settings have to be in force before sound is sent that way. */
	if (is_ready(service))
		host->ops->steer(host, &plan);
}

static void start_serving(struct service *service)
{
	const struct host_context *context = &service->context;

	service->serving = true;
	timer_stop(&service->patience);
	sd_bus_attach_event(context->bus, context->loop, SD_EVENT_PRIORITY_NORMAL);
}

void service_update(struct service *service)
{
	struct host *host = servers_pick(&service->servers);
	bool connecting = host && host->ops->status(host) == HOST_CONNECTING;

	if (service->host != host || connecting)
		service->view = (struct view){ 0 };
	service->host = connecting ? NULL : host;
	if (is_ready(service))
		follow_server(service);

	/* A WirePlumber 0.4 that starts beside a node that is already set up links nothing at all.
	 */
	bool wants_filter = service->host && !service->view.unmanaged && host->ops->needs_filter &&
	                    service->intent == INTENT_ROUTE;

	if (!connecting || service->intent != INTENT_ROUTE)
		filter_update(&service->filter, wants_filter ? &service->view : NULL);

	if (!service->serving && (!host || is_ready(service) || !timer_running(&service->patience)))
		start_serving(service);
	store_guard(&service->store);
	properties_announce(service);
	waiters_answer(service);

	struct fault ignored;

	if (service->leaving && !service->waiters &&
	    service_reached(service, GOAL_DOWN, false, &ignored) > 0)
		sd_event_exit(service->context.loop, 0);
}

int service_need_server(const struct service *service, struct fault *fault)
{
	if (service->host)
		return 0;
	return fault_set(fault, -ENOTCONN,
	                 "no sound server answers; start PipeWire (systemctl --user start pipewire "
	                 "wireplumber) or PulseAudio");
}

int service_need_velour(const struct service *service, struct fault *fault)
{
	int res = service_need_server(service, fault);

	if (res < 0 || has_velour(service))
		return res;
	if (service->intent == INTENT_ROUTE)
		return fault_set(fault, -ESRCH,
		                 "Velour is not running just now; see `velourctl doctor`");
	return fault_set(fault, -ESRCH, "Velour is not running; start it with `velourctl up`");
}

static bool is_foreign(const struct service *service)
{
	return has_velour(service) && !filter_owns(&service->filter, &service->view);
}

/* The engines have a config each, so the difference between those is no hand edit. */
static void switch_engine(struct service *service, const char *engine)
{
	state_set_text(&service->state.engine, engine);
	values_clear(service->state.config);
	/* `velourctl edit` reads it from the file. */
	store_save_now(&service->store, &(struct fault){ "" });
	service->filter.restart = true;
}

static int prepare_filter(struct service *service, const char *engine, struct fault *fault)
{
	const char *last = or_else(service->state.engine, ENGINE_FILTER_CHAIN);
	bool switching = engine[0] && !same(engine, last);

	if (is_foreign(service) && engine[0] && !same(engine, service->view.engine))
		return fault_set(
			fault, -EBUSY,
			"a Velour from your own PipeWire config is running on the %s engine",
			service->view.engine);
	if (is_foreign(service) || (has_velour(service) && !switching))
		return 0;

	int res = filter_take_config(&service->filter, switching ? engine : last, fault);

	if (res >= 0 && switching)
		switch_engine(service, engine);
	return res;
}

int service_up(struct service *service, const char *engine, struct fault *fault)
{
	if (engine[0] && !same(engine, ENGINE_FILTER_CHAIN) && !same(engine, ENGINE_NATIVE))
		return fault_set(fault, -EINVAL,
		                 "unknown engine \"%s\"; there are " ENGINE_FILTER_CHAIN
		                 " and " ENGINE_NATIVE,
		                 engine);
	servers_connect(&service->servers);
	service_update(service);

	int res = service_need_server(service, fault);

	if (res >= 0 && service->host->ops->needs_filter)
		res = prepare_filter(service, engine, fault);
	else if (res >= 0 && same(engine, ENGINE_NATIVE))
		res = fault_set(fault, -ENOTSUP,
		                "the native engine needs PipeWire, and this is PulseAudio");
	if (res >= 0)
		res = runtime_write(RUNTIME_UP, "", fault);
	if (res < 0)
		return res;
	service->intent = INTENT_ROUTE;
	service->leaving = false;
	return 0;
}

int service_reload(struct service *service, struct fault *fault)
{
	int res = service->intent == INTENT_ROUTE ? service_need_server(service, fault)
	                                          : service_need_velour(service, fault);

	if (res < 0)
		return res;
	if (!service->host->ops->needs_filter)
		return fault_set(fault, -ENOTSUP, "on PulseAudio there is no config to reload");
	if (is_foreign(service) || service->intent != INTENT_ROUTE)
		return fault_set(
			fault, -ENOTSUP,
			"this Velour runs from your own PipeWire config; restart what loads it");

	res = filter_take_config(&service->filter, service->state.engine, fault);
	service->filter.restart |= res >= 0;
	return res;
}

/* Routing that `up` didn't make is left alone. */
void service_down(struct service *service)
{
	unlink(runtime_path(RUNTIME_UP).text);
	service->leaving = true;
	if (service->intent == INTENT_ROUTE)
		service->intent = INTENT_RELEASE;
}

static int reached_up(const struct service *service, bool out_of_time, struct fault *fault)
{
	const struct filter *filter = &service->filter;
	const struct view *view = &service->view;
	bool steady = !filter_owns(filter, view) || !filter_restart_due(filter, view);

	if (service->intent != INTENT_ROUTE)
		return fault_set(fault, -ECANCELED, "Velour was taken down in the meantime");
	if (filter_gave_up(filter) || view->failure.text[0])
		return fault_set(fault, -EIO, "%s",
		                 view->failure.text[0] ? view->failure.text : filter->problem.text);
	if (is_ready(service) && steady && view->routed && !view->in_motion)
		return 1;
	if (!out_of_time)
		return 0;
	if (!is_ready(service))
		return fault_set(fault, -ETIMEDOUT, "the sound server does not answer");
	if (!view->device.id[0])
		return fault_set(
			fault, -ENODEV,
			"there is no output device; plug one in, and see that WirePlumber runs");
	return fault_set(fault, -ETIMEDOUT, "%s; see `velourctl doctor`",
	                 has_velour(service) ? "sound does not reach Velour"
	                                     : "Velour has not appeared in the sound server");
}

static bool reached_down(const struct service *service)
{
	if (service->filter.phase != FILTER_STOPPED ||
	    filter_owns(&service->filter, &service->view))
		return false;
	return !service->host || service->intent == INTENT_LEAVE ||
	       (is_ready(service) && service->view.released);
}

int service_reached(const struct service *service, enum goal goal, bool out_of_time,
                    struct fault *fault)
{
	if (goal == GOAL_DOWN && !service->leaving)
		return fault_set(fault, -ECANCELED, "Velour was brought up in the meantime");
	if (goal == GOAL_NONE || (goal == GOAL_DOWN && reached_down(service)))
		return 1;
	if (goal != GOAL_DOWN && !service->host)
		return service_need_server(service, fault);
	if (goal == GOAL_UP)
		return reached_up(service, out_of_time, fault);
	if (goal == GOAL_APPLIED && is_ready(service))
		return 1;
	return out_of_time ? fault_set(fault, -ETIMEDOUT, "the sound server does not answer") : 0;
}

static void on_changed(void *data)
{
	service_update(data);
}

static void on_state_changed(void *data)
{
	store_save_soon(&((struct service *)data)->store);
}

static void on_meters(void *data, const struct meter *meters, size_t count)
{
	meters_publish(data, meters, count);
}

int service_init(struct service *service, sd_event *loop, sd_bus *bus)
{
	static const struct host_events events = { on_changed, on_state_changed, on_meters };
	int (*const parts[])(struct service *) = { properties_add, methods_add, rules_add,
		                                   meters_add };

	*service = (struct service){
		.context = { loop, bus, &service->state, &events, service },
		.intent = runtime_has(RUNTIME_UP) ? INTENT_ROUTE : INTENT_LEAVE,
	};

	int res = store_init(&service->store, &service->context);

	tuning_init(&service->tuning, &service->store);
	if (res >= 0)
		res = timer_init(&service->patience, loop, on_changed, service);
	if (res >= 0)
		res = filter_init(&service->filter, &service->context);
	if (res >= 0)
		res = servers_init(&service->servers, &service->context);
	for (size_t i = 0; res >= 0 && i < N_ITEMS(parts); i++)
		res = parts[i](service);
	if (res < 0)
		return res;
	timer_start(&service->patience, FIRST_LOOK_MSEC);
	service_update(service);
	return 0;
}

void service_free(struct service *service)
{
	waiters_free(service);
	meters_free(service);
	servers_free(&service->servers);
	filter_free(&service->filter);
	timer_free(&service->patience);
	store_free(&service->store);
}
