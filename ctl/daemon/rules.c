/* SPDX-License-Identifier: MIT */
/* The methods for devices that have their own preset, and for apps that go around Velour. */
#include "base/text.h"
#include "ctl/common/names.h"
#include "ctl/common/util.h"
#include "ctl/daemon/request.h"
#include "settings/value.h"

struct search {
	const char *name;
	bool found;
};

static int match_device(void *data, const struct device *device)
{
	struct search *search = data;

	search->found |= same(device->id, search->name);
	return 0;
}

static bool is_plugged(const struct service *service, const char *id)
{
	struct search search = { id, false };

	if (service->host)
		service->host->ops->each_device(service->host, match_device, &search);
	return search.found;
}

static int append_device(struct request *request, const struct device *device, bool present)
{
	const struct service *service = request->service;
	const struct device_rule *rule = state_find_device(&service->state, device->id);

	/* clang-format off */
	return sd_bus_message_append(request->reply, "a{sv}", 5,
		"id", "s", device->id,
		"description", "s", device->description,
		"preset", "s", rule ? or_else(rule->bound, "") : "",
		"present", "b", present,
		"in_use", "b", same(device->id, service->view.device.id));
	/* clang-format on */
}

static int append_present_device(void *request, const struct device *device)
{
	return append_device(request, device, true);
}

METHOD(list_devices)
{
	struct service *service = request->service;
	const struct state *state = &service->state;
	int res = sd_bus_message_open_container(request->reply, 'a', "a{sv}");

	if (res >= 0 && service->host)
		res = service->host->ops->each_device(service->host, append_present_device,
		                                      request);
	for (size_t i = 0; res >= 0 && i < state->n_devices; i++) {
		struct device device = { 0 };

		COPY_TEXT(device.id, state->devices[i].id);
		text_clean(device.id);
		if (!is_plugged(service, device.id))
			res = append_device(request, &device, false);
	}
	return res < 0 ? res : sd_bus_message_close_container(request->reply);
}

struct naming {
	const char *typed;
	char *id;
	unsigned matches;
};

static int match_description(void *data, const struct device *device)
{
	struct naming *naming = data;

	if (text_same(device->description, naming->typed) && ++naming->matches == 1)
		copy_text(naming->id, NAME_BYTES, device->id);
	return 0;
}

/* Takes an id, or a description that only one device has. "" stands for the device in use. */
static int read_device(struct request *request, char id[NAME_BYTES])
{
	const struct service *service = request->service;
	struct naming naming = { .id = id };
	int res = sd_bus_message_read(request->call, "s", &naming.typed);

	if (res >= 0 && !naming.typed[0])
		res = service_need_server(service, &request->fault);
	if (res < 0)
		return res;
	copy_text(id, NAME_BYTES, naming.typed[0] ? naming.typed : service->view.device.id);
	if (!id[0])
		return fault_set(&request->fault, -ENODEV, "no output device is in use");
	if (is_plugged(service, id) || state_find_device(&service->state, id))
		return 0;
	if (service->host)
		service->host->ops->each_device(service->host, match_description, &naming);
	if (naming.matches == 1)
		return 0;
	return fault_set(&request->fault, -EINVAL,
	                 "%s device \"%.200s\"; `velourctl device list` shows their ids",
	                 naming.matches ? "ambiguous" : "unknown", naming.typed);
}

static int apply_rules(struct request *request)
{
	struct service *service = request->service;
	struct host *host = service->view.instance[0] ? service->host : NULL;
	int res = tuning_refresh(&service->tuning, host, &request->fault);

	request->goal = host ? GOAL_APPLIED : GOAL_NONE;
	return res < 0 ? res : store_save_now(&service->store, &request->fault);
}

METHOD(bind_device)
{
	struct state *state = &request->service->state;
	char id[NAME_BYTES];
	const char *name;
	struct preset preset;
	int res = sd_bus_message_read(request->call, "s", &name);

	if (res >= 0)
		res = as_bad_name(preset_load(name, &preset, &request->fault));
	if (res >= 0)
		res = read_device(request, id);
	if (res < 0)
		return res;

	struct device_rule *rule = state_add_device(state, id);

	if (!rule || state_set_text(&rule->bound, name) < 0)
		return -ENOMEM;
	state_set_text(&rule->profile.preset, NULL);
	values_clear(rule->profile.values);
	return apply_rules(request);
}

