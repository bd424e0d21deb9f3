/* SPDX-License-Identifier: MIT */
#include "render/plot.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "dsp/equaliser.h"
#include "ir/ir.h"
#include "render/svg.h"
#include "settings/value.h"

#define HEIGHT 740
#define FILTER_HEIGHT 150
#define FILTER_RANGE_DB 30
#define LOW_HZ 30
#define HIGH_HZ 20000
#define N_POINTS 300
#define SPECTRUM_RANGE_DB 50
#define MIN_TOP_DB (-100)
#define MAX_TITLE_BYTES 70
#define MAX_SUBTITLE_BYTES 105

#define BEFORE_COLOUR "#ff9d4d"
#define AFTER_COLOUR "#56c8f0"
#define FIRST_COLOUR "#8fe0a0"
#define SECOND_COLOUR "#d6a2ff"

/* The same scale for every file, so that two pictures can be compared. */
static const struct {
	float from_db;
	const char *colour;
} shades[] = {
	{ 0.5f, "#2a1d4a" }, { 1, "#45206e" }, { 2, "#6f2480" },  { 3, "#a02f7f" },
	{ 5, "#d4446e" },    { 8, "#f5745c" }, { 12, "#feb078" }, { 20, "#fcf0b2" },
};
#define N_SHADES N_ITEMS(shades)

struct curve {
	size_t count;
	double hz[N_POINTS], db[N_POINTS];
};

static void trace(const struct panel *p, const struct curve *curve, bool backwards)
{
	for (size_t n = 0; n < curve->count; n++) {
		size_t i = backwards ? curve->count - 1 - n : n;

		fprintf(p->out, "%.1f,%.1f ", panel_x(p, curve->hz[i]), panel_y(p, curve->db[i]));
	}
}

static void draw_curve(const struct panel *p, const struct curve *curve, const char *id,
                       const char *colour)
{
	fprintf(p->out,
	        "<polyline id=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" "
	        "stroke-linejoin=\"round\" points=\"",
	        id, colour);
	trace(p, curve, false);
	fputs("\"/>\n", p->out);
}

/* Shades between two curves, or with no second one, down to the floor. */
static void shade(const struct panel *p, const struct curve *curve, const struct curve *other,
                  const char *colour, double opacity)
{
	const struct curve floor = { 2, { p->low_hz, p->high_hz }, { -INFINITY, -INFINITY } };

	fprintf(p->out, "<polygon fill=\"%s\" fill-opacity=\"%g\" points=\"", colour, opacity);
	trace(p, curve, false);
	trace(p, other ? other : &floor, true);
	fputs("\"/>\n", p->out);
}

static void mark_levels(const struct panel *p, int step_db, bool with_sign)
{
	char label[32];

	panel_mark_frequencies(p);
	for (int db = (int)floor(p->top_value / step_db) * step_db; db >= p->bottom_value;
	     db -= step_db) {
		snprintf(label, sizeof(label), "%s%d dB",
		         db < 0            ? "\u2212"
		         : with_sign && db ? "+"
		                           : "",
		         abs(db));
		panel_mark_value(p, db, label);
	}
}

static void draw_spectra(struct panel p, const struct analysis *analysis)
{
	struct curve before = { .count = N_POINTS }, after = before, lower = before;
	double peak = MIN_TOP_DB;

	for (size_t i = 0; i < N_POINTS; i++) {
		double hz = p.low_hz * pow(p.high_hz / p.low_hz, (double)i / (N_POINTS - 1));

		before.hz[i] = after.hz[i] = lower.hz[i] = hz;
		before.db[i] = spectrum_level(analysis->before, hz);
		after.db[i] = spectrum_level(analysis->after, hz);
		lower.db[i] = fmin(before.db[i], after.db[i]);
		peak = fmax(peak, fmax(before.db[i], after.db[i]));
	}
	p.top_value = 5 * ceil((peak + 1) / 5);
	p.bottom_value = p.top_value - SPECTRUM_RANGE_DB;

	panel_begin(&p, "Spectrum", "mean level in each semitone");
	panel_legend(&p, 120, BEFORE_COLOUR, "before");
	panel_legend(&p, 46, AFTER_COLOUR, "after");
	mark_levels(&p, 10, false);
	shade(&p, &after, NULL, AFTER_COLOUR, 0.1);
	shade(&p, &before, &lower, BEFORE_COLOUR, 0.45);
	draw_curve(&p, &before, "before", BEFORE_COLOUR);
	draw_curve(&p, &after, "after", AFTER_COLOUR);
}

