/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/service.h"

#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "dsp/rise.h"

/* Calls are served after this long even if the server has yet to answer. */
#define STARTUP_MSEC 3000
/* A server that has just started may not have its devices yet. */
#define DEVICE_WAIT_MSEC 1500
/* With time for the write to arrive. */
#define RISE_MSEC ((uint64_t)(1000 * RISE_SECONDS) + 100)

static bool is_ready(const struct service *service)
{
	return service->host && service->host->ops->status(service->host) == HOST_READY;
}

static const struct output *find_foreign(const struct service *service)
{
	outputs_for_each(output, &service->outputs)
		if (output->view.is_foreign)
			return output;
	return NULL;
}

static int set_up(struct service *service, struct fault *fault)
{
	int res = runtime_write(RUNTIME_UP, "", fault);

	if (res < 0)
		return res;
	service->intent = INTENT_UP;
	service->leaving = false;
	service->progress = (struct progress){ 0 };
	timer_start(&service->device_wait, DEVICE_WAIT_MSEC);
	return 0;
}

/* Only a change in the user's own file is a hand edit, which wins over what was saved. */
static void take_config(struct service *service)
{
	const struct config *config = &service->configs.present;
	struct state *state = &service->state;
	float values[VELOUR_N_PARAMS];
	bool switched = service->engine_picked && !same(state_engine(state), config->engine);
	struct fault ignored;

	config_values(config, values);
	if (state_see_config(state, config->engine, config->is_users ? values : NULL, switched))
		service->context.state_changed(service);
	if (service->engine_picked && !same(state->engine, config->engine)) {
		state_set_text(&state->engine, config->engine);
		/* `velourctl edit` reads it from the file. */
		store_save_now(&service->store, &ignored);
	}
	outputs_restart(&service->outputs, values);
	outputs_use_config(&service->outputs, config);
	set_up(service, &service->configs.refusal);
}

static void revert_config(struct service *service)
{
	struct fault fault;

	if (!configs_revert(&service->configs, &service->progress.failure))
		return;
	log_fault(&service->configs.refusal);
	outputs_use_config(&service->outputs, &service->configs.present);
	if (service->engine_picked) {
		state_set_text(&service->state.engine, service->outputs.engine);
		store_save_soon(&service->store);
	}
	if (outputs_reload(&service->outputs, &fault) < 0)
		log_fault(&fault);
	service->progress = (struct progress){ 0 };
	timer_start(&service->device_wait, 0);
}

static const struct sound *sound_for(void *outputs, const char *node)
{
	const struct output *output = outputs_find(outputs, node);

	return &(output ? output : &((struct outputs *)outputs)->none)->sound;
}

static void follow_server(struct service *service)
{
	struct view view = { 0 };

	service->host->ops->read_view(service->host, &view);
	outputs_follow(&service->outputs, &view);
	view_free(&view);
}

static void reconcile(struct service *service)
{
	const struct config *config = &service->configs.present;
	struct desired desired = {
		.intent = service->intent,
		.config = config->text ? config : NULL,
		.attenuates = outputs_attenuate(&service->outputs),
		.sound_for = sound_for,
		.data = &service->outputs,
	};

	follow_server(service);
	/* The settings have to be in force before sound is sent that way. */
	if (!is_ready(service))
		return;
	service->progress = (struct progress){ 0 };
	service->host->ops->reconcile(service->host, &desired, &service->progress);
	if (service->progress.config_failed)
		revert_config(service);
	/* That may have put another instance in a device's place. */
	if (is_ready(service))
		follow_server(service);
}

static int propose(struct service *service, const char *engine, struct fault *fault)
{
	struct configs *configs = &service->configs;

	service->engine_picked = engine[0];
	service->leaving = false;

	int res =
		configs_propose(configs, engine[0] ? engine : state_engine(&service->state), fault);

	if (res < 0)
		return res;
	res = service->host->ops->admit(service->host, &configs->candidate, fault);
	if (res < 0)
		configs_refuse(configs, fault);
	return res;
}

