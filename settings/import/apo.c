/* SPDX-License-Identifier: MIT */
/* The commands of a file, line by line. */
#include "settings/import/apo.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "settings/import/apo-words.h"
#include "settings/import/fit.h"
#include "settings/value.h"

#define MAX_INCLUDES 32
#define MAX_GRAPHIC_LINES 64
#define MAX_NOTES 200
/* A graphic curve that is followed less closely than this gets a note. */
#define CLOSE_DB 0.75
#define NO_CHANNEL ((enum eq_channel)(EQ_RIGHT + 1))

struct reader {
	struct equaliser *eq;
	struct db_curve graphic[3]; /* by channel */
	bool has_graphic[3], has_preamp, has_filter, boosts, follows_includes;
	unsigned n_includes, n_graphic_lines, n_notes, if_depth, n_devices, first_device;
	enum eq_channel channel;
	const char *path;
	unsigned line;
	FILE *notes;
	struct fault *fault;
};

static int read_text(struct reader *r, const char *path, char *text, size_t length);

static int skip(struct reader *r, const char *line, const char *why)
{
	struct fault note;

	fault_set(&note, 0, "%s:%u: skipped \"%.60s\": %s", r->path, r->line, line, why);
	if (++r->n_notes <= MAX_NOTES)
		fprintf(r->notes, "%s\n", note.text);
	return 0;
}

/* Filters for several devices would all be added up. */
static int count_filter(struct reader *r)
{
	if (r->has_filter && r->first_device > 0 && r->first_device != r->n_devices)
		return fault_set(r->fault, -EBADMSG,
		                 "this is for another Device than the filters before it; keep one "
		                 "device's part of the file");
	r->first_device = r->n_devices;
	r->has_filter = true;
	return 0;
}

static int read_filter(struct reader *r, const char *line, const char *rest)
{
	struct biquad_spec spec;
	int res = filter_parse(rest, &spec, r->fault);

	if (res == FILTER_IS_UNKNOWN)
		return skip(r, line, "Velour has no such type of filter");
	if (res != 0)
		return res < 0 ? res : 0;
	if (r->eq->n_bands == EQ_BANDS)
		return fault_set(r->fault, -EBADMSG, "this is more than the limit of %d filters",
		                 EQ_BANDS);
	r->eq->band[r->eq->n_bands++] = (struct eq_band){ spec, r->channel };
	r->boosts = true;
	return count_filter(r);
}

static int read_preamp(struct reader *r, const char *rest)
{
	struct word value = word_next(&rest);
	double sum = r->eq->gain_db[r->channel] + value.number;

	if (!value.is_number)
		return fault_set(r->fault, -EBADMSG, "Preamp needs a number, not \"%s\"",
		                 value.text);
	if (value_check(VELOUR_EQ_PREAMP, sum, r->fault) < 0)
		return fault_set(r->fault, -EBADMSG, "a preamp of %g dB is outside the limit of %s",
		                 sum, range_format(VELOUR_EQ_PREAMP).text);
	r->eq->gain_db[r->channel] = (float)sum;
	r->has_preamp = true;
	return 0;
}

struct point {
	double hz, db;
};

static int by_frequency(const void *a, const void *b)
{
	double apart = ((const struct point *)a)->hz - ((const struct point *)b)->hz;

	return (apart > 0) - (apart < 0);
}

/* Straight lines over log frequency, and flat beyond the ends. */
static void add_points(struct db_curve *curve, struct point *points, size_t count)
{
	size_t next = 0;

	qsort(points, count, sizeof(*points), by_frequency);
	for (size_t i = 0; i < CURVE_POINTS; i++) {
		double hz = curve_hz(i);

		while (next < count && points[next].hz < hz)
			next++;

		struct point a = points[next > 0 ? next - 1 : 0],
			     b = points[next < count ? next : count - 1];

		curve->db[i] += a.hz == b.hz
		                        ? a.db
		                        : a.db + (b.db - a.db) * log(hz / a.hz) / log(b.hz / a.hz);
	}
}

/* Returns their number. */
static int read_points(struct reader *r, const char *rest, struct point *points)
{
	int count = 0;

	for (struct word hz; (hz = word_next(&rest)).text[0]; count++) {
		struct word db = word_next(&rest);

		if (!hz.is_number || !db.is_number || !(hz.number >= 0) || !isfinite(hz.number))
			return fault_set(r->fault, -EBADMSG,
			                 "point %d of GraphicEQ is not a frequency and a gain",
			                 count + 1);
		if (value_check(VELOUR_EQ_BAND1_GAIN, db.number, r->fault) < 0)
			return fault_set(r->fault, -EBADMSG,
			                 "the gain at %g Hz is outside the limit of %s", hz.number,
			                 range_format(VELOUR_EQ_BAND1_GAIN).text);
		points[count] = (struct point){ fmax(hz.number, 1), db.number };
		r->boosts |= db.number > 0;
	}
	return count > 0 ? count : fault_set(r->fault, -EBADMSG, "GraphicEQ has no points");
}

