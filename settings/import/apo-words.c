/* SPDX-License-Identifier: MIT */
#include "settings/import/apo-words.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "settings/import/fit.h"
#include "settings/value.h"

#define DIGITS "0123456789"
#define HIGHEST_AUDIBLE_HZ 24000
#define USUAL_SLOPE 0.9
#define NOTCH_Q 30

static size_t length_among(const char *text, const char *const *choices)
{
	for (; *choices; choices++)
		if (strncmp(text, *choices, strlen(*choices)) == 0)
			return strlen(*choices);
	return 0;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
	return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static size_t minus_length(const char *text)
{
	return length_among(text, (const char *const[]){ "-", "\u2212", "\u2013", NULL });
}

static bool starts_number(const char *text)
{
	text += *text == '+' ? 1 : minus_length(text);
	return is_digit(*text) || (*text == '.' && is_digit(text[1]));
}

/* Between thousands: a no-break space in UTF-8 or Latin-1, or a mark with another after it. */
static size_t separator_length(const char *text)
{
	size_t length = length_among(
		text, (const char *const[]){ "\u00a0", "\u202f", "\xa0", "'", ",", ".", NULL });

	if (length == 0 || strspn(text + length, DIGITS) != 3)
		return 0;
	if (*text != ',' && *text != '.')
		return length;
	return (text[4] == ',' || text[4] == '.') && is_digit(text[5]) ? 1 : 0;
}

static struct word read_number(const char **line)
{
	const char *at = *line, *end;
	char plain[64] = { minus_length(at) ? '-' : '+' };
	struct word word = { .text = "0", .is_number = true };
	size_t length = 1;
	bool has_mark = false;

	for (at += *at == '+' ? 1 : minus_length(at);; at++) {
		at += has_mark || length == 1 ? 0 : separator_length(at);

		bool is_mark = !has_mark && (*at == '.' || *at == ',') && is_digit(at[1]);

		if (!is_mark && !is_digit(*at))
			break;
		word.decimals += has_mark;
		has_mark |= is_mark;
		if (length + 1 < sizeof(plain))
			plain[length++] = (char)(is_mark ? '.' : *at);
	}
	word.number = number_parse(plain, &end);
	if ((*at == 'e' || *at == 'E') && starts_number(at + 1)) {
		word.number *= pow(10, number_parse(at + 1, &end));
		word.decimals = 0;
		at = end > at + 1 ? end : at + 1;
	}
	*line = at;
	return word;
}

struct word word_next(const char **line)
{
	struct word word = { .number = NAN };
	size_t length = 0;

	while (**line && !is_letter(**line) && !starts_number(*line))
		++*line;
	if (starts_number(*line))
		return read_number(line);
	for (; is_letter(**line); ++*line)
		if (length + 1 < sizeof(word.text))
			word.text[length++] = (char)(**line | ' ');
	return word;
}

/* What a line says. NAN is what it doesn't. */
struct fields {
	char type[32]; /* the words before "Fc", joined */
	double order;  /* a number among them: a shelf's slope, or the 1 of "LP1" */
	double hz, db, q, octaves;
};

static bool is(struct word word, const char *text)
{
	return strcmp(word.text, text) == 0;
}

/* REW writes 8000 as 8.000 or 8,000. */
static double frequency_of(struct word number, const char *rest)
{
	bool in_thousands = number.decimals == 3 && 1000 * number.number <= HIGHEST_AUDIBLE_HZ;

	return number.number * (in_thousands || word_next(&rest).text[0] == 'k' ? 1000 : 1);
}

static int read_field(struct word name, const char **line, struct fields *fields,
                      struct fault *fault)
{
	if (!is(name, "fc") && !is(name, "gain") && !is(name, "q") && !is(name, "bw"))
		return 0;

	bool in_sixtieths = is(name, "bw") && strncmp(*line, "/60", 3) == 0;
	struct word value = word_next(line);

	if (is(name, "bw") && (in_sixtieths || is(value, "oct")))
		value = word_next(line);
	if (!value.is_number || !isfinite(value.number))
		return fault_set(fault, -EBADMSG, "%s needs a number, not \"%s\"",
		                 is(name, "fc")     ? "Fc"
		                 : is(name, "gain") ? "Gain"
		                                    : "the width",
		                 value.text);
	if (is(name, "fc"))
		fields->hz = frequency_of(value, *line);
	else if (is(name, "gain"))
		fields->db = value.number;
	else if (is(name, "q"))
		fields->q = value.number;
	else
		fields->octaves = value.number / (in_sixtieths ? 60 : 1);
	return 0;
}

static const struct kind {
	const char *name;
	enum biquad_type type;
	bool has_corner; /* Fc is a shelf's corner, and not its middle */
	double usual_q;  /* 0 if the line has to give one */
} kinds[] = {
	{ "pk", BIQUAD_BELL, false, 0 },
	{ "peq", BIQUAD_BELL, false, 0 },
	{ "modal", BIQUAD_BELL, false, 0 },
	{ "ls", BIQUAD_LOW_SHELF, true, 0 },
	{ "lsc", BIQUAD_LOW_SHELF, false, 0 },
	{ "lsq", BIQUAD_LOW_SHELF, false, 0 },
	{ "hs", BIQUAD_HIGH_SHELF, true, 0 },
	{ "hsc", BIQUAD_HIGH_SHELF, false, 0 },
	{ "hsq", BIQUAD_HIGH_SHELF, false, 0 },
	{ "lp", BIQUAD_LOW_PASS, false, M_SQRT1_2 },
	{ "lpq", BIQUAD_LOW_PASS, false, M_SQRT1_2 },
	{ "hp", BIQUAD_HIGH_PASS, false, M_SQRT1_2 },
	{ "hpq", BIQUAD_HIGH_PASS, false, M_SQRT1_2 },
	{ "bp", BIQUAD_BAND_PASS, false, M_SQRT1_2 },
	{ "no", BIQUAD_NOTCH, false, NOTCH_Q },
	{ "notch", BIQUAD_NOTCH, false, NOTCH_Q },
	{ "notchq", BIQUAD_NOTCH, false, NOTCH_Q },
	{ "ap", BIQUAD_ALL_PASS, false, 0 },
	{ "allpass", BIQUAD_ALL_PASS, false, 0 },
};

static const struct kind *read_kind(const char **line, struct fields *fields)
{
	for (const char *next = *line;; *line = next) {
		struct word word = word_next(&next);

		if (!word.text[0] || is(word, "fc") || is(word, "gain"))
			break;
		if (word.is_number)
			fields->order = word.number;
		else if (!is(word, "db") && !is(word, "on"))
			strncat(fields->type, word.text,
			        sizeof(fields->type) - 1 - strlen(fields->type));
	}
	for (size_t i = 0; i < N_ITEMS(kinds); i++)
		if (strcmp(kinds[i].name, fields->type) == 0)
			return &kinds[i];
	return NULL;
}

static void shape_shelf(const struct kind *kind, struct fields *f)
{
	double a = pow(10, f->db / 40), spread = a + 1 / a;
	bool is_given = !isnan(f->q) || !isnan(f->order);
	double slope = !isnan(f->q) ? 1 / (1 + (1 / (f->q * f->q) - 2) / spread)
	               : is_given   ? f->order / 12
	                            : USUAL_SLOPE;

	if (isnan(f->q))
		f->q = 1 / sqrt(spread * (1 / slope - 1) + 2);
	if (kind->has_corner && is_given)
		f->hz *= pow(10, (kind->type == BIQUAD_LOW_SHELF ? 1 : -1) * fabs(f->db) /
		                         (80 * slope));
}

/* Returns the type, which may be a variant of the kind's. */
static enum biquad_type shape(const struct kind *kind, struct fields *f)
{
	double w = 2 * M_PI * fmin(f->hz, CURVE_HIGH_HZ) / USUAL_RATE;

	if (kind->type == BIQUAD_LOW_SHELF || kind->type == BIQUAD_HIGH_SHELF) {
		shape_shelf(kind, f);
		return kind->type;
	}
	if (isnan(f->q) && !isnan(f->octaves)) {
		f->q = kind->type == BIQUAD_BELL
		               ? f->octaves
		               : 1 / (2 * sinh(M_LN2 / 2 * f->octaves * w / sin(w)));
		return kind->type == BIQUAD_BELL ? BIQUAD_OCTAVE_BELL : kind->type;
	}
	if (isnan(f->q) && kind->usual_q > 0)
		f->q = kind->usual_q;
	if (isnan(f->order))
		return kind->type;
	if (f->order == 1 && (kind->type == BIQUAD_LOW_PASS || kind->type == BIQUAD_HIGH_PASS))
		return kind->type == BIQUAD_LOW_PASS ? BIQUAD_LOW_PASS_6DB : BIQUAD_HIGH_PASS_6DB;
	return BIQUAD_OFF;
}

static int check(const char *name, enum velour_param row, double number, struct fault *fault)
{
	if (isnan(number))
		return fault_set(fault, -EBADMSG, "the filter has no usable %s", name);
	if (value_check(row, number, fault) == 0)
		return 0;
	return fault_set(fault, -EBADMSG, "%s %g is outside the limit of %s", name, number,
	                 range_format(row).text);
}

int filter_parse(const char *line, struct biquad_spec *spec, struct fault *fault)
{
	struct fields f = { "", NAN, NAN, NAN, NAN, NAN };
	const struct kind *kind = read_kind(&line, &f);
	int res = 0;

	if (strncmp(f.type, "off", strlen("off")) == 0 || strcmp(f.type, "none") == 0)
		return FILTER_IS_OFF;
	if (!kind)
		return FILTER_IS_UNKNOWN;
	for (struct word word; res == 0 && (word = word_next(&line)).text[0];)
		res = read_field(word, &line, &f, fault);
	if (res < 0)
		return res;
	if (!biquad_has_gain(kind->type))
		f.db = 0;
	else if (f.db == 0)
		return FILTER_IS_OFF;
	if ((res = check("Gain", VELOUR_EQ_BAND1_GAIN, f.db, fault)) < 0)
		return res;

	enum biquad_type type = shape(kind, &f);

	if ((res = check("Fc", VELOUR_EQ_BAND1_FREQUENCY, f.hz, fault)) < 0 ||
	    (res = check("Q", VELOUR_EQ_BAND1_Q, f.q, fault)) < 0)
		return res;
	*spec = (struct biquad_spec){ type, (float)f.hz, (float)f.db, (float)f.q };
	return type == BIQUAD_OFF ? FILTER_IS_UNKNOWN : 0;
}
