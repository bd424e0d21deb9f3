/* SPDX-License-Identifier: MIT */
/* The methods for a device's own equaliser and impulse response. */
#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/common/util.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"
#include "dsp/equaliser.h"
#include "settings/value.h"

/* A younger copy may be one that a client is about to name. */
#define COPY_GRACE_SECONDS 60

static bool is_of_equaliser(int id)
{
	return id >= EQ_OF_DEVICE && id < EQ_OF_DEVICE + EQ_ROWS;
}

static void append_source(char summary[NAME_BYTES], const char *source)
{
	size_t length = strlen(summary);

	snprintf(summary + length, NAME_BYTES - length, "%s%s", length ? ", " : "", source);
}

void describe_correction(const struct state *state, const char *id, char summary[NAME_BYTES])
{
	const struct correction *correction = state_find_correction(state, id);
	struct equaliser eq;

	summary[0] = '\0';
	if (!correction)
		return;

	const char *response = or_else(correction->profile.files[VELOUR_ASSET_CORRECTION_IR], "");

	equaliser_read(&eq, EQ_OF_DEVICE, correction->profile.values);
	if (!equaliser_is_empty(&eq))
		append_source(summary, or_else(correction->eq_source, "set by hand"));
	if (response[0])
		append_source(summary, or_else(correction->ir_source, path_name(response)));
	text_clean(summary);
}

static int append_text(sd_bus_message *reply, const char *key, const char *text)
{
	AUTO_FREE char *clean = strdup(or_else(text, ""));

	if (!clean)
		return -ENOMEM;
	text_clean(clean);
	return sd_bus_message_append(reply, "{sv}", key, "s", clean);
}

METHOD(get_correction)
{
	sd_bus_message *reply = request->reply;
	struct correction none = { 0 };
	const char *id;
	int res = request_read_device(request, &id);

	if (res < 0)
		return res;

	const struct correction *saved = state_find_correction(&request->service->state, id);
	const struct correction *correction = saved ? saved : &none;

	values_clear(none.profile.values);
	if ((res = sd_bus_message_open_container(reply, 'a', "{sv}")) < 0 ||
	    (res = append_text(reply, "device", id)) < 0 ||
	    (res = append_text(reply, "equaliser_source", correction->eq_source)) < 0 ||
	    (res = append_text(reply, "response_source", correction->ir_source)) < 0 ||
	    (res = append_text(reply, "response",
	                       correction->profile.files[VELOUR_ASSET_CORRECTION_IR])) < 0 ||
	    (res = sd_bus_message_open_container(reply, 'e', "sv")) < 0 ||
	    (res = sd_bus_message_append(reply, "s", "values")) < 0 ||
	    (res = sd_bus_message_open_container(reply, 'v', "a{sd}")) < 0 ||
	    (res = append_values_in_use(reply, correction->profile.values)) < 0)
		return res;
	for (int open = 3; res >= 0 && open > 0; open--)
		res = sd_bus_message_close_container(reply);
	return res;
}

static int apply(struct request *request, const struct correction *correction)
{
	int res = request_apply_state(request);

	if (res < 0)
		return res;
	return sd_bus_message_append(request->reply, "s",
	                             device_title(request->service, correction->id));
}

METHOD(set_correction)
{
	float values[VELOUR_N_PARAMS];
	const char *device, *source;
	int res;

	if ((res = request_read_device(request, &device)) < 0 ||
	    (res = sd_bus_message_read(request->call, "s", &source)) < 0 ||
	    (res = request_read_numbers(request, values)) < 0)
		return res;
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (!isnan(values[id]) && !is_of_equaliser(id))
			return fault_set(&request->fault, -EINVAL,
			                 "%s is no key of a device's equaliser",
			                 velour_params[id].key);

	struct correction *correction =
		must(state_add_correction(&request->service->state, device));

	memcpy(correction->profile.values + EQ_OF_DEVICE, values + EQ_OF_DEVICE,
	       EQ_ROWS * sizeof(float));
	state_set_text(&correction->eq_source, source[0] ? source : NULL);
	history_label(&request->service->history, false, source[0] ? "eq import %s" : "eq clear%s",
	              source);
	return apply(request, correction);
}

/* Deletes the copies that neither a device nor undo can bring back. */
static void prune_copies(const struct history *history)
{
	AUTO_FREE char *folder = path_in_state(RESPONSES_FOLDER);
	DIR *dir = folder ? opendir(folder) : NULL;
	struct stat info;

	if (!dir)
		return;
	for (const struct dirent *file; (file = readdir(dir));)
		if (fstatat(dirfd(dir), file->d_name, &info, 0) == 0 && S_ISREG(info.st_mode) &&
		    time(NULL) - info.st_mtime > COPY_GRACE_SECONDS &&
		    !history_mentions(history, file->d_name))
			unlinkat(dirfd(dir), file->d_name, 0);
	closedir(dir);
}

static int check_response(struct request *request, const char *path)
{
	const struct service *service = request->service;
	const struct output *output = request->target.output;
	const char *engine =
		output->view.engine ? output->view.engine : state_engine(&service->state);

	if (path[0] != '/' || strlen(path) >= VELOUR_PATH_BYTES)
		return fault_set(&request->fault, -EINVAL,
		                 "an impulse response needs an absolute path of under %d bytes",
		                 VELOUR_PATH_BYTES);
	if (access(path, R_OK) < 0)
		return fault_cannot(&request->fault, -errno, "read", path);
	return engine_check_convolver(
		service->host && !service->host->ops->needs_config ? ENGINE_LADSPA_SINK : engine,
		&request->fault);
}

METHOD(set_response)
{
	const char *device, *source, *path;
	double gain;
	int res;

	if ((res = request_read_device(request, &device)) < 0 ||
	    (res = sd_bus_message_read(request->call, "ssd", &source, &path, &gain)) < 0 ||
	    (res = value_check(VELOUR_CORRECTION_IR_GAIN, gain, &request->fault)) < 0 ||
	    (path[0] && (res = check_response(request, path)) < 0))
		return res;

	struct history *history = &request->service->history;
	struct correction *correction =
		must(state_add_correction(&request->service->state, device));

	correction->profile.values[VELOUR_CORRECTION_IR_GAIN] = path[0] ? (float)gain : NAN;
	state_set_text(&correction->profile.files[VELOUR_ASSET_CORRECTION_IR],
	               path[0] ? path : NULL);
	state_set_text(&correction->ir_source, path[0] && source[0] ? source : NULL);
	history_label(history, false, path[0] ? "ir load %s" : "ir clear%s", source);
	res = apply(request, correction);
	history_record(history);
	prune_copies(history);
	return res;
}

int corrections_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("GetCorrection", SD_BUS_ARGS("s", device),
		                        SD_BUS_RESULT("a{sv}", correction), get_correction, 0),
		SD_BUS_METHOD_WITH_ARGS("SetCorrection",
		                        SD_BUS_ARGS("s", device, "s", source, "a{sd}", values),
		                        SD_BUS_RESULT("s", description), set_correction, 0),
		SD_BUS_METHOD_WITH_ARGS("SetResponse",
		                        SD_BUS_ARGS("s", device, "s", source, "s", path, "d", gain),
		                        SD_BUS_RESULT("s", description), set_response, 0),
		SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}
