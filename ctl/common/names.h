/* SPDX-License-Identifier: MIT */
/* The names that velourd and velourctl agree on. */
#pragma once

#define BUS_NAME "org.velour.Velour1"
#define BUS_INTERFACE BUS_NAME
#define BUS_OBJECT "/org/velour/Velour1"

#define ERROR_INVALID BUS_NAME ".Error.Invalid"        /* a bad key, value or name */
#define ERROR_NO_SERVER BUS_NAME ".Error.NoServer"     /* neither PipeWire nor PulseAudio */
#define ERROR_NOT_RUNNING BUS_NAME ".Error.NotRunning" /* a server, but no Velour in it */
#define ERROR_FAILED BUS_NAME ".Error.Failed"

#define ENGINE_FILTER_CHAIN "filter-chain"
#define ENGINE_NATIVE "native"

#define UNIT_SERVICE "velourd.service"
#define UNIT_FILTER "velour-filter.service"
#define UNIT_AUTOSTART "velour.service"

/* Files in $XDG_RUNTIME_DIR/velour, which last until the user logs out. */
#define RUNTIME_UP "up"                /* exists between `up` and `down` */
#define RUNTIME_LOCK "filter.lock"     /* locked by the filter's process */
#define RUNTIME_GOOD "good.conf"       /* the last config that passed its check */
#define RUNTIME_RUNNING "running.conf" /* that config, fitted to the device */
#define RUNTIME_LAYOUT "layout"        /* the channels that it was fitted to */
#define RUNTIME_TUNED "tuned"          /* the node and device that have had their settings */
#define RUNTIME_LOG "log"              /* what plain processes print */