static void draw_sensitivity(struct panel p, const float values[VELOUR_N_PARAMS])
{
	_Static_assert(VELOUR_N_CELLS <= N_POINTS, "a curve holds every cell");
	bool mid_side = values[VELOUR_SUPPRESS_STEREO] > 0;
	struct curve curves[2] = { { .count = VELOUR_N_CELLS }, { .count = VELOUR_N_CELLS } };
	float db[2][VELOUR_N_CELLS];
	bool differ = false;

	velour_sensitivity(values, db);
	for (uint32_t cell = 0; cell < VELOUR_N_CELLS; cell++) {
		curves[0].hz[cell] = curves[1].hz[cell] = velour_cell_hz(cell);
		curves[0].db[cell] = db[0][cell];
		curves[1].db[cell] = db[1][cell];
		differ |= db[0][cell] != db[1][cell];
	}
	p.top_value = 20;
	p.bottom_value = -24;

	panel_begin(&p, "Sensitivity", "the higher, the more the suppressor cuts");
	mark_levels(&p, 12, true);
	if (differ) {
		panel_legend(&p, 120, FIRST_COLOUR, mid_side ? "mid" : "left");
		panel_legend(&p, 46, SECOND_COLOUR, mid_side ? "side" : "right");
		draw_curve(&p, &curves[1], "second-sensitivity", SECOND_COLOUR);
	}
	shade(&p, &curves[0], NULL, FIRST_COLOUR, 0.1);
	draw_curve(&p, &curves[0], "sensitivity", FIRST_COLOUR);
}

/* Both equalisers and both impulse responses, on one channel. */
static struct curve filter_curve(const struct panel *p, const struct options *options,
                                 enum eq_channel channel, double rate)
{
	static const enum eq_layer layers[] = { EQ_OF_PRESET, EQ_OF_DEVICE };
	struct curve curve = { .count = N_POINTS };
	double db[N_POINTS];

	for (size_t i = 0; i < N_POINTS; i++)
		curve.hz[i] = p->low_hz * pow(p->high_hz / p->low_hz, (double)i / (N_POINTS - 1));
	for (size_t layer = 0; layer < N_ITEMS(layers); layer++) {
		struct equaliser eq;

		equaliser_read(&eq, layers[layer], options->values);
		equaliser_response(&eq, channel, rate, curve.hz, db, N_POINTS);
		for (size_t i = 0; i < N_POINTS; i++)
			curve.db[i] += db[i];
	}
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++) {
		struct fault ignored;
		struct ir ir;

		if (ir_read(&ir, options->files.path[id], &ignored) == 0 &&
		    ir_spectrum(&ir, p->low_hz, p->high_hz, db, N_POINTS) == 0)
			for (size_t i = 0; i < N_POINTS; i++)
				curve.db[i] += db[i] + options->values[velour_asset_gain(id)];
		ir_free(&ir);
	}
	return curve;
}

static bool has_filters(const struct options *options)
{
	return !equaliser_is_flat(EQ_OF_PRESET, options->values) ||
	       !equaliser_is_flat(EQ_OF_DEVICE, options->values) ||
	       options->files.path[VELOUR_ASSET_IR][0] ||
	       options->files.path[VELOUR_ASSET_CORRECTION_IR][0];
}

static void draw_filters(struct panel p, const struct options *options, double rate)
{
	struct curve left = filter_curve(&p, options, EQ_LEFT, rate),
		     right = filter_curve(&p, options, EQ_RIGHT, rate);
	double top = MIN_TOP_DB;
	bool differ = false;

	for (size_t i = 0; i < N_POINTS; i++) {
		top = fmax(top, fmax(left.db[i], right.db[i]));
		differ |= left.db[i] != right.db[i];
	}
	p.top_value = 6 * ceil((top + 1) / 6);
	p.bottom_value = p.top_value - FILTER_RANGE_DB;
	panel_begin(&p, "Equaliser", "with any correction and impulse response");
	mark_levels(&p, 6, true);
	if (differ) {
		panel_legend(&p, 120, FIRST_COLOUR, "left");
		panel_legend(&p, 46, SECOND_COLOUR, "right");
		draw_curve(&p, &right, "right-equaliser", SECOND_COLOUR);
	}
	draw_curve(&p, &left, "equaliser", FIRST_COLOUR);
}

/* The left edge of a cell, on a whole pixel so that neighbours leave no seam. */
static long cell_edge(const struct panel *p, uint32_t cell)
{
	if (cell == 0 || cell == VELOUR_N_CELLS)
		return cell == 0 ? SVG_LEFT : SVG_RIGHT;
	return lround(panel_x(p, (velour_cell_hz(cell - 1) + velour_cell_hz(cell)) / 2));
}

/* Paints every run of cells that is cut by at least this much; deeper shades go on top. */
static void draw_shade(const struct panel *p, const struct analysis *analysis, size_t level)
{
	double row_seconds = (double)analysis->row_frames / analysis->rate;

	fprintf(p->out, "<path id=\"cut-%g\" fill=\"%s\" d=\"", shades[level].from_db,
	        shades[level].colour);
	for (size_t row = 0; row < analysis_rows(analysis); row++) {
		long top = lround(panel_y(p, (double)row * row_seconds));
		long bottom = lround(panel_y(p, (double)(row + 1) * row_seconds));

		for (uint32_t first = 0, end; first < VELOUR_N_CELLS; first = end + 1) {
			end = first;
			while (end < VELOUR_N_CELLS &&
			       analysis->cut[row][end] >= shades[level].from_db)
				end++;

			long left = cell_edge(p, first), width = cell_edge(p, end) - left;

			if (width > 0 && bottom > top)
				fprintf(p->out, "M%ld %ldh%ldv%ldh-%ldz", left, top, width,
				        bottom - top, width);
		}
	}
	fputs("\"/>\n", p->out);
}

