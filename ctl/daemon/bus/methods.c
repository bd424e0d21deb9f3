/* SPDX-License-Identifier: MIT */
/* The methods for running Velour, and for its values. */
#include <math.h>

#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"
#include "ctl/daemon/edits.h"
#include "settings/value.h"

/* Far more than there are keys, and few enough to refuse a flood at once. */
#define MAX_KEYS_PER_CALL 1024

METHOD(up)
{
	const char *engine;
	int res = sd_bus_message_read(request->call, "s", &engine);

	request->goal = GOAL_UP;
	if (res < 0)
		return res;
	return service_up(request->service, engine, &request->fault);
}

METHOD(down)
{
	request->goal = GOAL_DOWN;
	service_down(request->service);
	return 0;
}

METHOD(reload)
{
	request->goal = GOAL_UP;
	return service_reload(request->service, &request->fault);
}

static int read_key(struct request *request)
{
	const char *key;
	int res = sd_bus_message_read(request->call, "s", &key);

	if (res < 0)
		return res;
	return as_bad_name(key_parse(key, &request->fault));
}

/* "set bass.gain", or "set bass.gain and 2 more" */
static void label_change(const struct request *request, const char *verb,
                         const float values[VELOUR_N_PARAMS])
{
	const char *first = "";
	int count = 0;

	for (int id = VELOUR_N_PARAMS; id-- > 0;)
		if (!isnan(values[id])) {
			first = velour_params[id].key;
			count++;
		}
	history_label(&request->service->history, request->is_step, "%s%s%s%s", verb,
	              count ? " " : "", first,
	              count > 1 ? path_of(" and %d more", count - 1).text : "");
}

static int set_values(struct request *request, const float values[VELOUR_N_PARAMS])
{
	struct service *service = request->service;
	int res = request_need_velour(request);

	label_change(request, "set", values);
	if (res < 0)
		return res;
	return edit_values(&service->outputs, request->target, values, &request->fault);
}

static int set_value(struct request *request, int id, float value)
{
	float values[VELOUR_N_PARAMS];

	values_clear(values);
	values[id] = value;
	return set_values(request, values);
}

METHOD(get)
{
	int id = read_key(request);
	int res = id < 0 ? id
	                 : service_need_velour(request->service, request->target.output,
	                                       &request->fault);

	if (res < 0)
		return res;
	return sd_bus_message_append(request->reply, "d",
	                             number_widen(request->target.output->sound.values[id]));
}

/* Reads one item of an array into `values`. */
typedef int item_reader(struct request *request, float values[VELOUR_N_PARAMS]);

static int read_items(struct request *request, item_reader *read, float values[VELOUR_N_PARAMS])
{
	int res = sd_bus_message_enter_container(request->call, 'a', NULL);

	values_clear(values);
	for (int count = 0; res >= 0 && sd_bus_message_at_end(request->call, false) == 0; count++) {
		if (count == MAX_KEYS_PER_CALL)
			return fault_set(&request->fault, -EINVAL, "more than %d keys in one call",
			                 MAX_KEYS_PER_CALL);
		res = read(request, values);
	}
	return res;
}

static int read_text_change(struct request *request, float values[VELOUR_N_PARAMS])
{
	const char *key, *text;
	struct change change;
	int res = sd_bus_message_read(request->call, "{ss}", &key, &text);

	if (res >= 0)
		res = as_bad_name(change_parse(key, text, &change, &request->fault));
	if (res < 0)
		return res;
	request->is_step |= change.is_step;
	/* A step starts from what an earlier item of the same call has set. */
	if (isnan(values[change.id]))
		values[change.id] = request->target.output->sound.values[change.id];
	values[change.id] = change_apply(&change, values[change.id]);
	return 0;
}

static int read_number_change(struct request *request, float values[VELOUR_N_PARAMS])
{
	const char *key;
	double number;
	int res = sd_bus_message_read(request->call, "{sd}", &key, &number);
	int id = res < 0 ? res : as_bad_name(key_parse(key, &request->fault));

	res = id < 0 ? id : value_check((enum velour_param)id, number, &request->fault);
	if (res >= 0)
		values[id] = (float)number;
	return res;
}

