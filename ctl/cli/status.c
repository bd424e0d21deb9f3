/* SPDX-License-Identifier: MIT */
/* status, for people, scripts and status bars. */
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/cli/cli.h"
#include "ctl/common/paths.h"
#include "dsp/equaliser.h"
#include "settings/value.h"

/* With no service to ask, a Velour that was up may well be playing on. */
static json_object *status_without_service(void)
{
	json_object *status = json_object_new_object();
	bool up = runtime_has(RUNTIME_UP);

	json_object_object_add(status, "up", json_object_new_boolean(up));
	json_object_object_add(status, "flow", json_object_new_string(up ? "unknown" : "stopped"));
	json_object_object_add(status, "enabled", json_object_new_boolean(false));
	return status;
}

static bool is_running(json_object *status)
{
	return text_of(status, "engine")[0];
}

bool plays_delta(json_object *status)
{
	float values[VELOUR_N_PARAMS];

	values_of(json_object_object_get(status, "values"), values);
	return values[VELOUR_ENABLED] == 1 && values[VELOUR_SUPPRESS_ENABLED] == 1 &&
	       values[VELOUR_SUPPRESS_DELTA] == 1;
}

static const char *headline(json_object *status)
{
	if (is_running(status))
		return flag_of(status, "enabled") ? "on" : "off";
	return text_of(status, "flow");
}

/* What `off` keeps of the device's own settings; 0 while Velour is on. */
static double kept_db(json_object *status)
{
	return flag_of(status, "enabled") ? 0
	                                  : number_of(json_object_object_get(status, "values"),
	                                              velour_params[VELOUR_BYPASS_GAIN].key);
}

static const char *flow_in_words(json_object *status)
{
	const char *flow = text_of(status, "flow");

	if (same(flow, "playing"))
		return flag_of(status, "enabled") || kept_db(status) < 0
		               ? "passing through Velour"
		               : "passing through Velour unchanged";
	if (same(flow, "idle"))
		return "nothing is playing through Velour";
	if (same(flow, "around"))
		return "going around Velour; see `velourctl doctor`";
	if (same(flow, "aside"))
		return "going around Velour, which has stepped aside";
	return "Velour has no output device";
}

/* An effect shows while it is switched on, unless its amount leaves the sound as it is. */
static bool is_in_status(enum velour_param id, const float values[VELOUR_N_PARAMS])
{
	int toggle = velour_param_switch(id);

	if (!(velour_params[id].flags & VELOUR_IN_STATUS) || isnan(values[id]) ||
	    (toggle >= 0 && values[toggle] != 1))
		return false;
	if (id == VELOUR_BASS_HARMONICS && values[VELOUR_HARMONICS_ENABLED] == 0)
		return false;
	return values[id] != velour_params[id].def || !(velour_params[id].flags & VELOUR_NEUTRAL);
}

/* An amount of 0 dB that is the usual one would read as "off". */
static void put_effect(FILE *stream, enum velour_param id, float value)
{
	const char *key = velour_params[id].key;
	int name_length = (int)strcspn(key, ".");

	fprintf(stream, "%.*s", name_length, key);
	if (value != 0 || velour_params[id].def != 0)
		fprintf(stream, " (%s %s%s)", key + name_length + 1,
		        value > 0 && velour_params[id].min < 0 ? "+" : "",
		        value_format_with_unit(id, value).text);
}

static void put_effects(FILE *stream, json_object *status)
{
	float values[VELOUR_N_PARAMS];
	const char *separator = "", *response = text_of(status, "response");
	struct equaliser eq;

	values_of(json_object_object_get(status, "values"), values);
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		if (!is_in_status(id, values))
			continue;
		fputs(separator, stream);
		put_effect(stream, id, values[id]);
		separator = ", ";
	}
	values[VELOUR_TREBLE_GAIN] = 0;
	equaliser_read(&eq, EQ_OF_PRESET, values);
	if (eq.n_bands > 0) {
		fprintf(stream, "%seq (%zu band%s)", separator, eq.n_bands,
		        eq.n_bands == 1 ? "" : "s");
		separator = ", ";
	}
	if (response[0]) {
		fprintf(stream, "%sir (%s)", separator, path_name(response));
		separator = ", ";
	}
	fputs(separator[0] ? "" : "none", stream);
	if (values[VELOUR_ACTION_ENABLED] == 1 && values[VELOUR_ACTION_HOLD] == 0)
		fputs("; bass, room and chorus wait for actions", stream);
	if (plays_delta(status))
		fputs("; playing only what the suppressor removes", stream);
}

