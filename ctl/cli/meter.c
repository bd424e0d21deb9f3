/* SPDX-License-Identifier: MIT */
/* meter: levels as bars, and the suppressor's cut hanging down over a scale of frequency. */
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ctl/cli/cli.h"
#include "dsp/params.h"
#include "spa-plugin/meters.h"

#define MIN_COLUMNS 40
#define MAX_COLUMNS 160
#define USUAL_COLUMNS 80
#define MARGIN 14 /* for the labels */
#define CURVE_ROWS 8
#define DB_PER_ROW 3.0
#define LEVEL_FLOOR_DB (-60.f)
#define CURVE_HZ "suppress.hz"
#define FRAME_BYTES 65536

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

struct display {
	struct cli *cli;
	bool is_terminal, stop;
	int rows; /* of the frame on the screen */
};

static int drawing_width(void)
{
	struct winsize size = { 0 };
	int columns = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
	                                                                          : USUAL_COLUMNS;

	return (int)fmin(fmax(columns, MIN_COLUMNS), MAX_COLUMNS) - MARGIN - 1;
}

static void end_row(struct display *display)
{
	display->rows++;
	puts(display->is_terminal ? "\033[K" : "");
}

static void draw_bar(const struct velour_meter_info *bar, double value, int width)
{
	double filled = (value - bar->empty) / (bar->full - bar->empty) * width;

	printf("%-*s", MARGIN, bar->label);
	for (int x = 0; x < width; x++)
		fputs(x + 0.5 < filled ? "█" : "·", stdout);
	printf(" %6.1f %s", same(bar->unit, "%") ? 100 * value : value, bar->unit);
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

static void draw_scale(json_object *readings, size_t cells, int width)
{
	static const int marks_hz[] = { 50, 100, 200, 500, 1000, 2000, 5000, 10000 };
	int x = printf("%-*s", MARGIN, "Hz") - MARGIN;
	size_t cell = 0;

	for (size_t i = 0; i < N_ITEMS(marks_hz); i++) {
		int hz = marks_hz[i];

		while (cell < cells && item(readings, CURVE_HZ, cell) < hz)
			cell++;

		int at = cells ? (int)(cell * (size_t)width / cells) : 0;

		if (cell > 0 && at >= x && at + (int)strlen("|10k ") <= width)
			x += printf("%*s|%d%s ", at - x, "", hz < 1000 ? hz : hz / 1000,
			            hz < 1000 ? "" : "k");
	}
}

static void draw_curve(struct display *display, json_object *readings, int width)
{
	json_object *hz = json_object_object_get(readings, CURVE_HZ);
	size_t cells = hz ? json_object_array_length(hz) : 0, deepest = 0;

	for (int row = 0; row < CURVE_ROWS; row++) {
		printf("%-*s%3.0f dB ", MARGIN - 7, row == 0 ? "cut" : "", (row + 1) * DB_PER_ROW);
		for (int x = 0; x < width; x++) {
			double depth = cut_in_column(readings, cells, (size_t)x, (size_t)width) /
			                       DB_PER_ROW -
			               row;

			fputs(depth > 0.75 ? "█" : depth > 0.25 ? "▀" : " ", stdout);
		}
		end_row(display);
	}
	draw_scale(readings, cells, width);
	end_row(display);
	for (size_t cell = 0; cell < cells; cell++)
		deepest = cut_at(readings, cell) > cut_at(readings, deepest) ? cell : deepest;
	printf("%-*s%.1f dB", MARGIN, "deepest", cut_at(readings, deepest));
	if (cut_at(readings, deepest) > 0)
		printf(" at %.0f Hz", item(readings, CURVE_HZ, deepest));
	end_row(display);
}

static void draw_bars(struct display *display, const struct velour_meter_info *meters,
                      json_object *readings, int width)
{
	for (const struct velour_meter_info *meter = meters; meter->key; meter++) {
		if (!meter->label)
			continue;
		draw_bar(meter, number_of(readings, meter->key),
		         width - (int)strlen(" -120.0 dBFS"));
		end_row(display);
	}
}

/* Each frame is drawn over the last, so Ctrl-C leaves the terminal as it should be. */
static void draw(struct display *display, json_object *readings)
{
	int width = drawing_width();

	if (display->rows > 0 && display->is_terminal)
		printf("\033[%dF", display->rows);
	display->rows = 0;
	draw_bars(display, host_meters, readings, width);
	draw_bars(display, velour_meter_table, readings, width);
	end_row(display);
	draw_curve(display, readings, width);
}

static int on_meters(sd_bus_message *signal, void *data, UNUSED sd_bus_error *error)
{
	struct display *display = data;
	AUTO_JSON json_object *readings = json_from_message(signal);

	if (display->cli->options & OPT_JSON)
		json_print(readings);
	else
		draw(display, readings);
	return 0;
}

static int on_owner(UNUSED sd_bus_message *signal, void *display, UNUSED sd_bus_error *error)
{
	((struct display *)display)->stop = true;
	return 0;
}

int verb_meter(struct cli *cli)
{
	static char buffer[FRAME_BYTES];
	struct display display = { .cli = cli, .is_terminal = isatty(STDOUT_FILENO) };
	int code = connect_bus(cli);

	/* One write for each frame keeps it from flickering. */
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (code == EXIT_DONE)
		code = watch_owner(cli, NULL, on_owner, &display);
	if (code == EXIT_DONE)
		code = watch_signal(cli, BUS_INTERFACE, "Meters", on_meters, &display);
	if (code == EXIT_DONE)
		code = call(cli, QUERY, "WatchMeters", NULL, "b", true);
	if (code == EXIT_DONE)
		code = listen_until(cli, &display.stop);
	return display.stop ? fail(cli, EXIT_ABSENT, "Velour has stopped") : code;
}
