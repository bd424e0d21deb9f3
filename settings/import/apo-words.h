/* SPDX-License-Identifier: MIT */
/* One line of Equalizer APO's text, as words and numbers. */
#pragma once

#include <stdbool.h>

#include "base/fault.h"
#include "dsp/biquad.h"

struct word {
	char text[16]; /* in lower case, and cut if longer; "" at the end */
	bool is_number;
	double number;
	int decimals;
};

/* Takes the next run of letters, or number, from `*line`. */
struct word word_next(const char **line);

#define FILTER_IS_OFF 1
#define FILTER_IS_UNKNOWN 2

/* Reads what follows "Filter:". Returns 0, one of the two above, or -EBADMSG. */
int filter_parse(const char *line, struct biquad_spec *spec, struct fault *fault);
