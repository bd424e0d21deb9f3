/* SPDX-License-Identifier: MIT */
/* velour.so: the engine behind LADSPA's entry points. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "dsp/engine.h"
#include "ladspa/controls.h"
#include "ladspa/ports.h"

/*
 * IDs up to 1000 are for development only. These spell "VL" in their top bytes, far above those
 * that have been handed out. Hosts find a plugin by its file and label.
 */
#define FIRST_ID 0x564c01

/* PulseAudio renders up to this far ahead of what is heard. */
#define LONGEST_BUFFER_SECONDS 2.0

static struct ports label_ports[N_LABELS];
static LADSPA_Descriptor descriptors[N_LABELS];

/* The audio ports that are in use, as the engine's channels. */
struct channels {
	struct velour_layout layout;
	uint8_t port[LADSPA_MAX_CHANNELS];
};

struct instance {
	const struct ports *ports;
	uint32_t rate;
	struct channels channels;
	struct velour *engine;
	bool was_activated; /* since the last block */

	double played_until; /* by the clock */
	LADSPA_Data *data[MAX_PORTS];
	struct control_ports controls;
};

static int position_control(const struct instance *self, size_t port)
{
	const struct ports *ports = self->ports;
	const LADSPA_Data *control =
		ports->label->has_positions ? self->data[ports->first_position + port] : NULL;
	float value = control ? *control : POSITION_USUAL;

	return value >= POSITION_UNUSED && value <= POSITION_HIGHEST ? (int)lroundf(value)
	                                                             : POSITION_USUAL;
}

/* -EINVAL if every port is unused. */
static int read_channels(const struct instance *self, struct channels *channels)
{
	enum velour_position positions[LADSPA_MAX_CHANNELS];
	uint32_t count = 0;

	*channels = (struct channels){ 0 };
	for (uint8_t port = 0; port < self->ports->label->channels && port < LADSPA_MAX_CHANNELS;
	     port++) {
		int control = position_control(self, port);
		int position = control == POSITION_USUAL ? VELOUR_POSITION_FL + port
		                                         : control - POSITION_FIRST;

		if (control == POSITION_UNUSED)
			continue;
		channels->port[count] = port;
		positions[count++] = position < VELOUR_N_POSITIONS ? (enum velour_position)position
		                                                   : VELOUR_POSITION_UNKNOWN;
	}
	return velour_layout_init(&channels->layout, positions, count);
}

/* Makes an engine for the position controls, unless it has one. If it cannot, the old one stays. */
static void follow_positions(struct instance *self)
{
	struct channels channels;

	if (read_channels(self, &channels) < 0)
		return;
	if (velour_layout_equal(&channels.layout, &self->channels.layout) &&
	    memcmp(channels.port, self->channels.port, sizeof(channels.port)) == 0)
		return;

	struct velour *engine = velour_new(self->rate, &channels.layout);

	if (!engine)
		return;
	velour_free(self->engine);
	self->engine = engine;
	self->channels = channels;
	self->controls.is_stale = true;
}

static LADSPA_Handle instantiate(const LADSPA_Descriptor *descriptor, unsigned long rate)
{
	struct instance *self = calloc(1, sizeof(*self));

	if (!self)
		return NULL;
	self->ports = descriptor->ImplementationData;
	self->rate = rate < UINT32_MAX ? (uint32_t)rate : UINT32_MAX;
	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		controls_connect(&self->controls, id, NULL);
	follow_positions(self);
	if (!self->engine) {
		free(self);
		return NULL;
	}
	return self;
}

static void connect_port(LADSPA_Handle handle, unsigned long port, LADSPA_Data *data)
{
	struct instance *self = handle;

	if (port >= self->ports->count)
		return;
	self->data[port] = data;

	int id = self->ports->row[port];

	if (id >= 0)
		controls_connect(&self->controls, (enum velour_param)id, data);
}

