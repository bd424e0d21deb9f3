/* SPDX-License-Identifier: MIT */
/* The methods for apps, and for sending one around Velour. */
#include "base/text.h"
#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"
#include "ctl/daemon/jumps.h"

static int append_app(sd_bus_message *reply, const struct app *app, bool playing, bool has_rule)
{
	char name[NAME_BYTES];

	COPY_TEXT(name, app->name);
	text_clean(name);
	/* clang-format off */
	return sd_bus_message_append(reply, "a{sv}", 7,
		"name", "s", name,
		"excluded", "b", app->excluded,
		"has_rule", "b", has_rule,
		"playing", "b", playing,
		"through", "b", app->through,
		"reason", "s", or_else(app->reason, ""),
		"misrouted", "b", app->misrouted);
	/* clang-format on */
}

struct listing {
	sd_bus_message *reply;
	const struct app_rules *rules;
	bool *listed; /* for each rule, whether an app of its name is playing */
};

static int append_playing_app(void *data, const struct app *app)
{
	const struct listing *listing = data;
	const struct app_rule *rule = app_rules_find(listing->rules, app->name);

	if (rule)
		listing->listed[rule - listing->rules->list] = true;
	return append_app(listing->reply, app, true, rule != NULL);
}

METHOD(list_apps)
{
	struct host *host = request->service->host;
	const struct app_rules *rules = &request->service->state.apps;
	bool *listed = must(calloc(rules->count + 1, sizeof(bool)));
	int res = sd_bus_message_open_container(request->reply, 'a', "a{sv}");

	if (res >= 0 && host)
		res = host->ops->each_app(host, append_playing_app,
		                          &(struct listing){ request->reply, rules, listed });
	for (size_t i = 0; res >= 0 && i < rules->count; i++) {
		struct app app = { .name = rules->list[i].name,
			           .excluded = rules->list[i].excluded };

		if (!listed[i])
			res = append_app(request->reply, &app, false, true);
	}
	free(listed);
	if (res < 0)
		return res;
	return sd_bus_message_close_container(request->reply);
}

static int stop_at_excluded(void *name, const struct app *app)
{
	return app->excluded && text_same(app->name, name) ? -EEXIST : 0;
}

/* Including an excluded app only drops its rule, unless it would then go around as a call. */
static int change_rule(struct service *service, const char *name, bool excluded)
{
	struct app_rules *rules = &service->state.apps;
	struct app_rule *rule = app_rules_find(rules, name);
	struct host *host = service->host;
	bool undoes = rule && rule->excluded && !excluded;

	if (rule)
		app_rules_remove(rules, rule);
	if (undoes && !(host && host->ops->each_app(host, stop_at_excluded, (void *)name) < 0))
		return 0;
	return app_rules_set(rules, name, excluded);
}

/* The app may play to any device, so this covers those that are in use. */
static void note_louder_devices(struct outputs *outputs)
{
	outputs_for_each(output, outputs) {
		float db = jumps_without_velour_db(output);

		if (db >= LEAST_RISE_DB &&
		    (output->view.is_default || output->view.flow == FLOW_PLAYING))
			output->rise.db = db;
	}
}

static int set_rule(struct request *request, bool excluded)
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
	if (change_rule(service, name, excluded) < 0)
		return -ENOMEM;
	if (excluded)
		note_louder_devices(&service->outputs);
	request->goal = service->host && service->intent == INTENT_UP ? GOAL_ROUTED : GOAL_NONE;
	return store_save_now(&service->store, &request->fault);
}

METHOD(exclude_app)
{
	return set_rule(request, true);
}

METHOD(include_app)
{
	return set_rule(request, false);
}

int apps_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("ListApps", SD_BUS_NO_ARGS, SD_BUS_RESULT("aa{sv}", apps),
		                        list_apps, 0),
		SD_BUS_METHOD_WITH_ARGS("ExcludeApp", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
		                        exclude_app, 0),
		SD_BUS_METHOD_WITH_ARGS("IncludeApp", SD_BUS_ARGS("s", name), SD_BUS_NO_RESULT,
		                        include_app, 0),
		SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}