int request_read_numbers(struct request *request, float values[VELOUR_N_PARAMS])
{
	return read_items(request, read_number_change, values);
}

static int change_values(struct request *request, item_reader *read)
{
	float values[VELOUR_N_PARAMS];
	int res = read_items(request, read, values);

	if (res >= 0)
		res = set_values(request, values);
	if (res < 0)
		return res;
	return append_values(request->reply, values);
}

METHOD(set)
{
	return change_values(request, read_text_change);
}

METHOD(set_numbers)
{
	return change_values(request, read_number_change);
}

METHOD(toggle)
{
	int id = read_key(request);

	if (id < 0)
		return id;
	if (velour_params[id].kind != VELOUR_KIND_TOGGLE)
		return fault_set(&request->fault, -EINVAL, "%s is not a switch",
		                 velour_params[id].key);

	bool on = request->target.output->sound.values[id] == 0;
	int res = set_value(request, id, on ? 1 : 0);

	if (res < 0)
		return res;
	return sd_bus_message_append(request->reply, "b", on);
}

static int mark_key(struct request *request, float values[VELOUR_N_PARAMS])
{
	int id = read_key(request);

	if (id >= 0)
		values[id] = 1;
	return id;
}

METHOD(reset)
{
	struct service *service = request->service;
	bool keys[VELOUR_N_PARAMS], any = false;
	float marks[VELOUR_N_PARAMS];
	int res = read_items(request, mark_key, marks);

	if (res >= 0)
		res = request_need_velour(request);
	if (res < 0)
		return res;
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		keys[id] = !isnan(marks[id]);
		any |= keys[id];
	}
	label_change(request, "reset", marks);
	return edit_reset(&service->outputs, request->target, any ? keys : NULL, &request->fault);
}

METHOD(action)
{
	const float *values = request->target.output->sound.values;
	float count = values[VELOUR_ACTION_TRIGGER];
	int res = set_value(request, VELOUR_ACTION_TRIGGER,
	                    count < velour_params[VELOUR_ACTION_TRIGGER].max ? count + 1 : 0);

	if (res < 0)
		return res;
	return sd_bus_message_append(request->reply, "b", values[VELOUR_ACTION_ENABLED] != 0);
}

int methods_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("Up", SD_BUS_ARGS("s", engine), SD_BUS_NO_RESULT, up, 0),
		SD_BUS_METHOD("Down", "", "", down, 0),
		SD_BUS_METHOD("Reload", "", "", reload, 0),
		SD_BUS_METHOD_WITH_ARGS("Get", SD_BUS_ARGS("s", key), SD_BUS_RESULT("d", value),
		                        get, 0),
		SD_BUS_METHOD_WITH_ARGS("Set", SD_BUS_ARGS("a{ss}", changes),
		                        SD_BUS_RESULT("a{sd}", values), set, 0),
		SD_BUS_METHOD_WITH_ARGS("SetValues", SD_BUS_ARGS("a{sd}", changes),
		                        SD_BUS_RESULT("a{sd}", values), set_numbers, 0),
		SD_BUS_METHOD_WITH_ARGS("Toggle", SD_BUS_ARGS("s", key), SD_BUS_RESULT("b", on),
		                        toggle, 0),
		SD_BUS_METHOD_WITH_ARGS("Reset", SD_BUS_ARGS("as", keys), SD_BUS_NO_RESULT, reset,
		                        0),
		SD_BUS_METHOD_WITH_ARGS("Action", SD_BUS_NO_ARGS, SD_BUS_RESULT("b", heeded),
		                        action, 0),
		SD_BUS_SIGNAL_WITH_ARGS("Louder",
		                        SD_BUS_ARGS("s", description, "d", db, "d", seconds), 0),
		SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}
