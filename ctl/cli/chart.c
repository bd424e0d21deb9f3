/* SPDX-License-Identifier: MIT */
#include "ctl/cli/chart.h"

#include <math.h>

#include "ctl/cli/cli.h"

#define MAX_ROWS 12
#define MAX_SPAN_DB 48
#define FLOOR_DB (-200)

struct chart chart_new(void)
{
	struct chart chart = { 0 };

	for (int i = 0; i < CHART_POINTS; i++)
		chart.hz[i] = CHART_LOW_HZ * pow((double)CHART_HIGH_HZ / CHART_LOW_HZ,
		                                 (double)i / (CHART_POINTS - 1));
	return chart;
}

static void draw_scale(const struct chart *chart)
{
	static const int marks_hz[] = { 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000 };
	int x = 0, at = 0;

	printf("     Hz ");
	for (size_t i = 0; i < N_ITEMS(marks_hz); i++) {
		while (chart->hz[at + 1] + chart->hz[at] < 2 * marks_hz[i])
			at++;
		x += printf("%*s|%d%s", at - x, "",
		            marks_hz[i] < 1000 ? marks_hz[i] : marks_hz[i] / 1000,
		            marks_hz[i] < 1000 ? "" : "k");
	}
	putchar('\n');
}

void chart_draw(const struct chart *left, const struct chart *right)
{
	double top = -INFINITY, bottom = INFINITY;

	for (int i = 0; i < CHART_POINTS; i++) {
		top = fmax(top, fmax(left->db[i], right->db[i]));
		bottom = fmin(bottom, fmin(left->db[i], right->db[i]));
	}
	top = fmax(top, FLOOR_DB);
	bottom = fmax(bottom, top - MAX_SPAN_DB);

	double step = fmax(1, ceil((top - bottom) / MAX_ROWS));

	for (long row = lround(top / step); row >= lround(bottom / step); row--) {
		printf("%+4.0f dB ", (double)row * step);
		for (int i = 0; i < CHART_POINTS; i++) {
			bool l = lround(fmax(left->db[i], bottom) / step) == row,
			     r = lround(fmax(right->db[i], bottom) / step) == row;

			fputs(l && r ? "•" : l ? "L" : r ? "R" : row == 0 ? "·" : " ", stdout);
		}
		putchar('\n');
	}
	draw_scale(left);
}

json_object *chart_json(const double numbers[CHART_POINTS])
{
	json_object *array = json_object_new_array();

	for (int i = 0; i < CHART_POINTS; i++)
		json_object_array_add(
			array, json_number((float)(round(100 * fmax(numbers[i], FLOOR_DB)) / 100)));
	return array;
}
