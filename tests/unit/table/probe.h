/* SPDX-License-Identifier: MIT */
#pragma once

#define PROBE_DELAY_FRAMES 20000
