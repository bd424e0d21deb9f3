/* SPDX-License-Identifier: MIT */
/* The verbs for a device's equaliser. */
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/cli/chart.h"
#include "ctl/cli/cli.h"
#include "settings/import/apo.h"
#include "settings/value.h"

#define USUAL_RATE 48000

int get_correction(struct cli *cli, const char *device, json_object **correction)
{
	return call(cli, QUERY, "GetCorrection", correction, "s", or_else(device, ""));
}

void hint_if_uncorrected(struct cli *cli)
{
	AUTO_JSON json_object *status = NULL;

	get_status(cli, &status);
	if (!flag_of(status, "up") && !text_of(status, "engine")[0])
		fputs("velourctl: it will be heard after `velourctl up`\n", stderr);
	else if (!flag_of(status, "enabled"))
		fputs("velourctl: it will be heard after `velourctl on`\n", stderr);
}

int verb_eq_import(struct cli *cli)
{
	AUTO_JSON json_object *device = NULL;
	AUTO_FREE char *source = path_format("%s", path_name(cli->args[0]));
	float values[VELOUR_N_PARAMS];
	struct equaliser eq;

	if (!source || apo_load(cli->args[0], &eq, stderr, &cli->fault) < 0)
		return EXIT_USAGE;
	text_clean(source);
	values_clear(values);
	equaliser_write(&eq, EQ_OF_DEVICE, values);

	int code = call_with_values(cli, "SetCorrection", &device,
	                            (const char *[]){ or_else(cli->args[1], ""), source, NULL },
	                            values);

	if (code != EXIT_DONE)
		return code;
	printf("%s is now corrected with %zu band%s, and a preamp of %s dB.\n",
	       json_object_get_string(device), eq.n_bands, eq.n_bands == 1 ? "" : "s",
	       number_format(eq.gain_db[EQ_BOTH]).text);
	hint_if_uncorrected(cli);
	return EXIT_DONE;
}

int verb_eq_clear(struct cli *cli)
{
	return call(cli, COMMAND, "SetCorrection", NULL, "ssa{sd}", or_else(cli->args[0], ""), "",
	            0);
}

static bool read_equaliser(json_object *correction, struct equaliser *eq)
{
	float values[VELOUR_N_PARAMS];

	values_of(json_object_object_get(correction, "values"), values);
	equaliser_read(eq, EQ_OF_DEVICE, values);
	return !equaliser_is_empty(eq);
}

static json_object *describe_band(const struct eq_band *band)
{
	const struct velour_param_info *rows = &velour_params[eq_band_row(EQ_OF_DEVICE, 0)];
	json_object *row = json_object_new_object();

	json_object_object_add(row, "type", json_text(rows[EQ_ROW_TYPE].choices[band->spec.type]));
	json_object_object_add(row, "frequency", json_number((float)band->spec.hz));
	json_object_object_add(row, "gain", json_number((float)band->spec.db));
	json_object_object_add(row, "q", json_number((float)band->spec.q));
	json_object_object_add(row, "channel",
	                       json_text(rows[EQ_ROW_CHANNEL].choices[band->channel]));
	return row;
}

static void print_json(json_object *correction, const struct equaliser *eq,
                       const struct chart *left, const struct chart *right)
{
	AUTO_JSON json_object *object = json_object_new_object();
	json_object *bands = json_object_new_array();

	for (size_t i = 0; i < eq->n_bands; i++)
		json_object_array_add(bands, describe_band(&eq->band[i]));
	json_object_object_add(object, "device", json_text(text_of(correction, "device")));
	json_object_object_add(object, "source",
	                       json_text(text_of(correction, "equaliser_source")));
	json_object_object_add(object, "preamp", json_number(eq->gain_db[EQ_BOTH]));
	json_object_object_add(object, "left_gain", json_number(eq->gain_db[EQ_LEFT]));
	json_object_object_add(object, "right_gain", json_number(eq->gain_db[EQ_RIGHT]));
	json_object_object_add(object, "bands", bands);
	json_object_object_add(object, "hz", chart_json(left->hz));
	json_object_object_add(object, "left", chart_json(left->db));
	json_object_object_add(object, "right", chart_json(right->db));
	json_print(object);
}

static struct chart response(const struct equaliser *eq, enum eq_channel channel)
{
	struct chart chart = chart_new();

	equaliser_response(eq, channel, USUAL_RATE, chart.hz, chart.db, CHART_POINTS);
	return chart;
}

int verb_eq_show(struct cli *cli)
{
	AUTO_JSON json_object *correction = NULL;
	int code = get_correction(cli, cli->args[0], &correction);
	struct equaliser eq;

	if (code != EXIT_DONE)
		return code;

	bool any = read_equaliser(correction, &eq);
	struct chart left = response(&eq, EQ_LEFT), right = response(&eq, EQ_RIGHT);
	const char *source = text_of(correction, "equaliser_source");

	if (cli->options & OPT_JSON) {
		print_json(correction, &eq, &left, &right);
	} else if (any) {
		printf("%s: %s\n\n", text_of(correction, "device"),
		       source[0] ? source : "set by hand");
		chart_draw(&left, &right);
		putchar('\n');
		apo_write(&eq, stdout);
	} else {
		printf("%s has no equaliser; `velourctl eq import FILE` gives it one.\n",
		       text_of(correction, "device"));
	}
	return EXIT_DONE;
}

int verb_eq_export(struct cli *cli)
{
	AUTO_JSON json_object *correction = NULL;
	int code = get_correction(cli, cli->args[0], &correction);
	struct equaliser eq;

	if (code != EXIT_DONE)
		return code;
	if (!read_equaliser(correction, &eq))
		return fail(cli, EXIT_USAGE, "%s has no equaliser to export",
		            text_of(correction, "device"));
	apo_write(&eq, stdout);
	return EXIT_DONE;
}
