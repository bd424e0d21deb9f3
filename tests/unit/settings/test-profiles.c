/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "settings/state.h"
#include "tests/unit/settings/support.h"

#define MAC "AA_BB_CC_DD_EE_0F"
#define MUSIC "bluez_output." MAC ".1:headset-output"
#define CALL "bluez_output." MAC ".1:headset-hf-output"
#define USB "alsa_output.usb-Maker_DAC_1.0-00."
#define PCI "alsa_output.pci-0000_00_1f.3."
#define SPEAKER ":analog-output-speaker"
#define PHONES ":analog-output-headphones"
#define LINE ":analog-output-lineout"
#define DIGITAL "iec958-stereo:iec958-stereo-output"

static const struct {
	bool shared;
	const char *one, *other;
} pairs[] = {
	{ true, MUSIC, CALL },
	{ true, MUSIC, "bluez_output." MAC ".0" },
	{ true, MUSIC, "bluez_output.AA:BB:CC:DD:EE:0F:headset-hf-output" },
	{ true, MUSIC, "bluez_output_internal." MAC ".1:headset-hf-output" },
	{ true, "bluez_output." MAC ".a2dp-sink:headphone-output",
	  "bluez_output." MAC ".headset-head-unit:headphone-hf-output" },
	{ true, "bluez_sink." MAC ".a2dp_sink:headset-output",
	  "bluez_sink." MAC ".handsfree_head_unit:headset-output" },
	{ true, "renamed:headset-output", "renamed:headset-hf-output" },
	{ false, MUSIC, "bluez_output.AA_BB_CC_DD_EE_0E.1:headset-output" },

	{ true, USB "analog-stereo:analog-output", USB DIGITAL },
	{ true, USB "analog-stereo" PHONES, USB DIGITAL },
	{ true, USB "analog-stereo" SPEAKER, USB "pro-output-0" },
	{ true, USB "analog-stereo", USB "analog-surround-51" },
	{ true, USB "HiFi__Line1__sink:[Out] Line1", USB "pro-output-0" },
	{ true, USB "analog-stereo" PHONES, USB "analog-stereo.2" PHONES },
	{ false, USB "analog-stereo" PHONES, USB "analog-stereo:analog-output" },
	{ false, USB "analog-stereo" PHONES, USB "analog-surround-51" SPEAKER },
	{ false, USB "analog-stereo" PHONES, USB "pro-output-1" },
	{ false, USB "analog-stereo", USB "2.analog-stereo" },
	{ false, USB "analog-stereo", "alsa_output.usb-Maker_DAC_1.1-00.analog-stereo" },

	{ true, PCI "analog-stereo" LINE, PCI "analog-surround-51" LINE },
	{ true, PCI "analog-stereo" SPEAKER, PCI "pro-output-0" },
	{ true, PCI "hdmi-stereo:hdmi-output-0", PCI "hdmi-surround:hdmi-output-0" },
	{ false, PCI "analog-stereo" PHONES, PCI "analog-stereo" SPEAKER },
	{ false, PCI "analog-stereo" PHONES, PCI "analog-surround-40" SPEAKER },
	{ false, PCI "analog-stereo" PHONES, PCI "pro-output-0" },
	{ false, PCI "analog-stereo" SPEAKER, PCI "hdmi-stereo:hdmi-output-0" },
	{ false, PCI "analog-stereo" SPEAKER, PCI DIGITAL },
	{ false, PCI "analog-stereo" SPEAKER, PCI "pro-output-3" },
	{ false, PCI "analog-stereo", PCI "hdmi-stereo" },
	{ false, PCI "hdmi-stereo:hdmi-output-0", PCI "hdmi-stereo-extra1:hdmi-output-1" },
	{ false, PCI "HiFi__Speaker__sink:[Out] Speaker",
	  PCI "HiFi__Headphones__sink:[Out] Headphones" },
	{ false, PCI "HiFi__hw_sofhdadsp__sink", PCI "HiFi__hw_sofhdadsp_3__sink" },
	{ false, "alsa_output.hw_0", "alsa_output.hw_1" },
	{ false, "card:speaker", "card:headphones" },
};

static void correct(struct state *state, const char *id, float preamp)
{
	state_add_correction(state, id)->profile.values[VELOUR_CORRECTION_PREAMP] = preamp;
}

/* 0 for none. */
static int preamp_of(const struct state *state, const char *id)
{
	const struct correction *correction = state_find_correction(state, id);

	return correction && !correction_is_empty(correction)
	               ? (int)correction->profile.values[VELOUR_CORRECTION_PREAMP]
	               : 0;
}

static void restart(struct state *state)
{
	char *text = state_format(state);
	struct fault fault;

	state_free(state);
	assert_int_equal(state_parse(text, strlen(text), state, &fault), 0);
	free(text);
}

static void settings_reach_the_same_output_and_no_other(void **unused)
{
	(void)unused;
	for (size_t i = 0; i < 2 * sizeof(pairs) / sizeof(pairs[0]); i++) {
		const char *from = i % 2 ? pairs[i / 2].one : pairs[i / 2].other;
		const char *to = i % 2 ? pairs[i / 2].other : pairs[i / 2].one;
		struct state state;

		state_init(&state);
		correct(&state, from, -6);
		state_add_device(&state, from);
		if ((preamp_of(&state, to) == -6) != pairs[i / 2].shared ||
		    (state_find_device(&state, to) != NULL) != pairs[i / 2].shared)
			fail_msg("from %s to %s", from, to);
		state_free(&state);
	}
}

static void the_same_socket_wins_and_none_reaches_another_by_a_detour(void **unused)
{
	struct state state;

	(void)unused;
	state_init(&state);
	correct(&state, USB "pro-output-0", -3);
	correct(&state, USB "analog-stereo" PHONES, -6);
	assert_int_equal(preamp_of(&state, USB "analog-surround-40" PHONES), -6);
	assert_int_equal(preamp_of(&state, USB "analog-stereo" SPEAKER), 0);
	state_free(&state);
}

static void what_is_cleared_stays_so_while_another_profile_has_settings(void **unused)
{
	struct state state;

	(void)unused;
	state_init(&state);
	correct(&state, MUSIC, -6);
	state_add_device(&state, MUSIC);
	correct(&state, CALL, NAN);
	state_remove_device(&state, CALL);
	restart(&state);
	assert_true(preamp_of(&state, MUSIC) == -6 && state_find_device(&state, MUSIC));
	assert_true(preamp_of(&state, CALL) == 0 && !state_find_device(&state, CALL));

	correct(&state, MUSIC, NAN);
	state_remove_device(&state, MUSIC);
	assert_int_equal(state.n_devices, 0);
	correct(&state, MUSIC, -4);
	assert_int_equal(preamp_of(&state, CALL), -4);
	state_free(&state);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(settings_reach_the_same_output_and_no_other),
		cmocka_unit_test(the_same_socket_wins_and_none_reaches_another_by_a_detour),
		cmocka_unit_test(what_is_cleared_stays_so_while_another_profile_has_settings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