METHOD(unbind_device)
{
	struct state *state = &request->service->state;
	char id[NAME_BYTES];
	int res = read_device(request, id);
	struct device_rule *rule = res < 0 ? NULL : state_find_device(state, id);

	if (!rule)
		return res;
	state_remove_device(state, rule);
	return apply_rules(request);
}

static int append_app(sd_bus_message *reply, const struct app *app, bool playing)
{
	char name[NAME_BYTES];

	COPY_TEXT(name, app->name);
	text_clean(name);
	/* clang-format off */
	return sd_bus_message_append(reply, "a{sv}", 4,
		"name", "s", name,
		"excluded", "b", app->excluded,
		"playing", "b", playing,
		"through", "b", app->through);
	/* clang-format on */
}

static int append_playing_app(void *reply, const struct app *app)
{
	return append_app(reply, app, true);
}

static int match_app(void *data, const struct app *app)
{
	struct search *search = data;

	search->found |= text_same(app->name, search->name);
	return 0;
}

METHOD(list_apps)
{
	struct host *host = request->service->host;
	const struct state *state = &request->service->state;
	int res = sd_bus_message_open_container(request->reply, 'a', "a{sv}");

	if (res >= 0 && host)
		res = host->ops->each_app(host, append_playing_app, request->reply);
	for (size_t i = 0; res >= 0 && i < state->n_apps; i++) {
		struct app app = { state->apps[i].name, state->apps[i].excluded, false };
		struct search search = { app.name, false };

		if (host)
			host->ops->each_app(host, match_app, &search);
		if (!search.found)
			res = append_app(request->reply, &app, false);
	}
	return res < 0 ? res : sd_bus_message_close_container(request->reply);
}

static int match_excluded_app(void *data, const struct app *app)
{
	return app->excluded ? match_app(data, app) : 0;
}

/* Including an excluded app only drops its rule, unless it would then go around as a call. */
static int change_app_rule(struct service *service, const char *name, bool excluded)
{
	struct state *state = &service->state;
	struct app_rule *rule = app_rule_named(state, name);
	bool undoes = rule && rule->excluded && !excluded;
	struct search search = { name, false };

	if (rule)
		state_remove_app(state, rule);
	if (undoes && service->host)
		service->host->ops->each_app(service->host, match_excluded_app, &search);
	return undoes && !search.found ? 0 : state_set_app(state, name, excluded);
}

static int set_app_rule(struct request *request, bool excluded)
{
	struct service *service = request->service;
	const char *name;
	int res = sd_bus_message_read(request->call, "s", &name);

	if (res < 0)
		return res;
	if (!name[0] || strlen(name) >= NAME_BYTES)
		return fault_set(&request->fault, -EINVAL, "an app's name has 1 to %d bytes",
		                 NAME_BYTES - 1);

	if (excluded && service->host && !service->host->ops->diverts_apps)
		return fault_set(&request->fault, -ENOTSUP,
		                 "on PulseAudio, move the app to the device in your mixer instead");
	if (change_app_rule(service, name, excluded) < 0)
		return -ENOMEM;
	request->goal =
		service->intent == INTENT_ROUTE && service->view.routed ? GOAL_UP : GOAL_NONE;
	return store_save_now(&service->store, &request->fault);
}

METHOD(exclude_app)
{
	return set_app_rule(request, true);
}

METHOD(include_app)
{
	return set_app_rule(request, false);
}

int rules_add(struct service *service)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("ListDevices", SD_BUS_NO_ARGS,
		                        SD_BUS_RESULT("aa{sv}", devices), list_devices, 0),
		SD_BUS_METHOD_WITH_ARGS("BindDevice", SD_BUS_ARGS("s", preset, "s", device),
		                        SD_BUS_NO_RESULT, bind_device, 0),
		SD_BUS_METHOD_WITH_ARGS("UnbindDevice", SD_BUS_ARGS("s", device), SD_BUS_NO_RESULT,
		                        unbind_device, 0),
		SD_BUS_METHOD_WITH_ARGS("ListApps", SD_BUS_NO_ARGS, SD_BUS_RESULT("aa{sv}", apps),
		                        list_apps, 0),
		SD_BUS_METHOD_WITH_ARGS("ExcludeApp", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
		                        exclude_app, 0),
		SD_BUS_METHOD_WITH_ARGS("IncludeApp", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
		                        include_app, 0),
		SD_BUS_VTABLE_END,
	};

	return sd_bus_add_object_vtable(service->context.bus, NULL, BUS_OBJECT, BUS_INTERFACE,
	                                vtable, service);
}
