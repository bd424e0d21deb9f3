/* SPDX-License-Identifier: MIT */
/* Whether two devices' ids, "NODE" or "NODE:ROUTE", name one output in two profiles of its card. */
#pragma once

/* From the furthest to the nearest. */
enum kinship {
	KIN_NONE,
	KIN_OTHER_SOCKET, /* both name a socket of one card, and not the same */
	KIN_LIKELY,       /* one of them does not say which socket it plays to */
	KIN_SAME,
};

enum kinship kinship_of(const char *id, const char *other);
