/* SPDX-License-Identifier: MIT */
/*
 * Saved settings know a device only by its id, so this goes by the names that the servers give:
 *
 *   bluez_output.AA_BB_CC_DD_EE_FF.1:headset-hf-output        WirePlumber
 *   bluez_output.AA:BB:CC:DD:EE:FF:headset-output             its loopback in front of a headset
 *   bluez_sink.AA_BB_CC_DD_EE_FF.a2dp_sink:headset-output     PulseAudio
 *   alsa_output.CARD.analog-stereo:analog-output-headphones   both; CARD may have dots in it
 *   alsa_output.CARD.HiFi__Speaker__sink:[Out] Speaker        both, for a card with a UCM file
 *   alsa_output.CARD.pro-output-0                             PipeWire's Pro Audio has no routes
 */
#include "settings/kinship.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define ALSA_PREFIX "alsa_output."
#define ADDRESS_BYTES sizeof("AA:BB:CC:DD:EE:FF")
#define PART_BYTES 256

struct place {
	char card[PART_BYTES];
	char profile[PART_BYTES];
	char socket[PART_BYTES]; /* empty for the card's main output, whichever that is */
	bool is_usb;
};

static bool equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* A Bluetooth device has one output, whatever its routes are called. */
static void read_bluetooth(const char *address, struct place *place)
{
	snprintf(place->card, ADDRESS_BYTES, "%.*s", (int)strcspn(address, "."), address);
	for (char *colon = place->card; (colon = strchr(colon, ':'));)
		*colon = '_';
}

/* On USB, the "digital" profile is the analogue one's stream under another name. */
static bool names_no_socket(const struct place *place, const char *route)
{
	if (route[0])
		return equal(route, "analog-output") || equal(route, "analog-output-mono") ||
		       equal(route, "multichannel-output") ||
		       (place->is_usb && equal(route, "iec958-stereo-output"));
	if (starts_with(place->profile, "pro-output-"))
		return equal(place->profile, "pro-output-0");
	return !strstr(place->profile, "hdmi") && !strstr(place->profile, "__");
}

static void read_alsa(const char *name, struct place *place)
{
	size_t length = strcspn(name, ":");
	const char *route = name + length + (name[length] != '\0');

	snprintf(place->card, sizeof(place->card), "%.*s", (int)length, name);

	char *dot = strrchr(place->card, '.');

	/* A server adds a number to a name that is still taken. */
	if (dot && !dot[1 + strspn(dot + 1, "0123456789")]) {
		*dot = '\0';
		dot = strrchr(place->card, '.');
	}
	if (!dot) {
		place->card[0] = '\0';
		return;
	}
	*dot = '\0';
	snprintf(place->profile, sizeof(place->profile), "%s", dot + 1);
	place->is_usb = starts_with(place->card, "usb-");
	if (!names_no_socket(place, route))
		snprintf(place->socket, sizeof(place->socket), "%s",
		         route[0] ? route : place->profile);
}

/* Any other node is a card of its own, whose route for calls is the one for music. */
static void read_other(const char *id, struct place *place)
{
	const char *call = strstr(id, "-hf-output");

	snprintf(place->card, sizeof(place->card), "%.*s%s",
	         (int)(call ? (size_t)(call - id) : strlen(id)), id,
	         call ? call + strlen("-hf") : "");
}

static struct place place_of(const char *id)
{
	struct place place = { 0 };

	if (starts_with(id, "bluez_") && strchr(id, '.'))
		read_bluetooth(strchr(id, '.') + 1, &place);
	else if (starts_with(id, ALSA_PREFIX))
		read_alsa(id + strlen(ALSA_PREFIX), &place);
	else
		read_other(id, &place);
	return place;
}

/* A USB headset's only socket may have any name. A built-in card's headphones are one of several.
 */
static bool may_be_main(const struct place *place)
{
	if (place->is_usb)
		return !strcasestr(place->socket, "hdmi") && !starts_with(place->socket, "pro-");
	return strcasestr(place->socket, "speaker") || strcasestr(place->socket, "line");
}

enum kinship kinship_of(const char *id, const char *other)
{
	struct place a = place_of(id), b = place_of(other);

	if (!a.card[0] || !equal(a.card, b.card))
		return KIN_NONE;
	if (equal(a.socket, b.socket))
		return KIN_SAME;
	if (a.socket[0] && b.socket[0])
		return KIN_OTHER_SOCKET;
	return !equal(a.profile, b.profile) && may_be_main(a.socket[0] ? &a : &b) ? KIN_LIKELY
	                                                                          : KIN_NONE;
}
