/* SPDX-License-Identifier: MIT */
#pragma once

#define N_ITEMS(array) (sizeof(array) / sizeof((array)[0]))
