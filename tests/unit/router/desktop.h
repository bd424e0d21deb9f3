/* SPDX-License-Identifier: MIT */
/* A graph that is built by hand, and that carries out the router's plans on itself. */
#pragma once

#include "ctl/graph/registry.h"
#include "ctl/router/policy.h"

struct desktop {
	struct registry registry; /* with no connection */
	struct assignments assignments;
	uint32_t last_id;
	uint64_t now_usec;
};

/* With `smart`, its session manager has smart filters. Velour is up. */
void desktop_init(struct desktop *desktop, bool smart);
void desktop_free(struct desktop *desktop);

/* `props` is in PipeWire's syntax, and `positions` are words such as "FL FR". */
struct node *add_sink(struct desktop *desktop, const char *name, const char *positions,
                      const char *props);
void add_ports(struct desktop *desktop, const struct node *node, const char *direction,
               const char *positions);
struct node *add_stream(struct desktop *desktop, enum node_role role, const char *positions,
                        const char *props);
/* Adds an instance and assigns it to the device. Returns its sink. */
struct node *add_instance(struct desktop *desktop, const struct node *device,
                          const char *positions);

void set_process(struct desktop *desktop, struct node *node, pid_t pid);

/* Links two nodes port by port, as the session manager does. */
void session_links(struct desktop *desktop, const struct node *from, const struct node *to);

/* Plans and carries out until nothing is left to do. Returns the number of actions. */
size_t route(struct desktop *desktop);
void wait_msec(struct desktop *desktop, uint64_t msec);

/* Such as "FL>speakers:FL FR>speakers:FR", for the links that leave a node. */
const char *links_from(const struct node *node);
