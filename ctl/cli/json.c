/* SPDX-License-Identifier: MIT */
/* Replies become JSON at once: --json prints that, and the text for people is made from it. */
#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "ctl/cli/cli.h"
#include "settings/value.h"

#define KEY_BYTES 64

void json_release(json_object **object)
{
	json_object_put(*object);
}

json_object *json_number(float number)
{
	return json_object_new_double_s(number_widen(number), number_format(number).text);
}

json_object *json_text(const char *text)
{
	AUTO_FREE char *copy = strdup(text);

	if (!copy)
		return NULL;
	text_clean(copy);
	return json_object_new_string(copy);
}

static json_object *read_basic(sd_bus_message *message, char type)
{
	union {
		const char *text;
		double number;
		uint32_t whole;
		uint64_t other;
	} value = { 0 };

	if (sd_bus_message_read_basic(message, type, &value) <= 0)
		return NULL;
	if (type == 's' || type == 'o')
		return json_object_new_string(value.text);
	if (type == 'd')
		return json_number(isfinite(value.number) ? (float)value.number : 0);
	return type == 'b' ? json_object_new_boolean(value.whole != 0)
	                   : json_object_new_int64(value.whole);
}

/* NOLINTBEGIN(misc-no-recursion): D-Bus limits the depth. */
static json_object *read_dictionary(sd_bus_message *message)
{
	json_object *object = json_object_new_object();
	const char *key;

	while (sd_bus_message_enter_container(message, 'e', NULL) > 0 &&
	       sd_bus_message_read_basic(message, 's', &key) > 0) {
		json_object_object_add(object, key, json_from_message(message));
		sd_bus_message_exit_container(message);
	}
	return object;
}

static json_object *read_array(sd_bus_message *message)
{
	json_object *array = json_object_new_array();

	for (json_object *item; (item = json_from_message(message));)
		json_object_array_add(array, item);
	return array;
}

json_object *json_from_message(sd_bus_message *message)
{
	const char *contents;
	char type;

	if (sd_bus_message_peek_type(message, &type, &contents) <= 0)
		return NULL;
	if (!contents)
		return read_basic(message, type);

	bool is_dictionary = contents[0] == '{';

	if (sd_bus_message_enter_container(message, type, NULL) <= 0)
		return NULL;

	json_object *value = type == 'v'     ? json_from_message(message)
	                     : is_dictionary ? read_dictionary(message)
	                                     : read_array(message);

	sd_bus_message_exit_container(message);
	return value;
}
/* NOLINTEND(misc-no-recursion) */

void json_add_properties(json_object *status, sd_bus_message *message)
{
	AUTO_JSON json_object *properties = json_from_message(message);

	if (!json_object_is_type(properties, json_type_object))
		return;
	json_object_object_foreach(properties, name, value) {
		char key[KEY_BYTES];
		size_t length = 0;

		for (const char *at = name; *at && length + 2 < sizeof(key); at++) {
			if (at > name && isupper((unsigned char)*at))
				key[length++] = '_';
			key[length++] = (char)tolower((unsigned char)*at);
		}
		key[length] = '\0';
		json_object_object_add(status, key, json_object_get(value));
	}
}

void json_print(json_object *object)
{
	puts(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
}

const char *text_of(json_object *object, const char *key)
{
	return or_else(json_object_get_string(json_object_object_get(object, key)), "");
}

bool flag_of(json_object *object, const char *key)
{
	return json_object_get_boolean(json_object_object_get(object, key));
}

double number_of(json_object *object, const char *key)
{
	return json_object_get_double(json_object_object_get(object, key));
}

void values_of(json_object *object, float values[VELOUR_N_PARAMS])
{
	for (int id = 0; id < VELOUR_N_PARAMS; id++) {
		json_object *value = json_object_object_get(object, velour_params[id].key);

		values[id] = value ? (float)json_object_get_double(value) : NAN;
	}
}