static void mark_times(const struct panel *p)
{
	static const double steps[] = { 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1,   2,   5,
		                        10,   20,   30,   60,  120, 300, 600, 1200 };
	double seconds = p->bottom_value;
	double step = 3600 * ceil(seconds / (6 * 3600));
	char label[32];

	for (size_t i = N_ITEMS(steps); i-- > 0 && seconds <= 6 * steps[i];)
		step = steps[i];

	double unit = step >= 3600 ? 3600 : step >= 60 ? 60 : 1;

	for (int i = 0; i * step <= seconds; i++) {
		snprintf(label, sizeof(label), "%g %s", i * step / unit,
		         unit == 1    ? "s"
		         : unit == 60 ? "min"
		                      : "h");
		panel_mark_value(p, i * step, label);
	}
}

static void draw_cut(struct panel p, const struct analysis *analysis)
{
	float deepest = 0;
	char text[64];

	for (size_t row = 0; row < analysis_rows(analysis); row++)
		for (size_t cell = 0; cell < VELOUR_N_CELLS; cell++)
			deepest = fmaxf(deepest, analysis->cut[row][cell]);
	p.top_value = 0;
	p.bottom_value = fmax((double)analysis->n_frames, 1) / analysis->rate;

	snprintf(text, sizeof(text), "by the suppressor, up to %.1f dB", deepest);
	panel_begin(&p, "Reduction", deepest > 0 ? text : "the suppressor cut nothing");
	fputs("<g shape-rendering=\"crispEdges\">\n", p.out);
	for (size_t level = 0; level < N_SHADES; level++)
		draw_shade(&p, analysis, level);
	fputs("</g>\n", p.out);
	for (size_t level = 0; level < N_SHADES; level++) {
		snprintf(text, sizeof(text), "%g%s", shades[level].from_db,
		         level == N_SHADES - 1 ? " dB" : "");
		panel_legend(&p, 50 + 40 * (int)(N_SHADES - 1 - level), shades[level].colour, text);
	}
	panel_mark_frequencies(&p);
	mark_times(&p);
}

/* The preset, and then every value that differs from it, as far as they fit. */
static void list_settings(FILE *out, const struct options *options)
{
	int length = 0;

	if (options->preset) {
		fputs("preset ", out);
		svg_escape(out, options->preset);
		length = (int)(strlen("preset ") + strlen(options->preset));
	}
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++) {
		if (options->values[id] == options->base[id])
			continue;
		if (length > MAX_SUBTITLE_BYTES - 20) {
			fputs(", \u2026", out);
			return;
		}
		length += fprintf(out, "%s%s %s", length ? ", " : "", velour_params[id].key,
		                  value_format_with_unit(id, options->values[id]).text);
	}
	if (length == 0)
		fputs("default settings", out);
}

static void draw_heading(FILE *out, const struct options *options)
{
	const char *name = path_name(options->input);

	fprintf(out,
	        "<text x=\"%d\" y=\"32\" font-size=\"%d\" font-weight=\"bold\" fill=\"#e8eaf2\">",
	        SVG_LEFT, strlen(name) > MAX_TITLE_BYTES ? 12 : 18);
	svg_escape(out, name);
	fprintf(out, "</text>\n<text x=\"%d\" y=\"52\">", SVG_LEFT);
	list_settings(out, options);
	fputs("</text>\n", out);
}

static struct panel panel_at(FILE *out, const struct analysis *analysis, int top, int height)
{
	return (struct panel){ .out = out,
		               .top = top,
		               .height = height,
		               .low_hz = LOW_HZ,
		               .high_hz = fmin(HIGH_HZ, analysis->rate / 2.0) };
}

int plot_write(const struct draft *draft, struct analysis *analysis, const struct options *options,
               struct fault *fault)
{
	struct text_buffer buffer;
	FILE *out = text_open(&buffer);

	if (!out)
		return fault_cannot(fault, -ENOMEM, "write", options->plot);
	spectrum_finish(analysis->before);
	spectrum_finish(analysis->after);

	svg_begin(out, HEIGHT + (has_filters(options) ? FILTER_HEIGHT + 54 : 0));
	draw_heading(out, options);
	draw_spectra(panel_at(out, analysis, 92, 220), analysis);
	draw_sensitivity(panel_at(out, analysis, 366, 88), options->values);
	draw_cut(panel_at(out, analysis, 508, 200), analysis);
	if (has_filters(options))
		draw_filters(panel_at(out, analysis, HEIGHT + 22, FILTER_HEIGHT), options,
		             analysis->rate);
	fputs("</svg>\n", out);

	char *text = text_close(&buffer);
	int res = text ? draft_write(draft, text, buffer.length, fault)
	               : fault_cannot(fault, -ENOMEM, "write", options->plot);

	free(text);
	return res;
}
