/* SPDX-License-Identifier: MIT */
/* The program never sets a locale, so printf() writes decimal points. */
#include "render/svg.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define HEADING_RISE 10

void svg_begin(FILE *out, int height)
{
	fprintf(out,
	        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
	        "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" "
	        "fill=\"#9aa3b8\">\n"
	        "<rect width=\"%d\" height=\"%d\" rx=\"8\" fill=\"#1b1d29\"/>\n",
	        SVG_WIDTH, height, SVG_WIDTH, height, SVG_WIDTH, height);
}

void svg_escape(FILE *out, const char *text)
{
	while (*text) {
		size_t length = text_printable_length(text);

		if (length == 0)
			fputc('?', out);
		else if (strchr("<>&\"", *text))
			fprintf(out, "&#%d;", *text);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
}

static double within(double along)
{
	return fmin(fmax(along, 0), 1);
}

double panel_x(const struct panel *p, double hz)
{
	return SVG_LEFT +
	       (SVG_RIGHT - SVG_LEFT) * within(log(hz / p->low_hz) / log(p->high_hz / p->low_hz));
}

double panel_y(const struct panel *p, double value)
{
	return p->top +
	       p->height * within((value - p->top_value) / (p->bottom_value - p->top_value));
}

void panel_begin(const struct panel *p, const char *title, const char *note)
{
	fprintf(p->out, "<rect x=\"%d\" y=\"%g\" width=\"%d\" height=\"%g\" fill=\"#11121b\"/>\n",
	        SVG_LEFT, p->top, SVG_RIGHT - SVG_LEFT, p->height);
	fprintf(p->out,
	        "<text x=\"%d\" y=\"%g\"><tspan fill=\"#e8eaf2\" font-size=\"14\" "
	        "font-weight=\"bold\">%s</tspan><tspan dx=\"10\">%s</tspan></text>\n",
	        SVG_LEFT, p->top - HEADING_RISE, title, note);
}

static void grid_line(FILE *out, double x, double y, char direction, double length)
{
	fprintf(out, "<path d=\"M%.1f %.1f%c%g\" stroke=\"#fff\" stroke-opacity=\".09\"/>", x, y,
	        direction, length);
}

void panel_mark_frequencies(const struct panel *p)
{
	static const int marks[] = { 50, 100, 200, 500, 1000, 2000, 5000, 10000, 20000 };

	for (size_t i = 0; i < N_ITEMS(marks) && marks[i] <= p->high_hz; i++) {
		double x = panel_x(p, marks[i]);

		grid_line(p->out, x, p->top, 'v', p->height);
		fprintf(p->out, "<text x=\"%.1f\" y=\"%g\" text-anchor=\"middle\">%d%s</text>\n", x,
		        p->top + p->height + 16, marks[i] < 1000 ? marks[i] : marks[i] / 1000,
		        marks[i] >= 1000 ? "k"
		        : i == 0         ? " Hz"
		                         : "");
	}
}

void panel_mark_value(const struct panel *p, double value, const char *label)
{
	double y = panel_y(p, value);

	grid_line(p->out, SVG_LEFT, y, 'h', SVG_RIGHT - SVG_LEFT);
	fprintf(p->out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", SVG_LEFT - 8,
	        y + 4, label);
}

void panel_legend(const struct panel *p, int from_right, const char *colour, const char *label)
{
	fprintf(p->out,
	        "<rect x=\"%d\" y=\"%g\" width=\"10\" height=\"10\" rx=\"2\" fill=\"%s\"/>"
	        "<text x=\"%d\" y=\"%g\">%s</text>\n",
	        SVG_RIGHT - from_right, p->top - HEADING_RISE - 9, colour,
	        SVG_RIGHT - from_right + 14, p->top - HEADING_RISE, label);
}