static void put_report(FILE *stream, json_object *status, bool one_line)
{
	const char *preset = text_of(status, "preset");
#define LABEL(text) fprintf(stream, one_line ? " | %s " : "\n%-9s", text ":")

	fprintf(stream, one_line ? "%s %s" : "%-9s%s", "Velour:", headline(status));
	if (is_running(status)) {
		LABEL("Effects");
		put_effects(stream, status);
		LABEL("Preset");
		fprintf(stream, "%s%s", preset[0] ? preset : "none",
		        flag_of(status, "modified") ? " (changed)" : "");
		LABEL("Device");
		fputs(text_of(status, "device")[0] ? text_of(status, "device_description") : "none",
		      stream);
		if (text_of(status, "correction")[0])
			fprintf(stream, ", corrected (%s)", text_of(status, "correction"));
		LABEL("Engine");
		fprintf(stream, "%s on %s, %.0f Hz, %.2f ms of latency", text_of(status, "engine"),
		        text_of(status, "server"), number_of(status, "rate"),
		        number_of(status, "latency"));
		LABEL("Sound");
		fputs(flow_in_words(status), stream);
		if (kept_db(status) < 0)
			fprintf(stream, "; turned down by %.1f dB, as this device's settings do",
			        -kept_db(status));
	}
	if (text_of(status, "problem")[0]) {
		LABEL("Problem");
		fputs(text_of(status, "problem"), stream);
	}
#undef LABEL
}

static char *format_report(json_object *status, bool one_line)
{
	struct text_buffer buffer;

	put_report(must(text_open(&buffer)), status, one_line);
	return must(text_close(&buffer));
}

/* Waybar reads its text as Pango markup. */
static void add_markup(json_object *object, const char *key, const char *text)
{
	struct text_buffer buffer;
	FILE *stream = must(text_open(&buffer));

	for (; *text; text++)
		fprintf(stream, strchr("&<>", *text) ? "&#%d;" : "%c", *text);

	AUTO_FREE char *markup = must(text_close(&buffer));

	json_object_object_add(object, key, json_object_new_string(markup));
}

static char *format_waybar(json_object *status)
{
	AUTO_JSON json_object *module = json_object_new_object();
	AUTO_FREE char *tooltip = format_report(status, false);
	const char *flow = text_of(status, "flow"), *preset = text_of(status, "preset");
	const char *state = headline(status);

	if (same(flow, "around") || same(flow, "aside") || same(flow, "no-device"))
		state = flow;

	add_markup(module, "text", strcmp(state, "on") == 0 && preset[0] ? preset : state);
	json_object_object_add(module, "alt", json_object_new_string(state));
	json_object_object_add(module, "class", json_object_new_string(state));
	add_markup(module, "tooltip", tooltip);
	return strdup(json_object_to_json_string_ext(module, JSON_C_TO_STRING_NOSLASHESCAPE));
}

struct follower {
	struct cli *cli;
	json_object *status;
	char *shown;
};

static void show(struct follower *follower)
{
	unsigned options = follower->cli->options;
	char *text;

	if (options & OPT_WAYBAR)
		text = format_waybar(follower->status);
	else if (options & OPT_JSON)
		text = strdup(json_object_to_json_string_ext(follower->status,
		                                             JSON_C_TO_STRING_NOSLASHESCAPE));
	else
		text = format_report(follower->status, options & OPT_FOLLOW);
	if (text && !same(text, follower->shown))
		puts(text);
	free(follower->shown);
	follower->shown = text;
}

static int fetch_and_show(struct follower *follower)
{
	json_object_put(follower->status);

	int code = get_status(follower->cli, &follower->status);

	if (code != EXIT_DONE)
		follower->status = status_without_service();
	show(follower);
	return code;
}

static int on_owner(UNUSED sd_bus_message *signal, void *follower, UNUSED sd_bus_error *error)
{
	fetch_and_show(follower);
	return 0;
}

static int on_properties(sd_bus_message *signal, void *data, UNUSED sd_bus_error *error)
{
	struct follower *follower = data;

	if (sd_bus_message_skip(signal, "s") >= 0)
		json_add_properties(follower->status, signal);
	show(follower);
	return 0;
}

static int follow(struct cli *cli, struct follower *follower)
{
	int code = connect_bus(cli);

	if (code == EXIT_DONE)
		code = watch_owner(cli, NULL, on_owner, follower);
	if (code == EXIT_DONE)
		code = watch_signal(cli, "org.freedesktop.DBus.Properties", "PropertiesChanged",
		                    on_properties, follower);
	fetch_and_show(follower);
	return code == EXIT_DONE ? listen_until(cli, &(bool){ false }) : code;
}

int verb_status(struct cli *cli)
{
	struct follower follower = { .cli = cli };
	int code = cli->options & OPT_FOLLOW ? follow(cli, &follower) : fetch_and_show(&follower);

	if (code == EXIT_DONE && !is_running(follower.status))
		code = fail(cli, EXIT_ABSENT, "Velour is not running; %s",
		            flag_of(follower.status, "up") ? "see `velourctl doctor`"
		                                           : "start it with `velourctl up`");
	json_object_put(follower.status);
	free(follower.shown);
	/* Waybar hides a module whose command fails. */
	return cli->options & OPT_WAYBAR && !(cli->options & OPT_FOLLOW) ? EXIT_DONE : code;
}
