/* SPDX-License-Identifier: MIT */
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "settings/import/ee-model.h"

/* Beyond any range of theirs, and small enough to compute with. */
#define LARGEST_NUMBER 1e5

json_object *ee_part(json_object *keys, const char *key)
{
	return json_object_object_get(keys, key);
}

json_object *ee_band(json_object *keys, size_t number)
{
	char key[32];

	snprintf(key, sizeof(key), "band%zu", number);
	return ee_part(keys, key);
}

const char *ee_text(json_object *keys, const char *key, const char *usual)
{
	return ee_part(keys, key) ? json_object_get_string(ee_part(keys, key)) : usual;
}

bool ee_is(json_object *keys, const char *key, const char *text)
{
	return text_same(ee_text(keys, key, ""), text);
}

bool ee_flag(json_object *keys, const char *key, bool usual)
{
	return ee_part(keys, key) ? ee_is(keys, key, "true") : usual;
}

double ee_number(json_object *keys, const char *key, double usual)
{
	struct value_text text;
	const char *end;

	snprintf(text.text, sizeof(text.text), "%s", ee_text(keys, key, ""));
	if (strchr(text.text, ','))
		*strchr(text.text, ',') = '.';

	double number = number_parse(text.text, &end);

	return end == text.text ? usual : within(number, -LARGEST_NUMBER, LARGEST_NUMBER);
}

void ee_remark(struct plugin *plugin, enum outcome outcome, const char *format, ...)
{
	struct fault remark;
	va_list arguments;

	va_start(arguments, format);
	fault_set_list(&remark, format, arguments);
	va_end(arguments);
	if (!strstr(plugin->remarks.text, remark.text))
		fault_set(&plugin->remarks, 0, "%s%s%s", plugin->remarks.text,
		          plugin->remarks.text[0] ? "; " : "", remark.text);
	plugin->outcome = outcome > plugin->outcome ? outcome : plugin->outcome;
}