static void exchange_controls(struct instance *self, bool skip_actions)
{
	LADSPA_Data *latency = self->data[self->ports->latency];

	if (controls_read(&self->controls))
		velour_set(self->engine, self->controls.values);
	if (skip_actions)
		velour_skip_actions(self->engine, self->controls.values[VELOUR_ACTION_TRIGGER]);
	if (latency)
		*latency = (float)velour_latency(self->engine);
}

/*
 * filter-chain reads the latency here and nowhere else. PulseAudio calls this on its audio thread,
 * but not the first time, which is the only one at which the positions differ.
 */
static void activate(LADSPA_Handle handle)
{
	struct instance *self = handle;

	follow_positions(self);
	velour_rewind(self->engine);
	self->was_activated = true;
	exchange_controls(self, false);
}

/*
 * Whether this block is the first after the host has stood still. A plugin cannot tell when in that
 * time a control was changed. The kernel maps this clock into the process, so it is no system call.
 */
static bool ends_a_stop(struct instance *self, unsigned long frames)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &time);

	double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
	bool stopped =
		self->was_activated && now > self->played_until + VELOUR_ACTION_EXPIRY_SECONDS;
	double until =
		(now > self->played_until ? now : self->played_until) + (double)frames / self->rate;

	self->played_until =
		until < now + LONGEST_BUFFER_SECONDS ? until : now + LONGEST_BUFFER_SECONDS;
	self->was_activated = false;
	return stopped;
}

/* After the engine has read its inputs, since a host may have given one the same buffer. */
static void silence_unused(const struct instance *self, unsigned long frames)
{
	const struct channels *channels = &self->channels;
	uint32_t n_ports = self->ports->label->channels;

	for (uint32_t port = 0; port < n_ports; port++)
		if (self->data[n_ports + port] &&
		    !memchr(channels->port, (int)port, channels->layout.channels))
			memset(self->data[n_ports + port], 0, frames * sizeof(LADSPA_Data));
}

static void run(LADSPA_Handle handle, unsigned long frames)
{
	struct instance *self = handle;
	const struct ports *ports = self->ports;
	const struct channels *channels = &self->channels;
	struct velour_io io; /* only the channels in use are set, since it is large */

	io.side[0] = io.side[1] = NULL;
	for (uint32_t c = 0; c < channels->layout.channels; c++) {
		io.in[c] = self->data[channels->port[c]];
		io.out[c] = self->data[ports->label->channels + channels->port[c]];
	}
	for (uint32_t port = ports->first_side; port < ports->first_control; port++)
		io.side[port - ports->first_side] = self->data[port];

	exchange_controls(self, ends_a_stop(self, frames));
	velour_process(self->engine, &io, frames);
	if (channels->layout.channels < ports->label->channels)
		silence_unused(self, frames);
}

static void cleanup(LADSPA_Handle handle)
{
	struct instance *self = handle;

	velour_free(self->engine);
	free(self);
}

/* Runs at load time, so that ladspa_descriptor() is safe from any thread. */
__attribute__((constructor)) static void describe(void)
{
	for (size_t i = 0; i < N_LABELS; i++) {
		struct ports *ports = &label_ports[i];

		ports_init(ports, &ladspa_labels[i]);
		descriptors[i] = (LADSPA_Descriptor){
			.UniqueID = FIRST_ID + i,
			.Label = ladspa_labels[i].name,
			.Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
			.Name = ladspa_labels[i].title,
			.Maker = "The Velour developers",
			.Copyright = "MIT",
			.PortCount = ports->count,
			.PortDescriptors = ports->kinds,
			.PortNames = ports->names,
			.PortRangeHints = ports->hints,
			.ImplementationData = ports,
			.instantiate = instantiate,
			.connect_port = connect_port,
			.activate = activate,
			.run = run,
			.cleanup = cleanup,
		};
	}
}

__attribute__((visibility("default"))) const LADSPA_Descriptor *
ladspa_descriptor(unsigned long index)
{
	return index < N_LABELS ? &descriptors[index] : NULL;
}
