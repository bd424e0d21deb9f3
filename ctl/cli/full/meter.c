/* SPDX-License-Identifier: MIT */
/* meter and tune: the meters on a screen, for tune with the main keys beside them. */
#include <curses.h>
#include <locale.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/cli/cli.h"
#include "ctl/cli/full/meter-draw.h"
#include "ctl/cli/full/panel.h"

#define PLAIN_COLUMNS 80
#define PLAIN_ROWS 30

struct display {
	struct cli *cli;
	struct panel *panel;   /* NULL for the meters alone */
	json_object *readings; /* NULL until there are some */
	float values[VELOUR_N_PARAMS];
	struct fault no_meters;
	bool on_screen, stale, stopped;
};

static void draw(const struct display *display)
{
	int left = display->panel ? PANEL_COLUMNS : 0, row = 0;
	AUTO_FREE char *text =
		display->no_meters.text[0]
			? path_format("Only the native engine has meters.")
			: meter_draw(display->readings, display->values, COLS - left, LINES - 2);
	char *rest = text;

	erase();
	for (const char *line; (line = strsep(&rest, "\n")) && row < LINES - 1; row++)
		mvaddstr(row, left, line);
	if (display->panel)
		panel_draw(display->panel, display->values);
	else
		mvaddstr(LINES - 1, 0, "q: leave");
	refresh();
}

static int on_meters(sd_bus_message *signal, void *data, UNUSED sd_bus_error *error)
{
	struct display *display = data;

	json_object_put(display->readings);
	display->readings = json_from_message(signal);
	if (display->cli->options & OPT_JSON) {
		json_print(display->readings);
	} else if (!display->on_screen) {
		AUTO_FREE char *text =
			meter_draw(display->readings, display->values, PLAIN_COLUMNS, PLAIN_ROWS);

		fputs(text, stdout);
	}
	return 0;
}

static int watch(struct display *display)
{
	struct cli *cli = display->cli;
	int code = get_values(cli, display->values);

	if (code != EXIT_DONE ||
	    (code = watch_owner(cli, NULL, set_flag, &display->stopped)) != EXIT_DONE ||
	    (code = watch_signal(cli, BUS_INTERFACE, "Meters", on_meters, display)) != EXIT_DONE ||
	    (code = watch_signal(cli, "org.freedesktop.DBus.Properties", "PropertiesChanged",
	                         set_flag, &display->stale)) != EXIT_DONE)
		return code;
	code = call(cli, QUERY, "WatchMeters", NULL, "b", true);
	if (code == EXIT_DONE || !display->panel)
		return code;
	display->no_meters = cli->fault;
	return EXIT_DONE;
}

static int run_on_screen(struct display *display)
{
	int code = EXIT_DONE, key = ERR;

	setlocale(LC_CTYPE, "C.UTF-8");

	SCREEN *screen = newterm(NULL, stdout, stdin);

	if (!screen)
		return fail(display->cli, EXIT_FAILED, "this terminal is not known; check $TERM");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	while (code == EXIT_DONE && key != 'q' && !display->stopped) {
		if (key != ERR && display->panel)
			panel_press(display->panel, display->cli, key);
		if (display->stale)
			get_values(display->cli, display->values);
		display->stale = false;
		draw(display);
		if ((key = getch()) == ERR)
			code = await_input(display->cli, STDIN_FILENO);
	}
	endwin();
	delscreen(screen);
	return code;
}

static int run(struct cli *cli, struct panel *panel)
{
	struct display display = { .cli = cli,
		                   .panel = panel,
		                   .on_screen = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
		                                !(cli->options & OPT_JSON) };

	if (panel && !display.on_screen)
		return fail(cli, EXIT_USAGE,
		            "tune needs a terminal; a script can use `velourctl set`");

	int code = watch(&display);

	if (code == EXIT_DONE)
		code = display.on_screen ? run_on_screen(&display)
		                         : listen_until(cli, &display.stopped);
	json_object_put(display.readings);
	return display.stopped ? fail(cli, EXIT_ABSENT, "Velour has stopped") : code;
}

int verb_meter(struct cli *cli)
{
	return run(cli, NULL);
}

int verb_tune(struct cli *cli)
{
	return run(cli, &(struct panel){ 0 });
}
