/* SPDX-License-Identifier: MIT */
/* The names that velourd, velour-router and velourctl agree on. */
#pragma once

/* Room for the name of a node, a device, an app or a preset. */
#define NAME_BYTES 256

#define BUS_NAME "org.velour.Velour1"
#define BUS_INTERFACE BUS_NAME
#define BUS_OBJECT "/org/velour/Velour1"

#define ERROR_INVALID BUS_NAME ".Error.Invalid"        /* a bad key, value or name */
#define ERROR_NO_SERVER BUS_NAME ".Error.NoServer"     /* neither PipeWire nor PulseAudio */
#define ERROR_NOT_RUNNING BUS_NAME ".Error.NotRunning" /* a server, but no Velour in it */
#define ERROR_FAILED BUS_NAME ".Error.Failed"

#define NOT_RUNNING_TEXT "Velour is not running; start it with `velourctl up`"

#define ENGINE_FILTER_CHAIN "filter-chain"
#define ENGINE_LADSPA_SINK "ladspa-sink"
#define ENGINE_NATIVE "native"

#define SERVICE_NAME "velourd"
#define ROUTER_NAME "velour-router"
#define FULL_CLI_NAME "velourctl-full"
#define PULSE_SINK_NAME "velour"

/* In $XDG_STATE_HOME/velour: the copies of impulse responses that devices were given. */
#define RESPONSES_FOLDER "responses"

#define UNIT_SERVICE "velourd.service"
#define UNIT_AUTOSTART "velour.service"

/* Files in $XDG_RUNTIME_DIR/velour, which last until the user logs out. */
#define RUNTIME_UP "up"                        /* exists between `up` and `down` */
#define RUNTIME_CONFIG "config"                /* the last one that passed its check */
#define RUNTIME_ASSIGNMENTS "assignments.json" /* what velourd asks of the router */
#define RUNTIME_ROUTER_LOCK "router.lock"
#define RUNTIME_TARGETS "targets"       /* where the streams that the router has moved belong */
#define RUNTIME_BYPASSED "bypassed"     /* `down` has switched a foreign Velour off */
#define RUNTIME_CONFIGURED "configured" /* the instances that have had their settings */
#define RUNTIME_LOG "log"               /* what plain processes print */
