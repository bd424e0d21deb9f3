/* SPDX-License-Identifier: MIT */
/* The verbs for a device's impulse response. */
#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "ctl/cli/chart.h"
#include "ctl/cli/cli.h"
#include "ctl/common/paths.h"
#include "ir/ir.h"

#define MAX_PINK_GAIN_DB 3

/* The name comes from the sound, so one file is kept once, and a changed one is loaded anew. */
static char *copy_path(const struct ir *ir)
{
	uint64_t hash = hash_bytes(HASH_START + ir->rate + ir->channels, ir->samples,
	                           ir->frames * ir->channels * sizeof(float));

	return must(path_in_state(path_of(RESPONSES_FOLDER "/%016" PRIx64, hash).text));
}

int verb_ir_load(struct cli *cli)
{
	AUTO(ir_free) struct ir ir = { 0 };
	AUTO_JSON json_object *device = NULL;
	const char *path = cli->args[0];

	if (ir_read(&ir, path, &cli->fault) < 0)
		return EXIT_USAGE;

	AUTO_FREE char *copy = copy_path(&ir);
	AUTO_FREE char *source = path_format("%s", path_name(path));
	double pink_db = ir_pink_gain(&ir), peak_db = ir_peak_gain(&ir);
	double pink_excess_db = pink_db > MAX_PINK_GAIN_DB ? round(10 * pink_db) / 10 : 0;
	double gain_db = 0 - fmax(pink_excess_db, correction_excess_db(peak_db));

	if (!source || isnan(pink_db) || isnan(peak_db))
		return fail(cli, EXIT_FAILED, "out of memory");
	if (gain_db < velour_params[VELOUR_CORRECTION_IR_GAIN].min)
		return fail(cli, EXIT_USAGE,
		            "%s would make the sound %.0f dB louder, so it can hardly be an "
		            "impulse response",
		            path, fmax(pink_db, peak_db));
	if (file_copy(path, copy, &cli->fault) < 0)
		return EXIT_FAILED;
	text_clean(source);

	int code = call(cli, COMMAND, "SetResponse", &device, "sssd", or_else(cli->args[1], ""),
	                source, copy, gain_db);

	if (code != EXIT_DONE)
		return code;
	printf("%s now plays through %s.\n", json_object_get_string(device), source);
	if (-gain_db > pink_excess_db)
		printf("It would have raised some frequencies by %.1f dB, so it is turned down by "
		       "%.1f dB.\n",
		       peak_db, -gain_db);
	else if (gain_db < 0)
		printf("It would have made pink noise %.1f dB louder, so it is turned down by as "
		       "much.\n",
		       pink_db);
	hint_if_uncorrected(cli);
	return EXIT_DONE;
}

int verb_ir_clear(struct cli *cli)
{
	return call(cli, COMMAND, "SetResponse", NULL, "sssd", or_else(cli->args[0], ""), "", "",
	            0.0);
}

static void print_json(json_object *correction, const struct ir *ir, double gain_db,
                       const struct chart *chart)
{
	AUTO_JSON json_object *object = json_object_new_object();

	json_object_object_add(object, "device", json_text(text_of(correction, "device")));
	json_object_object_add(object, "source", json_text(text_of(correction, "response_source")));
	json_object_object_add(object, "path", json_text(text_of(correction, "response")));
	json_object_object_add(object, "frames", json_object_new_uint64(ir->frames));
	json_object_object_add(object, "channels", json_object_new_int64(ir->channels));
	json_object_object_add(object, "rate", json_object_new_int64(ir->rate));
	json_object_object_add(object, "gain", json_number((float)gain_db));
	json_object_object_add(object, "hz", chart_json(chart->hz));
	json_object_object_add(object, "db", chart_json(chart->db));
	json_print(object);
}

int verb_ir_show(struct cli *cli)
{
	AUTO_JSON json_object *correction = NULL;
	AUTO(ir_free) struct ir ir = { 0 };
	struct chart chart = chart_new();
	int code = get_correction(cli, cli->args[0], &correction);
	const char *path = text_of(correction, "response"),
		   *source = text_of(correction, "response_source");
	double gain_db = number_of(json_object_object_get(correction, "values"),
	                           velour_params[VELOUR_CORRECTION_IR_GAIN].key);

	if (code != EXIT_DONE)
		return code;
	if (path[0] && ir_read(&ir, path, &cli->fault) < 0)
		return EXIT_FAILED;
	if (path[0] && ir_spectrum(&ir, CHART_LOW_HZ, CHART_HIGH_HZ, chart.db, CHART_POINTS) < 0)
		return fail(cli, EXIT_FAILED, "out of memory");
	for (int i = 0; i < CHART_POINTS; i++)
		chart.db[i] += gain_db;

	if (cli->options & OPT_JSON) {
		print_json(correction, &ir, gain_db, &chart);
	} else if (path[0]) {
		printf("%s: %s\n%zu taps at %u Hz in %u channel%s, with a gain of %s dB\n\n",
		       text_of(correction, "device"), source[0] ? source : path, ir.frames, ir.rate,
		       ir.channels, ir.channels == 1 ? "" : "s",
		       number_format((float)gain_db).text);
		chart_draw(&chart, &chart);
	} else {
		printf("%s has no impulse response; `velourctl ir load FILE` gives it one.\n",
		       text_of(correction, "device"));
	}
	return EXIT_DONE;
}
