/* SPDX-License-Identifier: MIT */
/* Talks to velourd. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>

#include "ctl/cli/cli.h"
#include "ctl/common/launch.h"
#include "ctl/common/paths.h"
#include "ctl/common/process.h"
#include "ctl/common/values.h"

#define DBUS "org.freedesktop.DBus"
/* Longer than a service that has just started waits for its first look at the server. */
#define STALLED_USEC (3500 * USEC_PER_MSEC)
#define SERVICE_WAIT_USEC (10 * USEC_PER_SEC)

int fail(struct cli *cli, enum exit_code code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fault_set_list(&cli->fault, format, args);
	va_end(args);
	return (int)code;
}

int connect_bus(struct cli *cli)
{
	int res = cli->bus ? 0 : sd_bus_open_user(&cli->bus);

	if (res >= 0)
		return EXIT_DONE;
	return fail(cli, EXIT_ABSENT,
	            "there is no session bus (%s); run this in your desktop session, without sudo",
	            strerror(-res));
}

static int bus_failed(struct cli *cli, int res)
{
	return res >= 0 ? EXIT_DONE
	                : fail(cli, EXIT_ABSENT, "the session bus failed: %s", strerror(-res));
}

bool service_runs(struct cli *cli)
{
	return connect_bus(cli) == EXIT_DONE &&
	       sd_bus_get_name_creds(cli->bus, BUS_NAME, 0, NULL) >= 0;
}

int watch_owner(struct cli *cli, sd_bus_slot **slot, sd_bus_message_handler_t handler, void *data)
{
	cli->has_listened |= !slot;
	return bus_failed(cli, sd_bus_add_match(cli->bus, slot,
	                                        "type=signal,sender=" DBUS
	                                        ",member=NameOwnerChanged,arg0=" BUS_NAME,
	                                        handler, data));
}

/* -ETIMEDOUT if nothing at all arrives for that long. */
static int process_until(sd_bus *bus, const bool *stop, uint64_t usec)
{
	int res = 0;

	while (res >= 0 && !*stop && fflush(stdout) == 0) {
		res = sd_bus_process(bus, NULL);
		if (res == 0 && (res = sd_bus_wait(bus, usec)) == 0 && usec != UINT64_MAX)
			res = -ETIMEDOUT;
	}
	return res;
}

int listen_until(struct cli *cli, const bool *stop)
{
	return bus_failed(cli, process_until(cli->bus, stop, UINT64_MAX));
}

int await_input(struct cli *cli, int fd)
{
	struct pollfd fds[] = { { sd_bus_get_fd(cli->bus), POLLIN, 0 }, { fd, POLLIN, 0 } };
	int res = sd_bus_process(cli->bus, NULL);

	if (res == 0 && poll(fds, N_ITEMS(fds), -1) > 0 && fds[1].revents & (POLLHUP | POLLERR))
		return fail(cli, EXIT_FAILED, "the terminal has gone");
	while (res >= 0 && (res = sd_bus_process(cli->bus, NULL)) > 0)
		continue;
	return bus_failed(cli, res);
}

int set_flag(UNUSED sd_bus_message *message, void *flag, UNUSED sd_bus_error *error)
{
	*(bool *)flag = true;
	return 0;
}

int await_service(struct cli *cli, bool present)
{
	AUTO(sd_bus_slot_unrefp) sd_bus_slot *slot = NULL;
	bool changed = false;
	int code = watch_owner(cli, &slot, set_flag, &changed);

	if (code != EXIT_DONE || service_runs(cli) == present ||
	    process_until(cli->bus, &changed, SERVICE_WAIT_USEC) >= 0)
		return code;
	return fail(cli, EXIT_FAILED, "velourd did not %s; see %s or `journalctl --user -u %s`",
	            present ? "start" : "stop", runtime_path(RUNTIME_LOG).text, UNIT_SERVICE);
}

bool end_stalled_service(struct cli *cli)
{
	AUTO(sd_bus_creds_unrefp) sd_bus_creds *owner = NULL;
	AUTO_MESSAGE sd_bus_message *ping = NULL;
	pid_t pid;

	if (connect_bus(cli) != EXIT_DONE ||
	    sd_bus_get_name_creds(cli->bus, BUS_NAME, SD_BUS_CREDS_PID, &owner) < 0 ||
	    sd_bus_creds_get_pid(owner, &pid) < 0 ||
	    sd_bus_message_new_method_call(cli->bus, &ping, BUS_NAME, BUS_OBJECT, DBUS ".Peer",
	                                   "Ping") < 0 ||
	    sd_bus_message_set_auto_start(ping, false) < 0 ||
	    sd_bus_call(cli->bus, ping, STALLED_USEC, NULL, NULL) != -ETIMEDOUT)
		return false;
	process_kill(pid);
	return true;
}

