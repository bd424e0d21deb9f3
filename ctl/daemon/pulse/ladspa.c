/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pulse/ladspa.h"

#include <errno.h>

#include "base/file.h"
#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "dsp/engine.h"

#define PROPERTIES "org.freedesktop.DBus.Properties"
#define LADSPA_INTERFACE "org.PulseAudio.Ext.Ladspa1"
#define CALL_USEC (5 * USEC_PER_SEC)

/* The module takes only whole multiples of a plugin's channels, so spare ones fill it up. */
pa_channel_map ladspa_channels(const pa_channel_map *device)
{
	pa_channel_map map;
	pa_channel_position_t spare = PA_CHANNEL_POSITION_AUX31;

	pa_channel_map_init_stereo(&map);
	if (!pa_channel_map_superset(device, &map))
		return map;
	for (unsigned c = 0; c < device->channels && map.channels < VELOUR_MAX_CHANNELS; c++)
		if (!pa_channel_map_has_position(&map, device->map[c]))
			map.map[map.channels++] = device->map[c];
	while (map.channels > 2 && map.channels < VELOUR_MAX_CHANNELS)
		map.map[map.channels++] = spare--;
	return map;
}

static void put_quoted(FILE *stream, const char *key, const char *text)
{
	fprintf(stream, " %s=\"", key);
	for (; *text; text++)
		fprintf(stream, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
	fputc('"', stream);
}

char *ladspa_arguments(const struct pulse_sink *device, const float values[VELOUR_N_PARAMS])
{
	pa_channel_map map = ladspa_channels(&device->map);
	char positions[PA_CHANNEL_MAP_SNPRINT_MAX], *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return NULL;
	fprintf(stream,
	        "sink_name=" PULSE_SINK_NAME " sink_properties=device.description=Velour label=%s "
	        "channels=%u channel_map=%s",
	        map.channels > 2 ? "velour_surround" : "velour", map.channels,
	        pa_channel_map_snprint(positions, sizeof(positions), &map));
	put_quoted(stream, "sink_master", device->name);
	put_quoted(stream, "plugin", engine_library(ENGINE_FILTER_CHAIN).text);
	/* Every digit: the module compares a double with a float bound, and 0.15 is below 0.15f. */
	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		fprintf(stream, "%s%.17g", id == 0 ? " control=" : ",", (double)values[id]);
	return file_end_text(stream, &text);
}

static int explain(int res, const sd_bus_error *error, struct fault *fault)
{
	if (res >= 0)
		return 0;
	return fault_set(fault, -EIO, "cannot reach Velour's controls in PulseAudio: %s",
	                 or_else(error->message, strerror(-res)));
}

int ladspa_connect(sd_bus *session, sd_bus **peer, struct fault *fault)
{
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;
	AUTO_FREE char *address = NULL;
	int res = sd_bus_get_property_string(
		session, "org.PulseAudio1", "/org/pulseaudio/server_lookup1",
		"org.PulseAudio.ServerLookup1", "Address", &error, &address);

	if (res >= 0)
		res = sd_bus_new(peer);
	if (res >= 0)
		res = sd_bus_set_address(*peer, address);
	if (res >= 0)
		res = sd_bus_set_method_call_timeout(*peer, CALL_USEC);
	if (res >= 0)
		res = sd_bus_start(*peer);
	if (res < 0)
		*peer = sd_bus_close_unref(*peer);
	return explain(res, &error, fault);
}

static struct path sink_object(uint32_t sink)
{
	return path_of("/org/pulseaudio/core1/sink%u", sink);
}

/* The module's answer to Get is malformed. That to GetAll isn't, and holds only this property. */
int ladspa_read(sd_bus *peer, uint32_t sink, float values[VELOUR_N_PARAMS], struct fault *fault)
{
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;
	AUTO_MESSAGE sd_bus_message *reply = NULL;
	const double *numbers = NULL;
	size_t bytes = 0;
	int res = sd_bus_call_method(peer, NULL, sink_object(sink).text, PROPERTIES, "GetAll",
	                             &error, &reply, "s", LADSPA_INTERFACE);

	if (res >= 0)
		res = sd_bus_message_enter_container(reply, 'a', "{sv}");
	if (res >= 0)
		res = sd_bus_message_enter_container(reply, 'e', "sv");
	if (res >= 0)
		res = sd_bus_message_skip(reply, "s");
	if (res >= 0)
		res = sd_bus_message_enter_container(reply, 'v', "(adab)");
	if (res >= 0)
		res = sd_bus_message_enter_container(reply, 'r', "adab");
	if (res >= 0)
		res = sd_bus_message_read_array(reply, 'd', (const void **)&numbers, &bytes);
	if (res >= 0 && bytes != VELOUR_N_PARAMS * sizeof(double))
		return fault_set(
			fault, -EIO,
			"PulseAudio has another version of the plugin loaded; run `velourctl "
			"down`, then `velourctl up`");
	for (int id = 0; res >= 0 && id < VELOUR_N_PARAMS; id++)
		values[id] = velour_param_clamp((enum velour_param)id, (float)numbers[id]);
	return explain(res, &error, fault);
}

/* The second array says which controls should take their defaults instead: none. */
static int append_controls(sd_bus_message *call, const float values[VELOUR_N_PARAMS])
{
	double numbers[VELOUR_N_PARAMS];
	int res = sd_bus_message_open_container(call, 'v', "(adab)");

	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		numbers[id] = values[id];
	if (res >= 0)
		res = sd_bus_message_open_container(call, 'r', "adab");
	if (res >= 0)
		res = sd_bus_message_append_array(call, 'd', numbers, sizeof(numbers));
	if (res >= 0)
		res = sd_bus_message_open_container(call, 'a', "b");
	for (int id = 0; res >= 0 && id < VELOUR_N_PARAMS; id++)
		res = sd_bus_message_append(call, "b", false);
	for (int open = 3; res >= 0 && open > 0; open--)
		res = sd_bus_message_close_container(call);
	return res;
}

int ladspa_write(sd_bus *peer, uint32_t sink, const float values[VELOUR_N_PARAMS],
                 struct fault *fault)
{
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;
	AUTO_MESSAGE sd_bus_message *call = NULL;
	int res = sd_bus_message_new_method_call(peer, &call, NULL, sink_object(sink).text,
	                                         PROPERTIES, "Set");

	if (res >= 0)
		res = sd_bus_message_append(call, "ss", LADSPA_INTERFACE, "AlgorithmParameters");
	if (res >= 0)
		res = append_controls(call, values);
	if (res >= 0)
		res = sd_bus_call(peer, call, 0, &error, NULL);
	return explain(res, &error, fault);
}
