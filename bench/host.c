/* SPDX-License-Identifier: MIT */
#include "bench/host.h"

#include <dlfcn.h>
#include <err.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const LADSPA_Descriptor *find_plugin(const struct unit *unit)
{
	const char *folder = getenv("LADSPA_PATH");
	char path[PATH_MAX];
	glob_t found = { 0 };

	snprintf(path, sizeof(path), "%s/%s", folder ? folder : "/usr/lib/ladspa", unit->file);

	if (glob(path, 0, NULL, &found) == 0)
		snprintf(path, sizeof(path), "%s", found.gl_pathv[0]);
	globfree(&found);

	void *library = dlopen(strchr(unit->file, '/') ? unit->file : path, RTLD_NOW);

	if (!library)
		errx(1,
		     "%s\nThe peers are in the packages caps, swh-plugins, rev-plugins, "
		     "tap-plugins, lsp-plugins-ladspa and bs2b-ladspa.",
		     dlerror());

	LADSPA_Descriptor_Function at =
		(LADSPA_Descriptor_Function)dlsym(library, "ladspa_descriptor");

	for (unsigned long i = 0; at && at(i); i++)
		if (strcmp(at(i)->Label, unit->label) == 0 && at(i)->PortCount <= HOST_MAX_PORTS)
			return at(i);
	errx(1, "%s has no plugin %s", unit->file, unit->label);
}

float ladspa_default(const LADSPA_PortRangeHint *hint, unsigned long rate)
{
	int kind = hint->HintDescriptor & LADSPA_HINT_DEFAULT_MASK;
	float scale = LADSPA_IS_HINT_SAMPLE_RATE(hint->HintDescriptor) ? (float)rate : 1;
	/* MINIMUM, LOW, MIDDLE, HIGH and MAXIMUM are evenly spaced. */
	float along = (float)(kind - LADSPA_HINT_DEFAULT_MINIMUM) /
	              (LADSPA_HINT_DEFAULT_MAXIMUM - LADSPA_HINT_DEFAULT_MINIMUM);

	switch (kind) {
	case LADSPA_HINT_DEFAULT_NONE:
	case LADSPA_HINT_DEFAULT_0:
		return 0;
	case LADSPA_HINT_DEFAULT_1:
		return 1;
	case LADSPA_HINT_DEFAULT_100:
		return 100;
	case LADSPA_HINT_DEFAULT_440:
		return 440;
	default:
		if (LADSPA_IS_HINT_LOGARITHMIC(hint->HintDescriptor) && hint->LowerBound > 0)
			return scale * expf(logf(hint->LowerBound) * (1 - along) +
			                    logf(hint->UpperBound) * along);
		return scale * (hint->LowerBound * (1 - along) + hint->UpperBound * along);
	}
}

static void set_control(struct instance *instance, const struct control *control)
{
	const LADSPA_Descriptor *plugin = instance->plugin;

	for (size_t port = 0; port < plugin->PortCount; port++)
		if (strncmp(plugin->PortNames[port], control->name, strlen(control->name)) == 0) {
			instance->control[port] = control->value;
			return;
		}
	errx(1, "%s has no control %s", plugin->Label, control->name);
}

/* Adds an instance from `channel` on, and returns the first channel that it leaves. */
static size_t add_instance(struct rack *rack, const struct unit *unit, size_t channel,
                           unsigned long rate)
{
	struct instance *instance = &rack->instance[rack->n_instances++];
	const LADSPA_Descriptor *plugin = instance->plugin = find_plugin(unit);
	size_t in = channel, out = channel, turn = rack->n_units % 2;

	instance->handle = plugin->instantiate(plugin, rate);
	if (!instance->handle)
		errx(1, "%s does not start at %lu Hz", unit->label, rate);
	for (size_t port = 0; port < plugin->PortCount; port++) {
		LADSPA_PortDescriptor kind = plugin->PortDescriptors[port];
		float *data = &instance->control[port];

		if (LADSPA_IS_PORT_CONTROL(kind))
			*data = ladspa_default(&plugin->PortRangeHints[port], rate);
		else if (LADSPA_IS_PORT_INPUT(kind))
			data = rack->audio[turn][in++ % 2];
		else
			data = rack->audio[1 - turn][out++ % 2];
		plugin->connect_port(instance->handle, port, data);
	}
	for (const struct control *control = unit->controls; control->name; control++)
		set_control(instance, control);
	if (plugin->activate)
		plugin->activate(instance->handle);
	return out;
}

struct rack *rack_new(const struct unit *const *units, unsigned long rate)
{
	struct rack *rack = aligned_alloc(_Alignof(struct rack), sizeof(*rack));

	if (!rack)
		err(1, "aligned_alloc");
	memset(rack, 0, sizeof(*rack));
	for (; units[rack->n_units]; rack->n_units++)
		for (size_t channel = 0; channel < 2;)
			channel = add_instance(rack, units[rack->n_units], channel, rate);
	return rack;
}

void rack_free(struct rack *rack)
{
	for (size_t i = 0; i < rack->n_instances; i++)
		rack->instance[i].plugin->cleanup(rack->instance[i].handle);
	free(rack);
}

void rack_fill(struct rack *rack, const float *left, const float *right, size_t frames)
{
	memcpy(rack->audio[0][0], left, frames * sizeof(float));
	memcpy(rack->audio[0][1], right, frames * sizeof(float));
}

void rack_run(struct rack *rack, size_t frames)
{
	for (size_t i = 0; i < rack->n_instances; i++)
		rack->instance[i].plugin->run(rack->instance[i].handle, frames);
}