static int read_graphic(struct reader *r, const char *rest)
{
	if (++r->n_graphic_lines > MAX_GRAPHIC_LINES)
		return fault_set(r->fault, -EBADMSG, "this is more than the limit of %d curves",
		                 MAX_GRAPHIC_LINES);

	struct point *points = calloc(strlen(rest) / 2 + 1, sizeof(*points));

	if (!points)
		return fault_set(r->fault, -ENOMEM, "out of memory");

	int count = read_points(r, rest, points);

	if (count > 0)
		add_points(&r->graphic[r->channel], points, (size_t)count);
	free(points);
	r->has_graphic[r->channel] = true;
	return count < 0 ? count : count_filter(r);
}

static int read_channels(struct reader *r, const char *line, char *rest)
{
	bool left = false, right = false, other = false;

	for (char *name; (name = strsep(&rest, " \t,;"));) {
		bool all = strcasecmp(name, "all") == 0;
		bool is_left = all || strcasecmp(name, "l") == 0 || strcmp(name, "1") == 0;
		bool is_right = all || strcasecmp(name, "r") == 0 || strcmp(name, "2") == 0;

		left |= is_left;
		right |= is_right;
		other |= *name && !is_left && !is_right;
		if (rest)
			rest[-1] = ' ';
	}
	r->channel = left && right ? EQ_BOTH : left ? EQ_LEFT : right ? EQ_RIGHT : NO_CHANNEL;
	return other && r->channel != EQ_BOTH
	               ? skip(r, line, "of these, only L and R can have filters of their own")
	               : 0;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_INCLUDES bounds it */
static int read_include(struct reader *r, const char *line, char *name)
{
	const char *slash = strrchr(r->path, '/');
	struct fault cause = { "it is not followed here" };
	char *text = NULL;

	if (++r->n_includes > MAX_INCLUDES)
		return fault_set(
			r->fault, -EBADMSG,
			"this is more than the limit of %d includes; does a file include itself?",
			MAX_INCLUDES);
	name += strspn(name, " \t\"");
	name[strcspn(name, "\"")] = '\0';
	for (char *backslash; (backslash = strchr(name, '\\'));)
		*backslash = '/';

	char *path = path_format("%.*s%s", slash && *name != '/' ? (int)(slash - r->path) + 1 : 0,
	                         r->path, name);
	int res = path && r->follows_includes ? file_read(path, &text, &cause) : -ENOENT;

	res = res < 0 ? skip(r, line, cause.text) : read_text(r, path, text, (size_t)res);
	free(text);
	free(path);
	return res < 0 ? -ECANCELED : 0;
}

static bool is_command(struct word word, const char *name)
{
	return strcmp(word.text, name) == 0;
}

/* -ECANCELED is an error that has its place already. */
static int read_line(struct reader *r, char *line)
{
	const char *after = line;
	struct word command = word_next(&after);
	char *colon = strchr(line, ':');

	if (colon && is_command(command, "if"))
		r->if_depth++;
	if (r->if_depth > 0) {
		r->if_depth -= is_command(command, "endif");
		return skip(r, line, "Velour does not work out conditions");
	}
	if (!colon || strspn(after, " \t\u00a0"
	                            "0123456789#") != (size_t)(colon - after))
		return skip(r, line, "it is no command");
	if (strchr(line, '`'))
		return skip(r, line, "Velour does not work out expressions");
	if (is_command(command, "channel"))
		return read_channels(r, line, colon + 1);
	if (is_command(command, "include"))
		return read_include(r, line, colon + 1);
	r->n_devices += is_command(command, "device");
	if (!is_command(command, "filter") && !is_command(command, "preamp") &&
	    !is_command(command, "graphiceq"))
		return skip(r, line,
		            is_command(command, "convolution")
		                    ? "use `velourctl ir load` for that file"
		                    : "it is no filter");
	if (r->channel == NO_CHANNEL)
		return skip(r, line, "it is for other channels than L and R");
	if (is_command(command, "filter"))
		return read_filter(r, line, colon + 1);
	return is_command(command, "preamp") ? read_preamp(r, colon + 1)
	                                     : read_graphic(r, colon + 1);
}

/* Cuts the next line off, without its comment and the spaces around it. */
static char *take_line(char **text)
{
	char *line = *text + strspn(*text, " \t"), *end = line + strcspn(line, "\r\n");

	*text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
	*end = '\0';
	for (end = line; *end && (*end != '#' || (end > line && !strchr(" \t", end[-1])) ||
	                          (end > line && !memchr(line, ':', (size_t)(end - line))));)
		end++;
	while (end > line && strchr(" \t", end[-1]))
		end--;
	*end = '\0';
	return line;
}

static int read_text(struct reader *r, const char *path, char *text, size_t length)
{
	struct reader outer = *r;
	int res = 0;

	if (strlen(text) != length)
		return fault_set(r->fault, -EBADMSG,
		                 "%s:1: this is not plain text; save it as UTF-8", path);
	text += strncmp(text, "\ufeff", strlen("\ufeff")) == 0 ? strlen("\ufeff") : 0;
	r->path = path;
	for (r->line = 1; *text && res == 0; r->line++) {
		char *line = take_line(&text);

		res = *line ? read_line(r, line) : 0;
		if (res < 0 && res != -ECANCELED)
			fault_set(r->fault, res, "%s:%u: %s", path, r->line, r->fault->text);
	}
	r->path = outer.path;
	r->line = outer.line;
	r->channel = outer.channel;
	return res < 0 ? -EBADMSG : 0;
}
/* NOLINTEND(misc-no-recursion) */

static int fit_graphics(struct reader *r, const char *path)
{
	size_t n_curves = (size_t)r->has_graphic[EQ_BOTH] + r->has_graphic[EQ_LEFT] +
	                  r->has_graphic[EQ_RIGHT];

	for (enum eq_channel channel = EQ_BOTH; channel <= EQ_RIGHT; channel++) {
		if (!r->has_graphic[channel])
			continue;

		double error = curve_fit(&r->graphic[channel],
		                         (EQ_BANDS - r->eq->n_bands) / n_curves--, channel, r->eq);

		if (isnan(error))
			return fault_cannot(r->fault, -ENOMEM, "read", path);
		if (error > CLOSE_DB)
			fprintf(r->notes,
			        "%s: the curve has more detail than the filters can follow, and is "
			        "off by up to %.1f dB\n",
			        path, error);
	}
	return 0;
}

/* A narrow bell's peak may lie between the points of a curve. */
static double largest_boost(const struct equaliser *eq)
{
	enum {
		STEPS = 4000
	};
	double hz[STEPS + EQ_BANDS], db[STEPS + EQ_BANDS], most = 0;
	size_t count = 0;

	for (; count < STEPS; count++)
		hz[count] = CURVE_LOW_HZ *
		            pow(CURVE_HIGH_HZ / CURVE_LOW_HZ, (double)count / (STEPS - 1));
	for (size_t band = 0; band < eq->n_bands; band++)
		hz[count++] = fmin(fmax(eq->band[band].spec.hz, CURVE_LOW_HZ), CURVE_HIGH_HZ);
	for (enum eq_channel channel = EQ_LEFT; channel <= EQ_RIGHT; channel++) {
		equaliser_response(eq, channel, USUAL_RATE, hz, db, count);
		for (size_t i = 0; i < count; i++)
			most = fmax(most, db[i]);
	}
	return round(100 * most) / 100;
}

static int finish(struct reader *r, const char *path)
{
	if (r->n_notes > MAX_NOTES)
		fprintf(r->notes, "%s: %u more lines were skipped\n", path, r->n_notes - MAX_NOTES);
	if (!r->has_filter)
		return fault_set(r->fault, -EBADMSG,
		                 "%s:1: there is no filter in this file; it needs lines such as "
		                 "\"Filter 1: ON PK Fc 100 Hz Gain -3 dB Q 1\"",
		                 path);

	int res = fit_graphics(r, path);
	double boost = r->has_preamp || !r->boosts ? 0 : largest_boost(r->eq);

	if (boost > 0)
		fprintf(r->notes,
		        "%s has no Preamp, so it is lowered by its largest boost, %.1f dB\n", path,
		        boost);
	r->eq->gain_db[EQ_BOTH] -= (float)boost;
	for (size_t i = 0; res == 0 && i <= EQ_RIGHT; i++)
		if (value_check(VELOUR_EQ_PREAMP, r->eq->gain_db[i], r->fault) < 0)
			res = fault_set(r->fault, -EBADMSG,
			                "%s:1: it needs a preamp of %.0f dB, and the limit is %s",
			                path, r->eq->gain_db[i],
			                range_format(VELOUR_EQ_PREAMP).text);
	return res;
}

static int read_all(struct reader *r, const char *path, char *text, size_t length)
{
	*r->eq = (struct equaliser){ 0 };

	int res = read_text(r, path, text, length);

	free(text);
	if (res < 0)
		return res;
	return finish(r, path);
}

int apo_load(const char *path, struct equaliser *eq, FILE *notes, struct fault *fault)
{
	struct reader r = { .eq = eq, .notes = notes, .fault = fault, .follows_includes = true };
	char *text;
	int length = file_read(path, &text, fault);

	return length < 0 ? length : read_all(&r, path, text, (size_t)length);
}

int apo_parse(const char *text, size_t length, struct equaliser *eq, FILE *notes,
              struct fault *fault)
{
	struct reader r = { .eq = eq, .notes = notes, .fault = fault };
	char *copy = malloc(length + 1);

	return copy ? read_all(&r, "text", memcpy(copy, text, length + 1), length) : -ENOMEM;
}
