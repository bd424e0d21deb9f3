/* SPDX-License-Identifier: MIT */
#include "base/number.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With fewer digits than this, "%g" would write the table's largest values with an exponent. */
#define MIN_DIGITS 5

/* The C library has this locale built in, so asking for it neither allocates nor fails. */
static locale_t c_locale(void)
{
	static locale_t locale;

	if (!locale)
		locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	return locale;
}

double number_parse(const char *text, const char **end)
{
	char *stop;
	double number = strtod_l(text, &stop, c_locale());

	*end = stop <= text + strspn(text, "+-0123456789.Ee") ? stop : text;
	return *end == text ? 0 : number;
}

struct value_text number_format(float number)
{
	locale_t previous = uselocale(c_locale());
	struct value_text out;

	for (int digits = MIN_DIGITS; digits <= FLT_DECIMAL_DIG; digits++) {
		/* Adding zero turns -0 into 0. */
		snprintf(out.text, sizeof(out.text), "%.*g", digits, (double)number + 0.0);
		if ((float)strtod(out.text, NULL) == number)
			break;
	}
	uselocale(previous);
	return out;
}

double number_widen(float number)
{
	return strtod_l(number_format(number).text, NULL, c_locale());
}
