/* SPDX-License-Identifier: MIT */
#include "ctl/cli/full/panel.h"

#include <curses.h>

#include "settings/value.h"

static bool is_shown(enum velour_param id)
{
	return id == VELOUR_ENABLED || velour_params[id].flags & VELOUR_IN_STATUS;
}

static int switch_of(enum velour_param id)
{
	return id == VELOUR_ENABLED ? VELOUR_ENABLED : velour_param_switch(id);
}

void panel_draw(const struct panel *panel, const float values[VELOUR_N_PARAMS])
{
	int row = 0;

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		if (!is_shown(id))
			continue;

		int toggle = switch_of(id);

		attrset(id == panel->selected ? A_REVERSE : A_NORMAL);
		mvprintw(row++, 0, "%c%s %-19s %9s", id == panel->selected ? '>' : ' ',
		         toggle < 0            ? "   "
		         : values[toggle] != 0 ? "[x]"
		                               : "[ ]",
		         velour_params[id].key, value_format_with_unit(id, values[id]).text);
	}
	attrset(A_NORMAL);
	mvaddnstr(LINES - 2, 0,
	          panel->message.text[0] ? panel->message.text
	                                 : velour_params[panel->selected].help,
	          COLS);
	clrtoeol();
	mvaddnstr(LINES - 1, 0,
	          "up, down: pick   left, right: change   space: switch   u: undo   q: leave",
	          COLS - 1);
}

static void pick(struct panel *panel, unsigned step)
{
	do
		panel->selected = (panel->selected + step) % VELOUR_N_PARAMS;
	while (!is_shown(panel->selected));
}

static int change(struct cli *cli, enum velour_param id, bool up)
{
	const char *step =
		same(velour_params[id].unit, "%") ? (up ? "5+" : "5-") : (up ? "0.5+" : "0.5-");

	return call(cli, QUERY, "Set", NULL, "a{ss}", 1, velour_params[id].key,
	            id == VELOUR_ENABLED ? (up ? "on" : "off") : step);
}

void panel_press(struct panel *panel, struct cli *cli, int key)
{
	int code = EXIT_DONE, toggle = switch_of(panel->selected);

	if (key == KEY_UP || key == KEY_DOWN)
		pick(panel, key == KEY_DOWN ? 1 : VELOUR_N_PARAMS - 1);
	else if (key == KEY_LEFT || key == KEY_RIGHT)
		code = change(cli, panel->selected, key == KEY_RIGHT);
	else if (key == ' ' && toggle >= 0)
		code = call(cli, QUERY, "Toggle", NULL, "s", velour_params[toggle].key);
	else if (key == 'u')
		code = call(cli, QUERY, "Undo", NULL, "");
	panel->message = code == EXIT_DONE ? (struct fault){ 0 } : cli->fault;
}
