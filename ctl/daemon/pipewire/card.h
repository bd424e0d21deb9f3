/* SPDX-License-Identifier: MIT */
/*
 * A sound card for the instances to belong to, with one port for each that is never plugged in.
 * Sound panels leave out a sink whose only port is unplugged, and the session manager never makes
 * it the default. Mixers that do show it take its volume and mute from the port, which has the
 * device's.
 */
#pragma once

#include <spa/monitor/device.h>

#include "ctl/graph/registry.h"

struct own_port {
	int32_t number;
	char device[NAME_BYTES];
	struct volume volume;
};

struct own_card {
	struct registry *registry;
	/* Its own connection, since the server doesn't listen to a client that awaits an answer. */
	struct pw_core *core;
	struct pw_proxy *proxy; /* NULL while there is no card */
	struct spa_device device;
	struct spa_hook_list listeners;
	struct spa_param_info params[4];
	struct own_port *ports;
	uint32_t n_ports;
	uint64_t announced_usec; /* of new routes that the server has yet to show; or 0 */
	bool has_passed_on;      /* a mixer's change, whose sync comes next */
	struct pw_array held;    /* the numbers of those syncs, as int */
};

/* The card.profile.device of a device's instances. No real card has such a number. */
int32_t own_port_number(const char *device);

/* Makes the card if there is none, and brings its ports up to date. */
void own_card_update(struct own_card *card, struct registry *registry);
/* Announces its routes once more, and gives up waiting for the server to show them. */
void own_card_end_wait(struct own_card *card);
/* Lets mixers go on if the server shows the card's routes. Call it when the registry isn't busy. */
void own_card_release_mixers(struct own_card *card);
void own_card_remove(struct own_card *card);
/* Whether the server has yet to give it its id. */
bool own_card_is_pending(const struct own_card *card);
/* 0 if there is no card. */
uint32_t own_card_id(const struct own_card *card);
