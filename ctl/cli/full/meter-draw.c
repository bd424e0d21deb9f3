/* SPDX-License-Identifier: MIT */
#include "ctl/cli/full/meter-draw.h"

#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/cli/cli.h"
#include "ctl/common/paths.h"
#include "dsp/lasting.h"
#include "spa-plugin/meters.h"

#define MIN_COLUMNS 40
#define MAX_COLUMNS 160
#define MARGIN 14 /* for the labels */
#define CURVE_ROWS 8
#define ROWS_AROUND_CURVE 4
#define DB_PER_ROW 3.0
#define LEVEL_FLOOR_DB (-60.f)
#define CURVE_HZ "suppress.hz"

/* Those of the host. The stages' own follow them. */
static const struct velour_meter_info host_meters[] = {
	{ .key = METERS_INPUT_LEFT, .label = "input L", .unit = "dBFS", .empty = LEVEL_FLOOR_DB },
	{ .key = METERS_INPUT_RIGHT, .label = "input R", .unit = "dBFS", .empty = LEVEL_FLOOR_DB },
	{ .key = METERS_OUTPUT_LEFT, .label = "output L", .unit = "dBFS", .empty = LEVEL_FLOOR_DB },
	{ .key = METERS_OUTPUT_RIGHT,
	  .label = "output R",
	  .unit = "dBFS",
	  .empty = LEVEL_FLOOR_DB },
	{ .key = METERS_LOAD, .label = "DSP load", .unit = "%", .full = 1 },
	{ 0 },
};

static void draw_bar(FILE *out, const struct velour_meter_info *bar, double value, int width)
{
	double filled = (value - bar->empty) / (bar->full - bar->empty) * width;

	fprintf(out, "%-*s", MARGIN, bar->label);
	for (int x = 0; x < width; x++)
		fputs(x + 0.5 < filled ? "█" : "·", out);
	fprintf(out, " %6.1f %s\n", same(bar->unit, "%") ? 100 * value : value, bar->unit);
}

static double item(json_object *readings, const char *curve, size_t cell)
{
	json_object *array = json_object_object_get(readings, curve);

	return array ? json_object_get_double(json_object_array_get_idx(array, cell)) : 0;
}

static double cut_at(json_object *readings, size_t cell)
{
	return fmax(item(readings, "suppress.first", cell),
	            item(readings, "suppress.second", cell));
}

/* The deepest of a column's cells, so that a narrow cut is never missed. */
static double cut_in_column(json_object *readings, size_t cells, size_t x, size_t width)
{
	double deepest = cut_at(readings, x * cells / width);

	for (size_t cell = x * cells / width; cell < (x + 1) * cells / width; cell++)
		deepest = fmax(deepest, cut_at(readings, cell));
	return deepest;
}

static void draw_scale(FILE *out, json_object *readings, size_t cells, int width)
{
	static const int marks_hz[] = { 50, 100, 200, 500, 1000, 2000, 5000, 10000 };
	int x = fprintf(out, "%-*s", MARGIN, "Hz") - MARGIN;
	size_t cell = 0;

	for (size_t i = 0; i < N_ITEMS(marks_hz); i++) {
		int hz = marks_hz[i];

		while (cell < cells && item(readings, CURVE_HZ, cell) < hz)
			cell++;

		int at = cells ? (int)(cell * (size_t)width / cells) : 0;

		if (cell > 0 && at >= x && at + (int)strlen("|10k ") <= width)
			x += fprintf(out, "%*s|%d%s ", at - x, "", hz < 1000 ? hz : hz / 1000,
			             hz < 1000 ? "" : "k");
	}
}

static void draw_curve(FILE *out, json_object *readings, int width, int rows)
{
	json_object *hz = json_object_object_get(readings, CURVE_HZ);
	size_t cells = hz ? json_object_array_length(hz) : 0, deepest = 0;

	for (int row = 0; row < rows; row++) {
		fprintf(out, "%-*s%3.0f dB ", MARGIN - 7, row == 0 ? "cut" : "",
		        (row + 1) * DB_PER_ROW);
		for (int x = 0; x < width; x++) {
			double depth = cut_in_column(readings, cells, (size_t)x, (size_t)width) /
			                       DB_PER_ROW -
			               row;

			fputs(depth > 0.75 ? "█" : depth > 0.25 ? "▀" : " ", out);
		}
		fputc('\n', out);
	}
	draw_scale(out, readings, cells, width);
	fputc('\n', out);
	for (size_t cell = 0; cell < cells; cell++)
		deepest = cut_at(readings, cell) > cut_at(readings, deepest) ? cell : deepest;
	fprintf(out, "%-*s%.1f dB", MARGIN, "deepest", cut_at(readings, deepest));
	if (cut_at(readings, deepest) > 0)
		fprintf(out, " at %.0f Hz", item(readings, CURVE_HZ, deepest));
	fputc('\n', out);
}

static void name_resonances(FILE *out, json_object *readings, int width)
{
	float db[VELOUR_N_CELLS], hz[VELOUR_N_CELLS];
	struct resonance found[MAX_RESONANCES];

	for (size_t cell = 0; cell < VELOUR_N_CELLS; cell++) {
		db[cell] = (float)item(readings, "suppress.lasting", cell);
		hz[cell] = (float)item(readings, CURVE_HZ, cell);
	}

	size_t count = resonances_list(db, hz, found);

	fprintf(out, "%-*s%s", MARGIN, "resonances", count ? "" : "none");
	for (size_t i = 0; i < count && width >= (int)strlen(", 10000 Hz +10 dB"); i++)
		width -= fprintf(out, "%s%.0f Hz +%.0f dB", i ? ", " : "", (double)found[i].hz,
		                 (double)found[i].db);
	fputc('\n', out);
}

static bool is_off(const struct velour_meter_info *meter, const float values[VELOUR_N_PARAMS])
{
	int toggle = velour_param_find(
		path_of("%.*s.enabled", (int)strcspn(meter->key, "."), meter->key).text);

	return toggle >= 0 && values[toggle] == 0;
}

static int draw_bars(FILE *out, const struct velour_meter_info *meters, json_object *readings,
                     const float values[VELOUR_N_PARAMS], int width)
{
	int rows = 0;

	for (const struct velour_meter_info *meter = meters; meter->key; meter++) {
		if (!meter->label || is_off(meter, values))
			continue;
		draw_bar(out, meter, readings ? number_of(readings, meter->key) : meter->empty,
		         width - (int)strlen(" -120.0 dBFS"));
		rows++;
	}
	return rows;
}

char *meter_draw(json_object *readings, const float values[VELOUR_N_PARAMS], int columns, int rows)
{
	int width = (int)fmin(fmax(columns, MIN_COLUMNS), MAX_COLUMNS) - MARGIN - 1;
	struct text_buffer buffer;
	FILE *out = must(text_open(&buffer));

	rows -= draw_bars(out, host_meters, readings, values, width);
	rows -= draw_bars(out, velour_meter_table, readings, values, width);
	fputc('\n', out);
	draw_curve(out, readings, width, (int)fmin(fmax(rows - ROWS_AROUND_CURVE, 1), CURVE_ROWS));
	name_resonances(out, readings, width);
	return must(text_close(&buffer));
}