static bool means_no_service(const sd_bus_error *error)
{
	return sd_bus_error_has_names(error, SD_BUS_ERROR_NAME_HAS_NO_OWNER,
	                              SD_BUS_ERROR_SERVICE_UNKNOWN);
}

static int explain(struct cli *cli, int res, const sd_bus_error *error)
{
	enum exit_code code = EXIT_FAILED;

	if (means_no_service(error) && runtime_has(RUNTIME_UP))
		return fail(cli, EXIT_ABSENT, "velourd has stopped; `velourctl up` brings it back");
	if (means_no_service(error))
		return fail(cli, EXIT_ABSENT, NOT_RUNNING_TEXT);
	if (sd_bus_error_has_name(error, ERROR_INVALID))
		code = EXIT_USAGE;
	else if (sd_bus_error_has_names(error, ERROR_NO_SERVER, ERROR_NOT_RUNNING))
		code = EXIT_ABSENT;
	return fail(cli, code, "%s", or_else(error->message, strerror(-res)));
}

static int find_object(struct cli *cli)
{
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;
	AUTO_MESSAGE sd_bus_message *reply = NULL;
	const char *path;

	if (!cli->device || cli->object)
		return EXIT_DONE;
	if (!service_runs(cli))
		return explain(cli, -ESRCH,
		               &SD_BUS_ERROR_MAKE_CONST(SD_BUS_ERROR_NAME_HAS_NO_OWNER, NULL));

	int res = sd_bus_call_method(cli->bus, BUS_NAME, BUS_OBJECT, BUS_INTERFACE, "FindDevice",
	                             &error, &reply, "s", cli->device);

	if (res < 0 || (res = sd_bus_message_read(reply, "o", &path)) < 0)
		return explain(cli, res, &error);
	cli->object = must(strdup(path));
	return EXIT_DONE;
}

static int on_louder(sd_bus_message *signal, void *data, UNUSED sd_bus_error *error)
{
	const struct cli *cli = data;
	const char *device;
	double db, seconds;

	if (!sd_bus_message_is_signal(signal, BUS_INTERFACE, "Louder") ||
	    sd_bus_message_read(signal, "sdd", &device, &db, &seconds) < 0)
		return 0;
	if (seconds > 0)
		fprintf(stderr, "velourctl: the sound on %s rises by %.1f dB, over %.1f seconds\n",
		        device, db, seconds);
	else
		fprintf(stderr, "velourctl: %s will be %.1f dB louder on %s\n",
		        or_else(cli->excluded_app, "the sound"), db, device);
	return 0;
}

/* The signals came ahead of the replies, so they are in the queue, and nothing is waited for. */
void mention_rises(struct cli *cli)
{
	AUTO(sd_bus_slot_unrefp) sd_bus_slot *slot = NULL;
	uint64_t count = 0;

	fflush(stdout);
	if (!cli->bus || sd_bus_add_filter(cli->bus, &slot, on_louder, cli) < 0)
		return;
	while (sd_bus_get_n_queued_read(cli->bus, &count) >= 0 && count > 0 &&
	       sd_bus_process(cli->bus, NULL) > 0)
		continue;
}

int watch_signal(struct cli *cli, const char *interface, const char *name,
                 sd_bus_message_handler_t handler, void *data)
{
	int code = find_object(cli);

	if (code != EXIT_DONE)
		return code;
	cli->has_listened = true;
	return bus_failed(cli, sd_bus_match_signal(cli->bus, NULL, BUS_NAME,
	                                           or_else(cli->object, BUS_OBJECT), interface,
	                                           name, handler, data));
}