/* The last velourd may have come up on PulseAudio, or beside the user's own Velour. */
static void ensure_config(struct service *service)
{
	const struct configs *configs = &service->configs;
	struct fault fault;

	if (service->intent != INTENT_UP || !service->host->ops->needs_config ||
	    configs->present.text || configs->candidate.text || configs->refusal.text[0] ||
	    find_foreign(service))
		return;
	if (propose(service, "", &fault) < 0)
		log_fault(&fault);
	timer_start(&service->device_wait, 0);
}

static void follow_rise(struct service *service)
{
	if (!service->leaving) {
		service->is_rising = false;
		outputs_stay(&service->outputs);
	} else if (service->is_rising && !timer_running(&service->rise)) {
		service_down_at_once(service);
	}
}

void service_update(struct service *service)
{
	struct host *host = servers_pick(&service->servers);
	struct host *known = host && host->ops->status(host) != HOST_CONNECTING ? host : NULL;

	if (service->host != known) {
		outputs_free(&service->outputs);
		service->progress = (struct progress){ 0 };
	}
	service->host = service->outputs.host = known;
	if (configs_poll(&service->configs) > 0)
		take_config(service);
	follow_rise(service);
	if (is_ready(service)) {
		reconcile(service);
		ensure_config(service);
	}
	if (!host || is_ready(service) || !timer_running(&service->startup)) {
		service->knows_server = true;
		timer_stop(&service->startup);
	}
	history_record(&service->history);
	store_guard(&service->store);
	service->events->updated(service->data);
}

int service_need_server(const struct service *service, struct fault *fault)
{
	if (service->host)
		return 0;
	return fault_set(fault, -ENOTCONN,
	                 "no sound server answers; start PipeWire (systemctl --user start pipewire "
	                 "wireplumber) or PulseAudio");
}

int service_need_velour(const struct service *service, const struct output *output,
                        struct fault *fault)
{
	int res = service_need_server(service, fault);

	if (res < 0 || output->view.instance[0] || service->intent == INTENT_UP)
		return res;
	return fault_set(fault, -ESRCH, NOT_RUNNING_TEXT);
}

/* Whether `up` has nothing to start, so that it is safe to repeat. */
static bool is_playing(const struct service *service, const char *engine)
{
	return service->intent == INTENT_UP && service->configs.present.text &&
	       !service->progress.failure.text[0] &&
	       (!engine[0] || same(engine, service->configs.present.engine));
}

static int up_on_pipewire(struct service *service, const char *engine, struct fault *fault)
{
	const struct output *foreign = find_foreign(service);

	if (foreign && engine[0] && !same(engine, foreign->view.engine))
		return fault_set(
			fault, -EBUSY,
			"a Velour from your own PipeWire config is running on the %s engine",
			foreign->view.engine);
	if (!foreign && !is_playing(service, engine))
		return propose(service, engine, fault);
	if (!foreign && engine[0]) {
		state_set_text(&service->state.engine, engine);
		store_save_soon(&service->store);
	}
	service->configs.refusal.text[0] = '\0';
	return set_up(service, fault);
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

	if (res < 0)
		return res;
	if (service->host->ops->needs_config)
		return up_on_pipewire(service, engine, fault);
	if (same(engine, ENGINE_NATIVE))
		return fault_set(fault, -ENOTSUP,
		                 "the native engine needs PipeWire, and this is PulseAudio");
	return set_up(service, fault);
}

int service_reload(struct service *service, struct fault *fault)
{
	int res = service_need_server(service, fault);

	if (res < 0)
		return res;
	if (!service->host->ops->needs_config)
		return fault_set(fault, -ENOTSUP, "on PulseAudio there is no config to reload");
	if (find_foreign(service))
		return fault_set(
			fault, -ENOTSUP,
			"this Velour runs from your own PipeWire config; restart what loads it");
	res = service_need_velour(service, &service->outputs.none, fault);
	if (res < 0)
		return res;
	return propose(service, "", fault);
}

/* Until the rise is over, a velourd that takes this one's place finds Velour up. */
void service_down(struct service *service)
{
	if (service->is_rising)
		return;
	if (service->intent != INTENT_UP || !outputs_leave(&service->outputs)) {
		service_down_at_once(service);
		return;
	}
	configs_cancel(&service->configs);
	service->leaving = service->is_rising = true;
	timer_start(&service->rise, RISE_MSEC);
}

