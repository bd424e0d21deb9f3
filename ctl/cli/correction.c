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
#define PEAK_LOW_HZ 20.0
#define PEAK_HIGH_HZ 20000.0
#define PEAK_POINTS 2000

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

/* Rounded up to a tenth, past what rounding may have added to a gain of just the most. */
double correction_excess_db(double peak_db)
{
	return fmax(ceil(10 * (peak_db - MOST_CORRECTION_DB) - 0.1) / 10, 0);
}

/* Without the front pair's own bands and gains, the other channels may be the loudest. */
static double peak_db(const struct equaliser *eq)
{
	double hz[PEAK_POINTS + EQ_BANDS], db[PEAK_POINTS + EQ_BANDS], most = -HUGE_VAL;
	size_t count = 0;

	for (; count < PEAK_POINTS; count++)
		hz[count] = PEAK_LOW_HZ *
		            pow(PEAK_HIGH_HZ / PEAK_LOW_HZ, (double)count / (PEAK_POINTS - 1));
	for (size_t band = 0; band < eq->n_bands && band < EQ_BANDS; band++)
		hz[count++] = fmin(fmax(eq->band[band].spec.hz, PEAK_LOW_HZ), PEAK_HIGH_HZ);
	for (enum eq_channel channel = EQ_BOTH; channel <= EQ_RIGHT; channel++) {
		equaliser_response(eq, channel, USUAL_RATE, hz, db, count);
		for (size_t i = 0; i < count; i++)
			most = fmax(most, db[i]);
	}
	return most;
}

int verb_eq_import(struct cli *cli)
{
	AUTO_JSON json_object *device = NULL;
	AUTO_FREE char *source = path_format("%s", path_name(cli->args[0]));
	float values[VELOUR_N_PARAMS];
	struct equaliser eq;

	if (!source || apo_load(cli->args[0], &eq, stderr, &cli->fault) < 0)
		return EXIT_USAGE;

	double most_db = peak_db(&eq), excess_db = correction_excess_db(most_db);
	bool has_positive_preamp = eq.gain_db[EQ_BOTH] > 0;

	if (excess_db > 0)
		eq.gain_db[EQ_BOTH] = (float)(round(100 * (eq.gain_db[EQ_BOTH] - excess_db)) / 100);
	if (eq.gain_db[EQ_BOTH] < velour_params[VELOUR_CORRECTION_PREAMP].min)
		return fail(cli, EXIT_USAGE,
		            "%s would raise some frequencies by %.0f dB, which no preamp can make "
		            "up for",
		            cli->args[0], most_db);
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
	if (excess_db > 0)
		printf("It would have raised some frequencies by %.1f dB, so it is turned down by "
		       "%.1f dB.%s\n",
		       most_db, excess_db,
		       has_positive_preamp ? " Has its preamp lost a minus sign?" : "");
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
