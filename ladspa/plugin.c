/* SPDX-License-Identifier: MIT */
/* velour.so: the engine behind LADSPA's entry points. */
#include <stdlib.h>

#include "ladspa/ports.h"

/* IDs up to 1000 need no registration. Hosts find a plugin by its file and label. */
#define FIRST_ID 861

static const struct label {
	const char *label, *name;
	uint32_t channels;
	bool sidechain;
} labels[] = {
	{ "velour", "Velour", 2, false },
	{ "velour_sidechain", "Velour with sidechain", 2, true },
	{ "velour_surround", "Velour for up to eight channels", VELOUR_MAX_CHANNELS, false },
};
#define N_LABELS (sizeof(labels) / sizeof(labels[0]))

static struct ports label_ports[N_LABELS];
static LADSPA_Descriptor descriptors[N_LABELS];

struct instance {
	const struct ports *ports;
	struct velour *engine;
	LADSPA_Data *data[MAX_PORTS];
};

static LADSPA_Handle instantiate(const LADSPA_Descriptor *descriptor, unsigned long rate)
{
	struct instance *self = calloc(1, sizeof(*self));

	if (!self)
		return NULL;
	self->ports = descriptor->ImplementationData;
	self->engine =
		velour_new(rate < UINT32_MAX ? (uint32_t)rate : UINT32_MAX, self->ports->channels);
	if (!self->engine) {
		free(self);
		return NULL;
	}
	return self;
}

static void connect_port(LADSPA_Handle handle, unsigned long port, LADSPA_Data *data)
{
	struct instance *self = handle;

	if (port <= self->ports->latency)
		self->data[port] = data;
}

/* Each port is read once, since hosts write them from other threads. */
static void exchange_controls(struct instance *self)
{
	LADSPA_Data *const *controls = &self->data[self->ports->first_control];
	LADSPA_Data *latency = self->data[self->ports->latency];
	float values[VELOUR_N_PARAMS];

	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		values[id] = controls[id] ? *controls[id] : velour_params[id].def;
	velour_set(self->engine, values);
	if (latency)
		*latency = (float)velour_latency(self->engine);
}

/* filter-chain reads the latency here and nowhere else. */
static void activate(LADSPA_Handle handle)
{
	struct instance *self = handle;

	velour_reset(self->engine);
	exchange_controls(self);
}

static void run(LADSPA_Handle handle, unsigned long frames)
{
	struct instance *self = handle;
	const struct ports *ports = self->ports;
	struct velour_io io = { 0 };

	for (uint32_t c = 0; c < ports->channels; c++) {
		io.in[c] = self->data[c];
		io.out[c] = self->data[ports->channels + c];
	}
	for (uint32_t port = ports->first_side; port < ports->first_control; port++)
		io.side[port - ports->first_side] = self->data[port];

	exchange_controls(self);
	velour_process(self->engine, &io, frames);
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

		ports_init(ports, labels[i].channels, labels[i].sidechain);
		descriptors[i] = (LADSPA_Descriptor){
			.UniqueID = FIRST_ID + i,
			.Label = labels[i].label,
			.Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
			.Name = labels[i].name,
			.Maker = "The Velour developers",
			.Copyright = "MIT",
			.PortCount = ports->latency + 1,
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
