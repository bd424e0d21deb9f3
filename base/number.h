/* SPDX-License-Identifier: MIT */
/* Decimal numbers with a point, whatever the locale. */
#pragma once

/* Returned by value, so that it can be used in place: puts(number_format(x).text). */
struct value_text {
	char text[160];
};

/* As strtod(), but with no hexadecimal, "inf", "nan" or leading space. */
double number_parse(const char *text, const char **end);

/* The shortest decimal that reads back as the same float: "0.1", "20000". Valid in JSON. */
struct value_text number_format(float number);

/* The double nearest to that decimal, for D-Bus and JSON: 0.1 rather than 0.100000001. */
double number_widen(float number);