/* Routing that `up` didn't make is left alone. */
void service_down_at_once(struct service *service)
{
	service->is_rising = false;
	unlink(runtime_path(RUNTIME_UP).text);
	configs_cancel(&service->configs);
	service->leaving = true;
	service->progress = (struct progress){ 0 };
	if (service->intent == INTENT_UP)
		service->intent = INTENT_DOWN;
}

static int reached_up(const struct service *service, struct fault *fault)
{
	if (service->configs.candidate.text)
		return 0;
	if (service->configs.refusal.text[0])
		return fault_set(fault, -EIO, "%s", service->configs.refusal.text);
	if (service->intent != INTENT_UP || service->leaving)
		return fault_set(fault, -ECANCELED, "Velour was taken down in the meantime");
	if (service->progress.failure.text[0])
		return fault_set(fault, -EIO, "%s", service->progress.failure.text);
	if (service->outputs.first)
		return is_ready(service) && service->progress.settled;
	if (timer_running(&service->device_wait))
		return 0;
	return fault_set(fault, -ENODEV,
	                 "there is no output device; plug one in, and see that WirePlumber runs. "
	                 "Velour starts by itself once there is one");
}

static int reached(const struct service *service, enum goal goal, struct fault *fault)
{
	bool settled = is_ready(service) && service->progress.settled;

	if (goal == GOAL_NONE)
		return 1;
	if (goal == GOAL_DOWN && !service->leaving)
		return fault_set(fault, -ECANCELED, "Velour was brought up in the meantime");
	if (goal == GOAL_DOWN)
		return !service->is_rising && (!service->host || settled);
	if (!service->host)
		return service_need_server(service, fault);
	if (goal == GOAL_UP)
		return reached_up(service, fault);
	return goal == GOAL_ROUTED ? settled : is_ready(service);
}

int service_reached(const struct service *service, enum goal goal, bool out_of_time,
                    struct fault *fault)
{
	int res = reached(service, goal, fault);

	if (res != 0 || !out_of_time)
		return res;
	if (service->configs.candidate.text)
		return fault_set(fault, -ETIMEDOUT, "the config is still being checked");
	if (!is_ready(service))
		return fault_set(fault, -ETIMEDOUT, "the sound server does not answer");
	return fault_set(fault, -ETIMEDOUT, "the streams have not moved; see `velourctl doctor`");
}

static void on_changed(void *data)
{
	service_update(data);
}

static void on_state_changed(void *data)
{
	struct service *service = data;

	service->history.edited = true;
	store_save_soon(&service->store);
}

static void on_meters(void *data, const char *node, const struct meter *meters, size_t count)
{
	const struct service *service = data;

	service->events->meters(service->data, node, meters, count);
}

int service_init(struct service *service, sd_event *loop, sd_bus *bus,
                 const struct service_events *events, void *data)
{
	const struct context *context = &service->context;
	int res;

	*service = (struct service){
		.context = { loop, bus, &service->state, service, on_changed, on_state_changed,
		             on_meters },
		.events = events,
		.data = data,
		.intent = runtime_has(RUNTIME_UP) ? INTENT_UP : INTENT_LEAVE,
	};
	configs_init(&service->configs, context);
	if ((res = store_init(&service->store, context)) < 0 ||
	    (res = children_watch(loop, on_changed, service)) < 0 ||
	    (res = timer_init(&service->startup, loop, on_changed, service)) < 0 ||
	    (res = timer_init(&service->rise, loop, on_changed, service)) < 0 ||
	    (res = timer_init(&service->device_wait, loop, on_changed, service)) < 0)
		return res;
	history_init(&service->history, &service->state);
	outputs_init(&service->outputs, context);
	outputs_use_config(&service->outputs, &service->configs.present);
	timer_start(&service->startup, STARTUP_MSEC);
	return servers_init(&service->servers, context);
}

void service_free(struct service *service)
{
	servers_free(&service->servers);
	outputs_free(&service->outputs);
	configs_free(&service->configs);
	timer_free(&service->startup);
	timer_free(&service->device_wait);
	timer_free(&service->rise);
	history_free(&service->history);
	store_free(&service->store);
}
