/* SPDX-License-Identifier: MIT */
/* Fits a copy of a config to the device that it will play to. The user's file is never changed. */
#pragma once

/*
 * `layout` lists more than two channels, the front pair first, and `target` names a node; either
 * may be empty. Returns text for the caller to free; NULL on failure.
 */
char *config_fit(const char *text, const char *layout, const char *target);