/* The bus is not asked to start the service: it may know none, or another installation's. */
static int new_call(struct cli *cli, enum call_kind kind, const char *interface, const char *method,
                    sd_bus_message **message)
{
	int code = connect_bus(cli);

	if (code == EXIT_DONE && kind == COMMAND && !service_runs(cli))
		code = launch_service(cli->bus, &cli->fault) < 0 ? EXIT_FAILED
		                                                 : await_service(cli, true);
	if (code != EXIT_DONE || (code = find_object(cli)) != EXIT_DONE)
		return code;

	int res = sd_bus_message_new_method_call(
		cli->bus, message, BUS_NAME, or_else(cli->object, BUS_OBJECT), interface, method);

	return bus_failed(cli, res < 0 ? res : sd_bus_message_set_auto_start(*message, false));
}

/* `appended` is the result of adding the arguments, which only bad text can spoil. */
static int send_call(struct cli *cli, sd_bus_message *message, int appended, sd_bus_message **reply)
{
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;

	if (appended < 0)
		return fail(cli, EXIT_USAGE, "an argument is not valid UTF-8");

	int res = sd_bus_call(cli->bus, message, 0, &error, reply);

	return res < 0 ? explain(cli, res, &error) : EXIT_DONE;
}

static int finish_call(struct cli *cli, sd_bus_message *message, int appended, json_object **result)
{
	AUTO_MESSAGE sd_bus_message *reply = NULL;
	int code = send_call(cli, message, appended, &reply);

	if (code == EXIT_DONE && result)
		*result = json_from_message(reply);
	return code;
}

int call(struct cli *cli, enum call_kind kind, const char *method, json_object **result,
         const char *types, ...)
{
	AUTO_MESSAGE sd_bus_message *message = NULL;
	int code = new_call(cli, kind, BUS_INTERFACE, method, &message);
	va_list args;

	if (code != EXIT_DONE)
		return code;
	va_start(args, types);
	int res = sd_bus_message_appendv(message, types, args);
	va_end(args);
	return finish_call(cli, message, res, result);
}

int call_with_list(struct cli *cli, const char *method, const char *item, char *const *words)
{
	AUTO_MESSAGE sd_bus_message *message = NULL;
	int code = new_call(cli, COMMAND, BUS_INTERFACE, method, &message);

	if (code != EXIT_DONE)
		return code;

	int res = sd_bus_message_open_container(message, 'a', item);

	for (int i = 0; res >= 0 && words[i]; i += item[0] == '{' ? 2 : 1)
		res = sd_bus_message_append(message, item, words[i], words[i + 1]);
	return finish_call(cli, message, res < 0 ? res : sd_bus_message_close_container(message),
	                   NULL);
}

int call_with_values(struct cli *cli, const char *method, json_object **result,
                     const char *const *words, const float values[VELOUR_N_PARAMS])
{
	AUTO_MESSAGE sd_bus_message *message = NULL;
	int code = new_call(cli, COMMAND, BUS_INTERFACE, method, &message), res = 0;

	if (code != EXIT_DONE)
		return code;
	for (; res >= 0 && *words; words++)
		res = sd_bus_message_append(message, "s", *words);
	return finish_call(cli, message, res < 0 ? res : append_values_in_use(message, values),
	                   result);
}

int get_status(struct cli *cli, json_object **status)
{
	AUTO_MESSAGE sd_bus_message *message = NULL;
	AUTO_MESSAGE sd_bus_message *reply = NULL;
	int code = new_call(cli, QUERY, DBUS ".Properties", "GetAll", &message);

	if (code == EXIT_DONE)
		code = send_call(cli, message, sd_bus_message_append(message, "s", BUS_INTERFACE),
		                 &reply);
	if (code == EXIT_DONE) {
		*status = json_object_new_object();
		json_add_properties(*status, reply);
	}
	return code;
}

void mention_problem(struct cli *cli)
{
	AUTO_JSON json_object *status = NULL;
	struct fault fault = cli->fault;

	if (get_status(cli, &status) == EXIT_DONE && text_of(status, "problem")[0])
		fprintf(stderr, "velourctl: %s\n", text_of(status, "problem"));
	cli->fault = fault;
}

int get_values(struct cli *cli, float values[VELOUR_N_PARAMS])
{
	AUTO_JSON json_object *status = NULL;
	int code = get_status(cli, &status);

	values_of(json_object_object_get(status, "values"), values);
	if (code == EXIT_DONE && isnan(values[VELOUR_ENABLED]))
		return fail(cli, EXIT_ABSENT, NOT_RUNNING_TEXT);
	for (int id = 0; code == EXIT_DONE && id < VELOUR_N_PARAMS; id++)
		values[id] = isnan(values[id]) ? velour_params[id].def : values[id];
	return code;
}
