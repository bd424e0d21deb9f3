/* SPDX-License-Identifier: MIT */
#include "bench/racks.h"

/* clang-format off */
static const struct unit shelf = { "caps.so", "Eq4p", {
	{ "a.mode", 0 }, { "a.f", 100 }, { "a.gain", 6 },
	{ "b.mode", -1 }, { "c.mode", -1 }, { "d.mode", -1 } } };
static const struct unit compressor = { "caps.so", "CompressX2", {
	{ "mode", 0 }, { "threshold", 0.4f }, { "strength", 0.5f }, { "gain", 0 } } };
static const struct unit spectral = { "mbeq_1197.so", "mbeq", {
	{ "2500Hz", -6 }, { "3500Hz", -6 } } };
static const struct unit reverb = { "zita-reverbs.so", "zita-reverb", {
	{ "Delay", 0.04f }, { "RT-low", 2 }, { "RT-mid", 1.5f }, { "Output mix", 0.3f } } };
static const struct unit chorus = { "tap_chorusflanger.so", "tap_chorusflanger", {
	{ "Frequency", 0.8f }, { "Depth", 50 }, { "Delay", 15 }, { "Wet", -6 } } };
static const struct unit limiter = { "fast_lookahead_limiter_1913.so", "fastLookaheadLimiter", {
	{ "Input gain", 6 }, { "Limit", -1 }, { "Release", 0.1f } } };

/* Bells that are a third of an octave apart. LSP counts its bands from 0, and Velour from 1. */
#define BANDS_10(X) X(0, 1) X(1, 2) X(2, 3) X(3, 4) X(4, 5) X(5, 6) X(6, 7) X(7, 8) X(8, 9) X(9, 10)
#define BANDS_32(X) BANDS_10(X) X(10, 11) X(11, 12) X(12, 13) X(13, 14) X(14, 15) X(15, 16) X(16, 17) \
	X(17, 18) X(18, 19) X(19, 20) X(20, 21) X(21, 22) X(22, 23) X(23, 24) X(24, 25) X(25, 26) \
	X(26, 27) X(27, 28) X(28, 29) X(29, 30) X(30, 31) X(31, 32)
#define THEIR_BAND(n, ours) { "Filter type " #n, 1 }, { "Frequency " #n " ", 40 + 15 * (n) * (n) }, \
	{ "Gain " #n " ", 0.84f },
#define OUR_BAND(n, ours) { "eq.band" #ours ".type", 1 }, \
	{ "eq.band" #ours ".frequency", 40 + 15 * (n) * (n) }, { "eq.band" #ours ".gain", -1.5f },
#define LSP(name) "lsp-plugins-ladspa*.so", "http://lsp-plug.in/plugins/ladspa/" name

static const struct unit equaliser_10 = { LSP("para_equalizer_x16_stereo"), { BANDS_10(THEIR_BAND) } };
static const struct unit equaliser_32 = { LSP("para_equalizer_x32_stereo"), { BANDS_32(THEIR_BAND) } };
static const struct unit dynamics = { LSP("compressor_stereo"), { { "Ratio", 3 } } };
static const struct unit oversampling_limiter = { LSP("limiter_stereo"), {
	{ "Input gain", 2 }, { "Threshold", 0.89f }, { "Oversampling", 5 } } };
static const struct unit contour = { LSP("loud_comp_stereo"), { { "Output volume", -20 } } };
static const struct unit overtones = { "caps.so", "SpiceX2", { { "hi.gain", 0 } } };
static const struct unit crossfeed = { "bs2b.so", "bs2b", { { "Feeding", 4.5f } } };
static const struct unit width = { "caps.so", "Narrower", { { "strength", 0.5f } } };

#define VELOUR(...) { &(const struct unit){ VELOUR_PLUGIN, "velour", { __VA_ARGS__ } } }
#define NO_SUPPRESS { "suppress.enabled", 0 }
#define NO_BASS { "bass.enabled", 0 }
#define BASS_ON { "bass.gain", 10 }
#define ROOM_ON { "room.enabled", 1 }, { "room.size", 50 }, { "room.mix", 40 }
#define CHORUS_ON { "chorus.enabled", 1 }, { "chorus.amount", 50 }
/* The gain keeps the limiter idle, whose time is then taken out. */
#define ALONE(...) VELOUR(NO_SUPPRESS, NO_BASS, { "input.gain", -20 }, __VA_ARGS__)

/* Velour's limiter always runs, so up to DEFAULTS the peers include theirs. */
const struct contest contests[N_CONTESTS] = {
	[WHOLE] = { "Whole chain", VELOUR(BASS_ON, ROOM_ON, CHORUS_ON),
	            { &shelf, &compressor, &spectral, &reverb, &chorus, &limiter } },
	[NO_SUPPRESSOR] = { "Without the suppressor", VELOUR(NO_SUPPRESS, BASS_ON, ROOM_ON, CHORUS_ON),
	                    { &shelf, &compressor, &reverb, &chorus, &limiter } },
	[SUPPRESSOR] = { "Suppressor and limiter", VELOUR(NO_BASS), { &spectral, &limiter } },
	[BASS] = { "Bass and limiter", VELOUR(NO_SUPPRESS, BASS_ON), { &shelf, &compressor, &limiter } },
	[ROOM] = { "Room and limiter", VELOUR(NO_SUPPRESS, NO_BASS, ROOM_ON), { &reverb, &limiter } },
	[CHORUS] = { "Chorus and limiter", VELOUR(NO_SUPPRESS, NO_BASS, CHORUS_ON), { &chorus, &limiter } },
	[LIMITER] = { "Limiter, 6 dB of gain", VELOUR(NO_SUPPRESS, NO_BASS, { "input.gain", 6 }),
	              { &limiter } },
	[OVERSAMPLING_LIMITER] = { "The same, against one that oversamples",
	                           VELOUR(NO_SUPPRESS, NO_BASS, { "input.gain", 6 }), { &oversampling_limiter } },
	[DEFAULTS] = { "Default settings, on clean music", VELOUR({ "enabled", 1 }),
	               { &shelf, &compressor, &spectral, &reverb, &chorus, &limiter } },
	{ "Equaliser, 10 bands", ALONE(BANDS_10(OUR_BAND)), { &equaliser_10 } },
	{ "Equaliser, 32 bands", ALONE(BANDS_32(OUR_BAND)), { &equaliser_32 } },
	{ "Compressor", ALONE({ "compress.enabled", 1 }), { &dynamics } },
	{ "Leveller, against that compressor", ALONE({ "level.enabled", 1 }), { &dynamics } },
	{ "Harmonics", ALONE({ "bass.enabled", 1 }, { "bass.gain", 0 }, { "bass.harmonics", 50 }),
	  { &overtones } },
	{ "Crossfeed", ALONE({ "crossfeed.enabled", 1 }), { &crossfeed } },
	{ "Width", ALONE({ "stereo.width", 50 }), { &width } },
	{ "Loudness", ALONE({ "loudness.enabled", 1 }, { "loudness.volume", -20 }), { &contour } },
	[IDLE_LIMITER] = { "Nothing but the limiter", ALONE({ "limiter.always", 1 }), { NULL } },
	[BYPASS] = { "Bypass", VELOUR({ "enabled", 0 }), { NULL } },
};
