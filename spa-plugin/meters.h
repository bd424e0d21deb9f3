/* SPDX-License-Identifier: MIT */
/* The names under which the native node publishes its meters. docs/native.md explains them. */
#pragma once

/* The node that has the meters in its Props is named after the sink: "velour.meters". */
#define METERS_NODE_SUFFIX ".meters"

/* Setting this to true turns the meters on for METERS_LEASE_MS. */
#define METERS_WATCH "watch"
#define METERS_LEASE_MS 3000
#define METERS_PERIOD_MS 50

/* The host's own meters, all Floats. The stages' are in velour_meter_table. */
#define METERS_INPUT_LEFT "input.left"
#define METERS_INPUT_RIGHT "input.right"
#define METERS_OUTPUT_LEFT "output.left"
#define METERS_OUTPUT_RIGHT "output.right"
#define METERS_FLOOR_DBFS (-120.0f)
#define METERS_LOAD "load"
