/* SPDX-License-Identifier: MIT */
/* Records what goes into a device's Velour, before any effect. */
#pragma once

#include "base/fault.h"
#include "dsp/layout.h"

struct tap {
	struct velour_layout layout;
	/*
	 * Gives up to `max` interleaved frames, after at most a tenth of a second. Negative once it
	 * is gone.
	 */
	int (*read)(struct tap *tap, float *frames, uint32_t max);
	void (*free)(struct tap *tap);
};

/* `device` is an id. Each gives NULL on failure. */
struct tap *tap_pipewire(const char *device, struct fault *fault);
struct tap *tap_pulseaudio(uint32_t rate, struct fault *fault);
