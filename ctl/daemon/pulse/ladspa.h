/* SPDX-License-Identifier: MIT */
/* module-ladspa-sink: its arguments, and its controls on PulseAudio's own peer-to-peer bus. */
#pragma once

#include "ctl/daemon/pulse/registry.h"

/* The channels that Velour's sink needs in front of this device. */
pa_channel_map ladspa_channels(const pa_channel_map *device);

/* For the caller to free; NULL without memory. */
char *ladspa_arguments(const struct pulse_sink *device, const float values[VELOUR_N_PARAMS]);

/* Needs module-dbus-protocol. */
int ladspa_connect(sd_bus *session, sd_bus **peer, struct fault *fault);
int ladspa_read(sd_bus *peer, uint32_t sink, float values[VELOUR_N_PARAMS], struct fault *fault);
int ladspa_write(sd_bus *peer, uint32_t sink, const float values[VELOUR_N_PARAMS],
                 struct fault *fault);
