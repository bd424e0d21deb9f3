/* SPDX-License-Identifier: MIT */
/* What the verbs of velourctl share. Every function that returns an int gives an exit code. */
#pragma once

#include <json.h>

#include "base/fault.h"
#include "ctl/common/names.h"
#include "ctl/common/util.h"
#include "dsp/params.h"

enum exit_code {
	EXIT_DONE,
	EXIT_USAGE,  /* or a bad value */
	EXIT_ABSENT, /* nothing to talk to */
	EXIT_FAILED,
};

enum option_bit {
	OPT_JSON = 1 << 0,
	OPT_FOLLOW = 1 << 1,
	OPT_WAYBAR = 1 << 2,
	OPT_ALL = 1 << 3,
	OPT_AUTOSTART = 1 << 4,
	OPT_WAIT = 1 << 5,
	OPT_ENGINE = 1 << 6,
	OPT_DEVICE = 1 << 7,
	OPT_HELP = 1 << 8,
	OPT_VERSION = 1 << 9,
};

struct cli {
	unsigned options;
	const char *engine, *device; /* NULL unless they were given */
	char *object;                /* the device's, once it has been looked up */
	char **args;                 /* after the verb; ends with NULL */
	int n_args;
	sd_bus *bus;
	bool has_listened;        /* to signals */
	const char *excluded_app; /* what gets louder, if that is not all sound */
	struct fault fault;       /* printed if the verb fails, unless it is empty */
};

#define AUTO_JSON AUTO(json_release)

/* client.c */

enum call_kind {
	QUERY,   /* starts nothing */
	COMMAND, /* starts the service if need be */
};

/* Sets the fault, and returns `code`. */
int fail(struct cli *cli, enum exit_code code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

int connect_bus(struct cli *cli);
bool service_runs(struct cli *cli);
/* Ends a service that doesn't answer. Returns whether there was one. */
bool end_stalled_service(struct cli *cli);
/* Waits until the service is on the bus, or off it. */
int await_service(struct cli *cli, bool present);

/* Calls a method. Unless `result` is NULL, it gets the first result, as JSON. */
int call(struct cli *cli, enum call_kind kind, const char *method, json_object **result,
         const char *types, ...);
/*
 * A command whose argument is an array of `words`, which end with NULL: "s", or "{ss}" for pairs.
 */
int call_with_list(struct cli *cli, const char *method, const char *item, char *const *words);
/* A command whose arguments are `words`, which end with NULL, and the values that are in use. */
int call_with_values(struct cli *cli, const char *method, json_object **result,
                     const char *const *words, const float values[VELOUR_N_PARAMS]);
/* All properties, under the names that `status --json` shows. */
int get_status(struct cli *cli, json_object **status);
/* After a command that has worked, warns of what `status` would show as a problem. */
void mention_problem(struct cli *cli);
int get_values(struct cli *cli, float values[VELOUR_N_PARAMS]);

/* Prints what the service has said of the sound getting louder, in the calls so far. */
void mention_rises(struct cli *cli);

/* Has `handler` called for a signal of the service, or for its coming and going. */
int watch_signal(struct cli *cli, const char *interface, const char *name,
                 sd_bus_message_handler_t handler, void *data);
int watch_owner(struct cli *cli, sd_bus_slot **slot, sd_bus_message_handler_t handler, void *data);
/* Handles signals until `*stop` is true, or no one reads the output any more. */
int listen_until(struct cli *cli, const bool *stop);
/* Waits for signals, which it handles, or for input on `fd`. */
int await_input(struct cli *cli, int fd);
/* A handler whose data is a bool. */
int set_flag(sd_bus_message *message, void *flag, sd_bus_error *error);

/* json.c */

void json_release(json_object **object);
/* The message's next value, or NULL at the end of a container. */
json_object *json_from_message(sd_bus_message *message);
/* Adds the next a{sv} of properties to `status`, with "DeviceDescription" as device_description. */
void json_add_properties(json_object *status, sd_bus_message *message);
json_object *json_number(float number);
/* A string that is valid UTF-8, whatever `text` is. */
json_object *json_text(const char *text);
void json_print(json_object *object);
/* These give "", false and 0 for a member that is missing. */
const char *text_of(json_object *object, const char *key);
bool flag_of(json_object *object, const char *key);
double number_of(json_object *object, const char *key);
/* NAN where the object has no such key. */
void values_of(json_object *object, float values[VELOUR_N_PARAMS]);

#define json_for_each(item, array)                                                                 \
	for (size_t item##_at = 0; ((item) = json_object_array_get_idx(array, item##_at));         \
	     item##_at++)

/* The verbs */

int verb_up(struct cli *cli);
int verb_down(struct cli *cli);
int verb_status(struct cli *cli);
int verb_on(struct cli *cli);
int verb_off(struct cli *cli);
int verb_toggle(struct cli *cli);
int verb_get(struct cli *cli);
int verb_set(struct cli *cli);
int verb_reset(struct cli *cli);
int verb_list(struct cli *cli);
int verb_action(struct cli *cli);
int verb_preset_list(struct cli *cli);
int verb_preset_load(struct cli *cli);
int verb_preset_save(struct cli *cli);
int verb_preset_delete(struct cli *cli);
int verb_preset_next(struct cli *cli);
int verb_preset_prev(struct cli *cli);
int verb_preset_show(struct cli *cli);
int verb_device_list(struct cli *cli);
int verb_device_bind(struct cli *cli);
int verb_device_unbind(struct cli *cli);
int verb_app_list(struct cli *cli);
int verb_app_exclude(struct cli *cli);
int verb_app_include(struct cli *cli);
int verb_edit(struct cli *cli);
int verb_check(struct cli *cli);
int verb_reload(struct cli *cli);
int verb_export(struct cli *cli);
int verb_doctor(struct cli *cli);
int verb_help(struct cli *cli);
int verb_undo(struct cli *cli);
int verb_redo(struct cli *cli);
int verb_eq_import(struct cli *cli);
int verb_eq_show(struct cli *cli);
int verb_eq_export(struct cli *cli);
int verb_eq_clear(struct cli *cli);

/* These are in full/. */
int verb_meter(struct cli *cli);
int verb_tune(struct cli *cli);
int verb_compare(struct cli *cli);
int verb_preset_import(struct cli *cli);
int verb_ir_load(struct cli *cli);
int verb_ir_show(struct cli *cli);
int verb_ir_clear(struct cli *cli);

/* An imported correction is turned down until it raises no frequency by more than this. */
#define MOST_CORRECTION_DB 12
/* By how much that is for one whose highest gain is `peak_db`; 0 if it needs none. */
double correction_excess_db(double peak_db);

/* `device` may be NULL, for the one that the command is for. */
int get_correction(struct cli *cli, const char *device, json_object **correction);
/* Says so if a correction that was just made can't be heard yet. */
void hint_if_uncorrected(struct cli *cli);

/* The engine that was named, or else the one that `up` would use. */
const char *engine_in_use(const struct cli *cli);
/* Whether all that is heard is what the suppressor removes, which is next to nothing. */
bool plays_delta(json_object *status);
