/* SPDX-License-Identifier: MIT */
#include "settings/value.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define MOST_SLIPS 2

/* What may be typed in place of a key's own unit. */
static const struct {
	const char *unit, *typed;
	double factor;
} other_units[] = {
	{ "Hz", "kHz", 1000 }, { "Hz", "k", 1000 }, { "ms", "s", 1000 },
	{ "s", "ms", 0.001 },  { "dBTP", "dB", 1 }, { "dBTP", "dBFS", 1 },
};

/* What text copied from a web page or a word processor has in place of ASCII. */
static const struct {
	const char *fancy;
	char plain;
} lookalikes[] = {
	{ "\u2212", '-' }, { "\u2013", '-' }, { "\u00a0", ' ' }, { "\u202f", ' ' },
	{ "\u00d7", 'x' }, { "\t", ' ' },     { ",", '.' },
};

/* In pairs: off, then on. */
static const char *const toggle_names[] = { "off", "on", "false", "true", "no", "yes", NULL };

/* Words that are far from the key that they mean. */
static const struct {
	const char *word, *hint;
} other_words[] = {
	{ "volume", "the volume is the device's, and input.gain comes before the effects" },
	{ "gain", "did you mean input.gain or bass.gain?" },
	{ "reverb", "did you mean room.mix?" },
	{ "echo", "did you mean room.mix?" },
	{ "highs", "did you mean treble.gain?" },
	{ "lows", "did you mean bass.gain?" },
	{ "mids", "set a band of the equaliser: see `velourctl help eq`" },
	{ "ir", "use `velourctl ir load FILE`, or a line `ir = FILE` in a preset" },
};

/* A word that is only one part of a key counts as a slip. An effect's name means its amount. */
static unsigned key_distance(const char *typed, int id)
{
	const char *key = velour_params[id].key, *dot = strchr(key, '.');
	struct value_text effect;

	if (!dot)
		return text_distance(typed, key);
	snprintf(effect.text, sizeof(effect.text), "%.*s", (int)(dot - key), key);

	unsigned whole = text_distance(typed, key), tail = text_distance(typed, dot + 1) + 1;
	unsigned head = text_distance(typed, effect.text) +
	                (velour_params[id].flags & VELOUR_IN_STATUS ? 0 : 1);

	whole = tail < whole ? tail : whole;
	return head < whole ? head : whole;
}

int key_parse(const char *text, struct fault *fault)
{
	int exact = velour_param_find(text);

	if (exact >= 0)
		return exact;
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (text_same(text, velour_params[id].key))
			return id;
	for (size_t i = 0; i < N_ITEMS(other_words); i++)
		if (text_same(text, other_words[i].word))
			return fault_set(fault, -ENOENT, "unknown key \"%s\"; %s", text,
			                 other_words[i].hint);

	const char *nearest = NULL;
	unsigned least = UINT_MAX;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		unsigned distance = key_distance(text, id);

		if (distance < least) {
			least = distance;
			nearest = velour_params[id].key;
		}
	}
	if (least > MOST_SLIPS + strlen(text) / 4)
		return fault_set(fault, -ENOENT,
		                 "unknown key \"%.80s\"; `velourctl list` shows the keys", text);
	return fault_set(fault, -ENOENT, "unknown key \"%.80s\"; the nearest is %s", text, nearest);
}

/* A copy in plain ASCII with no spaces around it; empty if it is too long to be a value. */
static struct value_text normalise(const char *text)
{
	struct value_text out = { "" };
	size_t length = 0;

	while (*text) {
		char c = *text;
		size_t taken = 1;

		for (size_t i = 0; i < N_ITEMS(lookalikes); i++) {
			if (strncmp(text, lookalikes[i].fancy, strlen(lookalikes[i].fancy)) == 0) {
				c = lookalikes[i].plain;
				taken = strlen(lookalikes[i].fancy);
			}
		}
		if (length == sizeof(out.text) - 1)
			return (struct value_text){ "" };
		if (c != ' ' || length > 0)
			out.text[length++] = c;
		text += taken;
	}
	while (length > 0 && out.text[length - 1] == ' ')
		out.text[--length] = '\0';
	return out;
}

/* "1,500" is 1500 to some people and 1.5 to others. */
static bool is_ambiguous(const char *text)
{
	const char *first = text + strcspn(text, DIGITS ",");
	size_t whole = strspn(first, DIGITS);

	return whole >= 1 && whole <= 3 && *first != '0' && first[whole] == ',' &&
	       strspn(first + whole + 1, DIGITS) == 3;
}

static int refuse(enum velour_param id, int code, const char *text, struct fault *fault)
{
	return fault_set(fault, code, "%s takes %s, not \"%.80s\"", velour_params[id].key,
	                 range_format(id).text, text);
}

