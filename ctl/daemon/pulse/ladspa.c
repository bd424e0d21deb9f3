/* SPDX-License-Identifier: MIT */
#include "ctl/daemon/pulse/ladspa.h"

#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/common/names.h"
#include "ctl/common/paths.h"
#include "ctl/common/util.h"
#include "ladspa/labels.h"

#define PROPERTIES "org.freedesktop.DBus.Properties"
#define LADSPA_INTERFACE "org.PulseAudio.Ext.Ladspa1"
#define CALL_USEC (5 * USEC_PER_SEC)
/*
 * PulseAudio has no way to undo a pick of the default sink, and a pick keeps a new headset from
 * taking over. These give the sink the highest priority, so that it needs none.
 */
#define SINK_PROPERTIES                                                                            \
	"device.description=Velour device.icon_name=audio-card device.class=sound "                \
	"device.form_factor=headphone device.bus=bluetooth device.profile.name=analog-stereo"

/* The module takes only whole multiples of a plugin's channels, so spare ones fill it up. */
static pa_channel_map wire(const pa_channel_map *device, struct ladspa_wiring *wiring)
{
	pa_channel_map map = *device;
	pa_channel_position_t spare = PA_CHANNEL_POSITION_AUX31;
	const char *names[LADSPA_MAX_CHANNELS];

	for (unsigned c = 0; c < device->channels; c++)
		names[c] = or_else(pa_channel_position_to_string(device->map[c]), "");
	ladspa_wire(wiring, names, device->channels);
	for (unsigned c = 0; c < device->channels; c++)
		map.map[wiring->port[c]] = device->map[c];
	for (; map.channels < wiring->label->channels; spare--)
		if (!pa_channel_map_has_position(device, spare))
			map.map[map.channels++] = spare;
	return map;
}

pa_channel_map ladspa_channels(const pa_channel_map *device)
{
	return wire(device, &(struct ladspa_wiring){ 0 });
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
	struct ladspa_wiring wiring;
	pa_channel_map map = wire(&device->map, &wiring);
	int ids[LADSPA_MAX_CONTROLS];
	size_t count = ladspa_list_controls(wiring.label, ids);
	char positions[PA_CHANNEL_MAP_SNPRINT_MAX];
	struct text_buffer buffer;
	FILE *stream = text_open(&buffer);

	if (!stream)
		return NULL;
	fprintf(stream,
	        "sink_name=" PULSE_SINK_NAME " sink_properties='" SINK_PROPERTIES "' label=%s "
	        "channels=%u channel_map=%s",
	        wiring.label->name, map.channels,
	        pa_channel_map_snprint(positions, sizeof(positions), &map));
	put_quoted(stream, "sink_master", device->name);
	put_quoted(stream, "plugin", engine_library(ENGINE_FILTER_CHAIN).text);
	/* Every digit: the module compares a double with a float bound, and 0.15 is below 0.15f. */
	for (size_t i = 0; i < count; i++)
		fprintf(stream, "%s%.17g", i == 0 ? " control=" : ",",
		        (double)(ids[i] < VELOUR_N_PARAMS
		                         ? values[ids[i]]
		                         : wiring.position[ids[i] - VELOUR_N_PARAMS]));
	return text_close(&buffer);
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

/* The plugin's input controls, in the order of their ports. */
struct port_values {
	size_t count;
	int id[LADSPA_MAX_CONTROLS];
	double number[LADSPA_MAX_CONTROLS];
};

/* The module's answer to Get is malformed. That to GetAll isn't, and holds only this property. */
static int read_ports(sd_bus *peer, uint32_t sink, struct port_values *ports, struct fault *fault)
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
	if (res < 0)
		return explain(res, &error, fault);

	bool has_positions = bytes > VELOUR_N_PARAMS * sizeof(double);

	ports->count = ladspa_list_controls(
		&ladspa_labels[has_positions ? LABEL_SURROUND : LABEL_STEREO], ports->id);
	if (!numbers || bytes != ports->count * sizeof(double))
		return fault_set(
			fault, -EIO,
			"PulseAudio has another version of the plugin loaded; run `velourctl "
			"down`, then `velourctl up`");
	memcpy(ports->number, numbers, bytes);
	return 0;
}

int ladspa_read(sd_bus *peer, uint32_t sink, float values[VELOUR_N_PARAMS], struct fault *fault)
{
	struct port_values ports = { 0 };
	int res = read_ports(peer, sink, &ports, fault);

	if (res < 0)
		return res;
	for (size_t i = 0; i < ports.count; i++)
		if (ports.id[i] < VELOUR_N_PARAMS)
			values[ports.id[i]] = velour_param_clamp((enum velour_param)ports.id[i],
			                                         (float)ports.number[i]);
	return 0;
}

/* The second array says which controls should take their defaults instead: none. */
static int append_controls(sd_bus_message *call, const struct port_values *ports)
{
	int res = sd_bus_message_open_container(call, 'v', "(adab)");

	if (res >= 0)
		res = sd_bus_message_open_container(call, 'r', "adab");
	if (res >= 0)
		res = sd_bus_message_append_array(call, 'd', ports->number,
		                                  ports->count * sizeof(double));
	if (res >= 0)
		res = sd_bus_message_open_container(call, 'a', "b");
	for (size_t i = 0; res >= 0 && i < ports->count; i++)
		res = sd_bus_message_append(call, "b", false);
	for (int open = 3; res >= 0 && open > 0; open--)
		res = sd_bus_message_close_container(call);
	return res;
}

/* All controls are set at once, so the positions are read first, to be written back. */
int ladspa_write(sd_bus *peer, uint32_t sink, const float values[VELOUR_N_PARAMS],
                 struct fault *fault)
{
	AUTO_ERROR sd_bus_error error = SD_BUS_ERROR_NULL;
	AUTO_MESSAGE sd_bus_message *call = NULL;
	struct port_values ports = { 0 };
	int res = read_ports(peer, sink, &ports, fault);

	if (res < 0)
		return res;
	for (size_t i = 0; i < ports.count; i++)
		if (ports.id[i] < VELOUR_N_PARAMS)
			ports.number[i] = values[ports.id[i]];
	res = sd_bus_message_new_method_call(peer, &call, NULL, sink_object(sink).text, PROPERTIES,
	                                     "Set");
	if (res >= 0)
		res = sd_bus_message_append(call, "ss", LADSPA_INTERFACE, "AlgorithmParameters");
	if (res >= 0)
		res = append_controls(call, &ports);
	if (res >= 0)
		res = sd_bus_call(peer, call, 0, &error, NULL);
	return explain(res, &error, fault);
}