/* Reads a number and its unit from `plain`, the normalised form of `typed`. */
static int parse_quantity(enum velour_param id, const char *typed, const char *plain,
                          double *number, struct fault *fault)
{
	const struct velour_param_info *info = &velour_params[id];
	const char *unit;

	*number = number_parse(plain, &unit);
	if (is_ambiguous(typed))
		return fault_set(fault, -EINVAL,
		                 "%s: \"%.80s\" is ambiguous; write a point for decimals, and "
		                 "nothing between thousands",
		                 info->key, typed);
	if (unit == plain || !isfinite(*number))
		return refuse(id, -EINVAL, typed, fault);

	unit += strspn(unit, " ");
	if (!*unit || text_same(unit, info->unit))
		return 0;
	for (size_t i = 0; i < N_ITEMS(other_units); i++) {
		if (strcmp(other_units[i].unit, info->unit) == 0 &&
		    text_same(other_units[i].typed, unit)) {
			*number *= other_units[i].factor;
			return 0;
		}
	}
	return refuse(id, -EINVAL, typed, fault);
}

static bool is_whole(enum velour_param id)
{
	enum velour_kind kind = velour_params[id].kind;

	return kind != VELOUR_KIND_LINEAR && kind != VELOUR_KIND_LOG;
}

int value_check(enum velour_param id, double number, struct fault *fault)
{
	const struct velour_param_info *info = &velour_params[id];
	/* As floats, because the table's 0.15 is a little more than a double's. */
	float value = (float)number;

	if (value >= info->min && value <= info->max && (!is_whole(id) || value == floorf(value)))
		return 0;
	return refuse(id, -ERANGE, number_format(value).text, fault);
}

int value_parse(enum velour_param id, const char *text, float *value, struct fault *fault)
{
	bool is_toggle = velour_params[id].kind == VELOUR_KIND_TOGGLE;
	const char *const *names = is_toggle ? toggle_names : velour_params[id].choices;
	struct value_text plain = normalise(text);
	double number;
	int res;

	for (int i = 0; names && names[i]; i++) {
		if (text_same(plain.text, names[i])) {
			*value = (float)(is_toggle ? i % 2 : i);
			return 0;
		}
	}
	res = parse_quantity(id, text, plain.text, &number, fault);
	if (res < 0)
		return res;
	if (value_check(id, number, fault) < 0)
		return refuse(id, -ERANGE, text, fault);
	*value = (float)number + 0.0f; /* never -0 */
	return 0;
}

/* `plain` ends with the step's sign. */
static int parse_step(const char *typed, char *plain, struct change *change, struct fault *fault)
{
	size_t length = strlen(plain) - 1;
	bool is_down = plain[length] == '-';
	int res;

	plain[length] = '\0';
	res = parse_quantity(change->id, typed, normalise(plain).text, &change->amount, fault);
	if (res < 0)
		return res;
	if (signbit(change->amount) ||
	    (is_whole(change->id) && change->amount != floor(change->amount)))
		return refuse(change->id, -EINVAL, typed, fault);
	if (is_down)
		change->amount = -change->amount;
	return 0;
}

int change_parse(const char *key, const char *text, struct change *change, struct fault *fault)
{
	struct value_text plain = normalise(text);
	int res = key_parse(key, fault);
	float value = 0;

	if (res < 0)
		return res;
	change->id = (enum velour_param)res;
	change->is_step = text_ends_with(plain.text, "+") || text_ends_with(plain.text, "-");
	if (change->is_step)
		return parse_step(text, plain.text, change, fault);
	res = value_parse(change->id, text, &value, fault);
	change->amount = value;
	return res;
}

float change_apply(const struct change *change, float present)
{
	double from = change->is_step ? number_widen(velour_param_clamp(change->id, present)) : 0;

	return velour_param_clamp(change->id, (float)(from + change->amount));
}

struct value_text value_format(enum velour_param id, float value)
{
	const struct velour_param_info *info = &velour_params[id];
	const char *const *names = info->kind == VELOUR_KIND_TOGGLE ? toggle_names : info->choices;
	struct value_text out;

	value = velour_param_clamp(id, value);
	if (!names)
		return number_format(value);
	snprintf(out.text, sizeof(out.text), "%s", names[(int)value]);
	return out;
}

static void append(struct value_text *out, const char *gap, const char *word)
{
	size_t length = strlen(out->text);

	snprintf(out->text + length, sizeof(out->text) - length, "%.8s%.48s", gap, word);
}

struct value_text value_format_with_unit(enum velour_param id, float value)
{
	struct value_text out = value_format(id, value);

	if (*velour_params[id].unit)
		append(&out, " ", velour_params[id].unit);
	return out;
}

struct value_text range_format(enum velour_param id)
{
	const struct velour_param_info *info = &velour_params[id];
	struct value_text out = value_format(id, info->min);

	if (info->kind == VELOUR_KIND_TOGGLE)
		return (struct value_text){ "on or off" };
	if (!info->choices)
		append(&out, " to ", value_format_with_unit(id, info->max).text);
	for (int i = 1; info->choices && info->choices[i]; i++)
		append(&out, info->choices[i + 1] ? ", " : " or ", info->choices[i]);
	return out;
}

void values_clear(float values[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		values[id] = NAN;
}

void values_overlay(float values[VELOUR_N_PARAMS], const float top[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		if (!isnan(top[id]))
			values[id] = top[id];
}

bool values_difference(const float from[VELOUR_N_PARAMS], const float to[VELOUR_N_PARAMS],
                       float changes[VELOUR_N_PARAMS])
{
	bool any = false;

	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		changes[id] = to[id] == from[id] ? NAN : to[id];
		any |= !isnan(changes[id]);
	}
	return any;
}
